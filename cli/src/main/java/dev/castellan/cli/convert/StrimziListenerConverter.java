package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Converts a Kafka's listeners. None admits a client that the original kept out. */
final class StrimziListenerConverter {
  /** Before listeners were a list, there were these three. */
  private static final Map<String, Integer> FIXED_PORTS =
      Map.of("plain", 9092, "tls", 9093, "external", 9094);

  private static final String NODE_ID = "{nodeId}";

  /** The annotations with which clouds keep a load balancer private. */
  private static final Pattern RESTRICTING =
      Pattern.compile(
          "(?i).*(internal|private|scheme|type|source-ranges|security-group|subnet|pool|acl).*");

  private final StrimziField from;
  private final StrimziField template;
  private final StrimziField configuration;
  private final StrimziField bootstrap;
  private final List<StrimziField> perBroker;
  private final List<Integer> brokers;
  private final ObjectNode listener = JsonNodeFactory.instance.objectNode();

  private StrimziListenerConverter(
      StrimziField from, StrimziField template, List<Integer> brokers) {
    this.from = from;
    this.template = template;
    this.brokers = brokers;
    configuration = from.get("configuration");
    bootstrap = from.get("overrides", "bootstrap").or(configuration.get("bootstrap"));
    perBroker = perBroker(from);
  }

  /** Writes spec.listeners. */
  static void convert(
      StrimziField kafka, List<Integer> brokers, StrimziSetup setup, ObjectNode spec) {
    ArrayNode listeners = spec.putArray("listeners");
    for (StrimziField from : listeners(kafka)) {
      new StrimziListenerConverter(from, kafka.get("template"), brokers)
          .listener(setup)
          .ifPresent(listeners::add);
    }
  }

  /** The lowest node id for which a listener has an address. */
  static Optional<Integer> firstBroker(StrimziField kafka) {
    return listeners(kafka).stream()
        .flatMap(listener -> perBroker(listener).stream())
        .map(broker -> broker.get("broker").node().asInt())
        .min(Comparator.naturalOrder());
  }

  private static List<StrimziField> listeners(StrimziField kafka) {
    StrimziField all = kafka.get("listeners");
    return all.node().isArray()
        ? all.items()
        : Stream.of("plain", "tls", "external").map(all::get).filter(StrimziField::exists).toList();
  }

  private static List<StrimziField> perBroker(StrimziField listener) {
    return listener
        .get("overrides", "brokers")
        .or(listener.get("configuration", "brokers"))
        .items();
  }

  private Optional<ObjectNode> listener(StrimziSetup setup) {
    StrimziField login = from.get("authentication");
    String authentication =
        switch (login.get("type").text()) {
          case "tls" -> "mtls";
          case "scram-sha-512" -> "scram-sha-512";
          default -> login.exists() ? "" : "none";
        };
    if (authentication.isEmpty()) {
      from.unsupported(
          "Castellan has no authentication of the type \"%s\"."
              .formatted(login.get("type").peek()));
      return Optional.empty();
    }
    String fixedName = from.path().replaceFirst(".*\\.", "");
    boolean fixed = FIXED_PORTS.containsKey(fixedName);
    listener.put("name", from.get("name").text(fixed ? fixedName : ""));
    if (listener.path("name").asText().matches("\\d.*")) {
      listener.put("name", "l" + listener.path("name").asText());
      from.get("name").changed("a listener's name starts with a letter, so it gets an l.");
    }
    listener.put("port", FIXED_PORTS.get(fixedName));
    from.get("port").copyNumberTo(listener, "port");
    listener.put("type", type());
    listener.put("tls", fixed && !fixedName.equals("plain"));
    from.get("tls").copyTo(listener, "tls");
    listener.put("authentication", authentication);
    peers(setup);
    if (!isInternal()) {
      services();
    }
    if (!isInternal()) {
      addresses();
    } else {
      Stream.of("bootstrap", "brokers")
          .flatMap(name -> Stream.of(configuration.get(name), from.get("overrides", name)))
          .filter(field -> !field.path().equals(bootstrap.path()) || !hasOnlyNames(field))
          .forEach(field -> field.unsupported("an internal listener has no addresses of its own."));
    }
    certificate();
    return Optional.of(listener);
  }

