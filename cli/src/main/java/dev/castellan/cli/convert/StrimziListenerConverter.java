package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Converts a Kafka's listeners. None admits a client that the original kept out. */
final class StrimziListenerConverter {
  /** The ports of v1beta1's listeners. */
  private static final Map<String, Integer> FIXED_PORTS =
      Map.of("plain", 9092, "tls", 9093, "external", 9094);

  private final StrimziListener original;
  private final StrimziField from;
  private final ObjectNode listener;
  private final StrimziSetup setup;

  private StrimziListenerConverter(StrimziListener original, StrimziSetup setup) {
    this.original = original;
    this.setup = setup;
    from = original.from();
    listener = original.target();
  }

  /** Writes spec.listeners. */
  static void convert(
      StrimziField kafka, List<StrimziBroker> brokers, StrimziSetup setup, ObjectNode spec) {
    ArrayNode listeners = spec.putArray("listeners");
    for (StrimziField from : StrimziListener.all(kafka)) {
      StrimziListener listener = new StrimziListener(from, brokers, spec.objectNode());
      if (new StrimziListenerConverter(listener, setup).convert()) {
        listeners.add(listener.target());
      }
    }
  }

  /** False if the listener is left out. */
  private boolean convert() {
    String fixedName = from.path().replaceFirst(".*\\.", "");
    boolean fixed = FIXED_PORTS.containsKey(fixedName);
    listener.put("name", from.get("name").text(fixed ? fixedName : ""));
    listener.put("port", FIXED_PORTS.get(fixedName));
    from.get("port").copyNumberTo(listener, "port");
    listener.put("type", from.get("type").text("internal"));
    listener.put("tls", fixed && !fixedName.equals("plain"));
    from.get("tls").copyTo(listener, "tls");
    if (!authentication()) {
      return false;
    }
    peers();
    if (!original.is("internal")) {
      new ListenerMetadataConverter(original, "Annotations").convert();
      new ListenerMetadataConverter(original, "Labels").convert();
    }
    if (original.is("nodeport", "loadbalancer")) {
      services();
    }
    if (original.is("loadbalancer", "ingress")) {
      original.configuration("class").or(from.get("class")).copyTo(listener, "className");
    } else if (original.is("tlsroute")) {
      parentRefs();
    }
    new ListenerAddressConverter(original).convert();
    certificate();
    if (listener.path("name").asText().matches("\\d.*")) {
      listener.put("name", "l" + listener.path("name").asText());
      from.get("name").changed("a listener's name starts with a letter, so it gets an l.");
    }
    return true;
  }

  private boolean authentication() {
    StrimziField login = from.get("authentication");
    String type = login.get("type").text();
    switch (type) {
      case "tls" -> {
        listener.put("authentication", "mtls");
        clientCa();
      }
      case "scram-sha-512" -> listener.put("authentication", type);
      case "oauth", "custom" -> {
        return StrimziOAuthConverter.convert(from, listener);
      }
      default -> {
        if (login.exists()) {
          from.unsupported("Castellan has no authentication of the type \"%s\".".formatted(type));
          return false;
        }
        listener.put("authentication", "none");
      }
    }
    return true;
  }

  /** Certificates that Strimzi did not issue have no KafkaUser to replace them. */
  private void clientCa() {
    StrimziResource kafka = from.source();
    if (kafka.spec().get("clientsCa", "generateCertificateAuthority").text().equals("false")
        || setup.usersOf(kafka).stream()
            .anyMatch(user -> StrimziUserConverter.login(user).equals("tls-external"))) {
      String secret = kafka.name() + "-clients-ca-cert";
      listener.put("clientCaSecret", secret);
      from.get("authentication")
          .changed("it accepts the clients' present certificates. Keep the Secret " + secret + ".");
      setup.usersOf(kafka).stream()
          .filter(user -> !StrimziUserConverter.login(user).startsWith("tls"))
          .forEach(
              user ->
                  user.note(
                      ConversionNote.Kind.AFFECTS_CLIENTS,
                      "metadata.name: a certificate for CN=%s from the CA in %s would get this user's access. See that it signs none, or remove the listener's clientCaSecret."
                          .formatted(user.name(), secret)));
    }
  }

  /** A peer with no namespace means the Kafka's, also when the new cluster is in another. */
  private void peers() {
    StrimziField peers = from.get("networkPolicyPeers");
    if (peers.exists() && !peers.node().isArray()) {
      peers.copyTo(listener, "allowFrom");
    }
    for (StrimziField item : peers.items()) {
      JsonNode peer = item.take();
      if (peer instanceof ObjectNode object
          && peer.has("podSelector")
          && !peer.has("namespaceSelector")) {
        if (setup.moves(from.source())) {
          object
              .putObject("namespaceSelector")
              .putObject("matchLabels")
              .put("kubernetes.io/metadata.name", from.source().namespace());
        }
        noteUnknownNamespace(item, "pods");
      }
      if (peer.toString().contains("strimzi.io/")) {
        item.changed("it selects pods by Strimzi's labels, which Castellan's pods do not have.");
      }
      listener.withArrayProperty("allowFrom").add(peer);
    }
  }

  /** With -n and no namespace in the file, nothing shows where the original looked. */
  private void noteUnknownNamespace(StrimziField reference, String what) {
    if (setup.namespace() != null && from.source().namespace().isEmpty()) {
      from.source()
          .note(
              ConversionNote.Kind.AFFECTS_CLIENTS,
              "%s now means %s in %s. To keep those of Strimzi's namespace, give the Kafka its metadata.namespace."
                  .formatted(reference.path(), what, setup.namespace()));
    }
  }

  private void services() {
    StrimziField template = from.source().spec().get("kafka", "template");
    Function<String, StrimziField> setting =
        name ->
            original
                .configuration(name)
                .or(template.get("externalBootstrapService", name))
                .or(template.get("perPodService", name));
    if (original.is("loadbalancer")) {
      sourceRanges(setting.apply("loadBalancerSourceRanges"));
    }
    if (original.is("nodeport") || !listener.has("allowFrom")) {
      // Strimzi's default, with which a client may connect to any Kubernetes node.
      listener.put("externalTrafficPolicy", "Cluster");
    }
    setting.apply("externalTrafficPolicy").copyTo(listener, "externalTrafficPolicy");
  }

  /** One list says both who passes the load balancer and who reaches the pods. */
  private void sourceRanges(StrimziField ranges) {
    List<String> cidrs = ranges.items().stream().map(StrimziField::text).toList();
    if (!(listener.get("allowFrom") instanceof ArrayNode peers)) {
      cidrs.forEach(
          cidr ->
              listener
                  .withArrayProperty("allowFrom")
                  .addObject()
                  .putObject("ipBlock")
                  .put("cidr", cidr));
      return;
    }
    if (!cidrs.isEmpty()) {
      peers.removeIf(
          peer -> peer.has("ipBlock") && !cidrs.contains(peer.at("/ipBlock/cidr").asText()));
      ranges.unsupported("allowFrom has only the ranges that networkPolicyPeers has too.");
      if (peers.isEmpty()) {
        // An empty list would admit everyone.
        peers.addObject().putObject("ipBlock").put("cidr", "127.0.0.1/32");
      }
    } else if (peers.findValues("ipBlock").isEmpty()) {
      from.source()
          .note(
              ConversionNote.Kind.AFFECTS_CLIENTS,
              from.path()
                  + ".networkPolicyPeers has no ipBlock, and the load balancers admit only those. Add the clients' ranges to allowFrom.");
    }
  }

  /** A Gateway with no namespace is in the Kafka's, also when the new cluster is in another. */
  private void parentRefs() {
    for (StrimziField item : original.configuration("parentRefs").items()) {
      JsonNode parent = item.take();
      if (setup.moves(from.source()) && parent instanceof ObjectNode object) {
        object.putIfAbsent("namespace", object.textNode(from.source().namespace()));
        item.changed("the Gateway's allowedRoutes must admit the new namespace.");
      }
      if (!parent.has("namespace")) {
        noteUnknownNamespace(item, "Gateways");
      }
      listener.withArrayProperty("parentRefs").add(parent);
    }
  }

  private void certificate() {
    StrimziField own = original.configuration("brokerCertChainAndKey");
    List<StrimziField> names = new ArrayList<>(original.bootstrap("alternativeNames").items());
    Stream.of(original.bootstrap("address")).filter(StrimziField::exists).forEach(names::add);
    if (!listener.path("tls").asBoolean() || own.exists()) {
      names.forEach(name -> name.leaveOut("the operator issues this listener no certificate."));
    } else {
      names.forEach(name -> listener.withArrayProperty("certificateNames").add(name.text()));
    }
    if (own.exists() && listener.path("tls").asBoolean()) {
      listener.put("certificateSecret", own.get("secretName").text());
      List<String> keys = List.of(own.get("certificate").text(), own.get("key").text());
      if (!keys.equals(List.of("tls.crt", "tls.key"))) {
        own.changed(
            "copy the Secret's keys " + String.join(" and ", keys) + " to tls.crt and tls.key.");
      }
    }
  }
}