  private static boolean hasOnlyNames(StrimziField bootstrap) {
    return Set.of("alternativeNames", "address").containsAll(bootstrap.entries().keySet());
  }

  private boolean isInternal() {
    return listener.path("type").asText().equals("internal");
  }

  private String type() {
    StrimziField field = from.get("type");
    String type = field.text("internal");
    switch (type) {
      case "internal", "nodeport", "loadbalancer" -> {
        return type;
      }
      case "cluster-ip" -> field.changed("it becomes internal, with no Service for each broker.");
      default ->
          field.unsupported(
              "Castellan has no listener of the type %s, so this one is internal. For clients outside Kubernetes, make it a loadbalancer or nodeport."
                  .formatted(type));
    }
    return "internal";
  }

  /** A peer with no namespace means the Kafka's, also when the new cluster is in another. */
  private void peers(StrimziSetup setup) {
    String home = from.source().namespace();
    boolean moved = !home.isEmpty() && !home.equals(setup.namespaceOf(from.source()));
    StrimziField peers = from.get("networkPolicyPeers");
    if (peers.exists() && !peers.node().isArray()) {
      peers.copyTo(listener, "allowFrom");
    }
    for (StrimziField item : peers.items()) {
      JsonNode peer = item.take();
      if (moved
          && peer instanceof ObjectNode object
          && peer.has("podSelector")
          && !peer.has("namespaceSelector")) {
        object
            .putObject("namespaceSelector")
            .putObject("matchLabels")
            .put("kubernetes.io/metadata.name", home);
      }
      if (peer.toString().contains("strimzi.io/")) {
        item.changed("it selects pods by Strimzi's labels, which Castellan's pods do not have.");
      }
      listener.withArrayProperty("allowFrom").add(peer);
    }
  }

  private void services() {
    StrimziField bootstrapService = template.get("externalBootstrapService");
    StrimziField brokerService = template.get("perPodService");
    boolean balanced = listener.path("type").asText().equals("loadbalancer");
    if (balanced && configuration.get("class").exists()) {
      makeInternal(configuration.get("class"));
      return;
    }
    annotations(bootstrapService, brokerService);
    if (isInternal()) {
      return;
    }
    Function<String, StrimziField> setting =
        name -> configuration.get(name).or(bootstrapService.get(name)).or(brokerService.get(name));
    setting.apply("externalTrafficPolicy").copyTo(listener, "externalTrafficPolicy");
    if (balanced) {
      sourceRanges(setting.apply("loadBalancerSourceRanges"));
    }
  }

  private void makeInternal(StrimziField cause) {
    listener.put("type", "internal").remove("serviceAnnotations");
    cause.unsupported(
        "without it the Services could be public, so the listener is internal. Set its type and serviceAnnotations by hand.");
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

  /** All Services of a listener get the same annotations, apart from {nodeId}. */
  private void annotations(StrimziField bootstrapService, StrimziField brokerService) {
    Map<String, Map<String, StrimziField>> byKey = new TreeMap<>();
    collect(byKey, "bootstrap", bootstrapService, bootstrap);
    for (int id : brokers) {
      collect(byKey, Integer.toString(id), brokerService, broker(id));
    }
    byKey.forEach(
        (key, values) -> {
          boolean restricting = RESTRICTING.matcher(key).matches();
          Optional<String> common = common(values);
          if (common.isPresent() && (restricting || values.size() > brokers.size())) {
            values.values().forEach(StrimziField::take);
            listener.withObjectProperty("serviceAnnotations").put(key, common.get());
          } else if (restricting) {
            values.values().forEach(this::makeInternal);
          } else {
            values.values().forEach(value -> value.unsupported("it differs between the Services."));
          }
        });
    if (isInternal()) {
      listener.remove("serviceAnnotations");
    }
  }

  private static void collect(
      Map<String, Map<String, StrimziField>> byKey,
      String target,
      StrimziField service,
      StrimziField own) {
    Stream.of(
            service.get("metadata", "annotations"),
            own.get("dnsAnnotations"),
            own.get("annotations"))
        .flatMap(annotations -> annotations.entries().entrySet().stream())
        .forEach(
            entry ->
                byKey
                    .computeIfAbsent(entry.getKey(), any -> new TreeMap<>())
                    .put(target, entry.getValue()));
  }

  private StrimziField broker(int id) {
    return perBroker.stream()
        .filter(broker -> broker.get("broker").text().equals(Integer.toString(id)))
        .findFirst()
        .orElse(new StrimziField(from.source(), from.path(), MissingNode.getInstance()));
  }

  /** The one text that gives each target its value, with {nodeId} standing for the target. */
  private static Optional<String> common(Map<String, StrimziField> values) {
    Map.Entry<String, StrimziField> first = values.entrySet().iterator().next();
    String text = first.getValue().peek();
    String id = first.getKey();
    return Stream.concat(
            Stream.of(text),
            IntStream.range(0, text.length())
                .filter(at -> text.startsWith(id, at))
                .mapToObj(at -> text.substring(0, at) + NODE_ID + text.substring(at + id.length())))
        .filter(
            candidate ->
                values.entrySet().stream()
                    .allMatch(
                        one ->
                            candidate.replace(NODE_ID, one.getKey()).equals(one.getValue().peek())))
        .findFirst();
  }

  private void addresses() {
    Map<String, StrimziField> hosts = new TreeMap<>();
    for (int id : brokers) {
      if (broker(id).get("advertisedHost").exists()) {
        hosts.put(Integer.toString(id), broker(id).get("advertisedHost"));
      }
    }
    boolean nodePort = listener.path("type").asText().equals("nodeport");
    Optional<String> host =
        hosts.size() < brokers.size()
            ? Optional.empty()
            : common(hosts).filter(one -> nodePort || brokers.size() == 1 || one.contains(NODE_ID));
    StrimziField hostTemplate = configuration.get("advertisedHostTemplate");
    if (host.isPresent()) {
      hosts.values().forEach(StrimziField::take);
      listener.put("advertisedHost", host.get());
    } else if (hosts.isEmpty() && !hostTemplate.peek().contains("{nodePodName}")) {
      hostTemplate.copyTo(listener, "advertisedHost");
    }
    for (StrimziField own : Stream.concat(Stream.of(bootstrap), perBroker.stream()).toList()) {
      if (host.isEmpty()) {
        own.get("advertisedHost").unsupported("the brokers' hosts may differ only in the node id.");
      }
      own.get("broker").take();
      own.get("nodePort").unsupported("Kubernetes chooses the node ports.");
      own.get("loadBalancerIP").unsupported("the load balancer chooses its address.");
      if (!nodePort && own.get("advertisedPort").peek().equals(listener.path("port").asText())) {
        own.get("advertisedPort").take();
      } else {
        own.get("advertisedPort").unsupported("a broker advertises its Service's port.");
      }
    }
    if (nodePort) {
      nodeAddress();
    }
  }

  private void nodeAddress() {
    StrimziField preferred =
        configuration
            .get("preferredNodePortAddressType")
            .or(configuration.get("preferredAddressType"));
    String type = preferred.text();
    if (listener.has("advertisedHost")) {
      return;
    }
    if (type.matches("(Ex|In)ternalIP")) {
      listener.put("nodeAddressType", type);
    } else if (type.isEmpty()) {
      from.changed(
          "brokers advertise their Kubernetes node's InternalIP. If clients use its ExternalIP, set nodeAddressType.");
    } else {
      listener.put("nodeAddressType", type.startsWith("External") ? "ExternalIP" : "InternalIP");
      preferred.changed("brokers advertise their Kubernetes node's IP address, not its name.");
    }
  }

  private void certificate() {
    StrimziField own = configuration.get("brokerCertChainAndKey");
    List<StrimziField> names = new ArrayList<>(bootstrap.get("alternativeNames").items());
    Stream.of(bootstrap.get("address")).filter(StrimziField::exists).forEach(names::add);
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
