package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Labels;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** Converts the workers of a KafkaConnect or a KafkaMirrorMaker2. */
final class StrimziConnectConverter {
  static final String USES_RESOURCES = "strimzi.io/use-connector-resources";
  private static final String PLUGINS = "/opt/kafka/plugins";

  private static final Pattern STOCK_IMAGE =
      Pattern.compile("(.*/)?(strimzi/kafka|amq[\\w-]*/[\\w-]*kafka[\\w-]*)[:@].*");

  /** The operator sets these itself, to the same effect. */
  private static final Pattern REPLACED =
      Pattern.compile(
          "group\\.id|(config|offset|status)\\.storage\\..*|config\\.providers.*|plugin\\.path|rest\\..*|listeners|(bootstrap|ssl|sasl|security)\\..*|connector\\.client\\.config\\.override\\.policy");

  private StrimziConnectConverter() {}

  static void convert(StrimziResource source, StrimziSetup setup) {
    workers(source, setup, source.spec(), "connect-cluster-offsets");
    if (!source.annotation(USES_RESOURCES).equals("true")) {
      source.note(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "metadata.annotations lacks "
              + USES_RESOURCES
              + ", so its connectors were made through the REST API, which only the operator may use here. Write a KafkaConnector for each.");
    }
  }

  /**
   * Adds the KafkaConnect, as the source's first manifest.
   *
   * @param kafka what holds the address, the login and the config for the workers' Kafka
   * @param offsetsTopic Strimzi's default
   */
  static ObjectNode workers(
      StrimziResource source, StrimziSetup setup, StrimziField kafka, String offsetsTopic) {
    StrimziField from = source.spec();
    ObjectNode target = start(source, setup, kafka);
    ObjectNode spec = target.withObjectProperty("spec");
    from.get("replicas").copyNumberTo(spec, "replicas");
    from.get("version").leaveOut("the workers' image is released with the operator.");
    StrimziField config = kafka.get("config");
    spec.put(
        "offsetStorageTopic",
        kafka
            .get("offsetStorageTopic")
            .text(config.get("offset.storage.topic").text(offsetsTopic)));
    for (String name : List.of("groupId", "configStorageTopic", "statusStorageTopic")) {
      kafka.get(name).leaveOut("the name follows from metadata.name.");
    }
    plugins(from, spec);
    from.get("template", "serviceAccount", "metadata", "annotations")
        .unsupported(
            "connectors lose any cloud identity that these gave. Make such a ServiceAccount, and name it in the podTemplate.");
    StrimziPodConverter.resources(from.get("resources"), spec);
    Map.Entry<String, String> label = Map.entry(Labels.CONNECT, source.name());
    new StrimziPodConverter(
            "connect",
            label,
            Map.of("connect", label, "mirrormaker2", label, "mirror-maker-2", label))
        .convert(from, from.get("jvmOptions"), spec);
    StrimziSettings.logging(from.get("logging"), spec);
    StrimziSettings.of(config)
        .forEach((key, value) -> spec.withObjectProperty("config").set(key, value.take()));
    if (spec.get("config") instanceof ObjectNode settings) {
      settings.remove("offset.storage.topic");
    }
    OutputCheck.removeRefusedSettings(target)
        .forEach(
            (key, why) ->
                config
                    .get(key)
                    .leaveOut(
                        REPLACED.matcher(key).matches()
                            ? ConversionNote.Kind.LEFT_OUT
                            : ConversionNote.Kind.AFFECTS_CLIENTS,
                        why));
    return target;
  }

  private static ObjectNode start(StrimziResource source, StrimziSetup setup, StrimziField kafka) {
    StrimziField address = kafka.get("bootstrapServers");
    StrimziService service = StrimziService.in(address, setup).orElse(null);
    if (service == null) {
      return external(source, setup, kafka);
    }
    address.take();
    Optional<StrimziResource> cluster = service.kafka();
    ClusterRef named =
        new ClusterRef(
            service.cluster(),
            cluster.isEmpty() && setup.namespace() == null ? service.namespace() : null);
    ObjectNode target =
        StrimziSetup.add(
            source,
            "KafkaConnect",
            source.name(),
            setup.namespaceBeside(source, cluster),
            Objects.requireNonNullElse(setup.cluster(), named));
    ObjectNode spec = target.withObjectProperty("spec");
    service
        .listener()
        .filter(listener -> !listener.has("oauth"))
        .ifPresent(listener -> spec.set("listener", listener.get("name")));
    if (service.listener().filter(listener -> listener.has("oauth")).isPresent()) {
      kafka
          .get("authentication")
          .unsupported(
              "the operator's login for the workers is a password or a certificate. Give the cluster such a listener.");
    }
    address.changed(
        "the workers use the KafkaCluster %s. Stop Strimzi's workers before you apply this, or each connector runs twice."
            .formatted(spec.at("/cluster/name").asText()));
    kafka.get("tls").take();
    access(kafka.get("authentication"), service, setup, spec);
    return target;
  }

  /**
   * The operator makes the workers' login, which gets the access of the KafkaUser that they used.
   */
  private static void access(
      StrimziField login, StrimziService service, StrimziSetup setup, ObjectNode spec) {
    Optional<StrimziResource> kafka = service.kafka();
    boolean authorizes =
        kafka.filter(found -> found.spec().get("kafka", "authorization").exists()).isPresent();
    if (!login.exists()) {
      if (authorizes) {
        spec.put("grantSinkGroups", false).remove("listener");
        login
            .source()
            .note(
                ConversionNote.Kind.AFFECTS_CLIENTS,
                login.path()
                    + " is missing, but under ACLs the workers need a login. Write what ANONYMOUS may do in spec.access, and give the cluster a listener with a password or certificate.");
      } else if (kafka.isEmpty()) {
        spec.put("grantSinkGroups", false);
        login.changed("there is none. If the cluster enforces ACLs, write spec.access.");
      }
      return;
    }
    login.take();
    String name =
        login
            .get("username")
            .or(login.get("certificateAndKey", "secretName"))
            .or(login.get("clientId"))
            .peek();
    Optional<StrimziResource> original =
        setup
            .find("KafkaUser", name, login.source().namespace())
            .filter(found -> found.owner().equals(service.cluster()));
    Optional<JsonNode> user =
        original.flatMap(found -> found.targets.stream().findFirst()).map(one -> one.path("spec"));
    if (kafka.isPresent() && !authorizes) {
      login.changed("the operator makes the workers' login.");
    } else if (kafka.isPresent()
        && original.filter(found -> SuperUserConverter.includes(kafka.get(), found)).isPresent()) {
      for (String resource : List.of("topic", "group", "transactionalId")) {
        spec.withArrayProperty("access")
            .addObject()
            .put(resource, "*")
            .putArray("allow")
            .add("all");
      }
      login.changed(
          "the operator makes the workers' login. In place of a super user, it may use every topic, group and transactional id.");
    } else {
      // Otherwise the workers could read and delete the groups of another Connect's sinks.
      spec.put("grantSinkGroups", false);
      user.map(found -> found.get("access")).ifPresent(one -> spec.set("access", one.deepCopy()));
      if (user.isPresent()) {
        login.changed(
            "the operator makes the workers' login, and adds their own topics and group to its access.");
      } else {
        login.unsupported(
            "no KafkaUser in the files shows what this login may do. Write spec.access.");
      }
    }
    if (user.filter(found -> found.has("quotas")).isPresent()) {
      login
          .source()
          .note(
              ConversionNote.Kind.AFFECTS_CLIENTS,
              login.path() + ": the workers' new login does not have the quotas of " + name + ".");
    }
    original
        .filter(found -> name.equals(login.source().name() + "-connect"))
        .ifPresent(StrimziConnectConverter::replaceByWorkersUser);
  }

  /** What its access lost, that of the workers lacks too, so those notes stay. */
  private static void replaceByWorkersUser(StrimziResource user) {
    List<ConversionNote> losses =
        user.notes.stream()
            .filter(note -> note.finding().message().startsWith("spec.authorization"))
            .toList();
    if (!user.skipped()) {
      user.skip(
          ConversionNote.Kind.LEFT_OUT,
          "Skipped: the operator makes the KafkaUser of this name for the KafkaConnect, which gets its access.");
      user.notes.addAll(losses);
    }
  }

  /** A Kafka that Strimzi does not run becomes an external KafkaCluster. */
  private static ObjectNode external(
      StrimziResource source, StrimziSetup setup, StrimziField kafka) {
    String name = source.name() + "-kafka";
    String namespace = setup.namespaceOf(source);
    ObjectNode target =
        StrimziSetup.add(
            source, "KafkaConnect", source.name(), namespace, new ClusterRef(name, null));
    ObjectNode external =
        StrimziSetup.add(source, "KafkaCluster", name, namespace, null)
            .withObjectProperty("spec")
            .putObject("external");
    StrimziField address = kafka.get("bootstrapServers");
    address.copyTo(external, "bootstrapServers");
    address.changed(
        "it becomes the external KafkaCluster %s. Stop Strimzi's workers before you apply this, or each connector runs twice."
            .formatted(name));
    StrimziField login = kafka.get("authentication");
    StrimziField secured = login.or(kafka.get("tls"));
    if (secured.exists()) {
      external.put("clientSecret", name + "-client");
      kafka.get("tls").take();
      if (StrimziOAuthConverter.usesClientCredentials(login)) {
        login.take();
        login.changed(
            "put the CA, the token endpoint, and the client's id and secret in a new Secret, %s-client. The endpoint must be in the chart's oauthTokenUrls."
                .formatted(name));
      } else if (login.exists()
          && !login.get("type").peek().matches("tls|plain|scram-sha-(256|512)")) {
        login.unsupported(
            "an external cluster takes only a certificate, SCRAM, PLAIN or OAuth client credentials.");
      } else {
        secured.take();
        secured.changed("put the CA and the login in a new Secret, " + name + "-client.");
      }
    }
    return target;
  }

  /**
   * A download needs a SHA-256, which Strimzi does not hold, so the image that it built is used.
   */
  private static void plugins(StrimziField from, ObjectNode spec) {
    StrimziField build = from.get("build");
    StrimziField image = from.get("image");
    if (build.get("output", "type").peek().equals("docker")) {
      String built = build.get("output", "image").peek();
      for (StrimziField plugin : build.get("plugins").items()) {
        String name = plugin.get("name").peek();
        plugin(spec, name, built).put("path", PLUGINS + "/" + name);
      }
      build.take();
      build.changed(
          "nothing is built. The plugins come from the image that Strimzi pushed, "
              + built
              + "; keep it.");
    } else {
      build.unsupported("nothing is built. Give each plugin's url and sha256 in spec.plugins.");
    }
    if (build.exists() || STOCK_IMAGE.matcher(image.peek()).matches()) {
      image.leaveOut("the workers run Castellan's image.");
    } else if (image.exists()) {
      plugin(spec, "from-image", image.text()).put("path", PLUGINS);
      image.changed(
          "the workers run Castellan's image, and take the jars below %s from this one as one plugin. If it holds several, list each directory in spec.plugins."
              .formatted(PLUGINS));
    }
    for (StrimziField plugin : from.get("plugins").items()) {
      List<StrimziField> artifacts = plugin.get("artifacts").items();
      String name = plugin.get("name").text();
      for (StrimziField artifact : artifacts) {
        artifact.take();
        plugin(
            spec,
            artifacts.size() == 1 ? name : name + "-" + artifacts.indexOf(artifact),
            artifact.get("reference").peek());
      }
      if (artifacts.size() > 1) {
        plugin.changed("each image becomes a plugin of its own, which sees only its own jars.");
      }
    }
  }

  private static ObjectNode plugin(ObjectNode spec, String name, String image) {
    return spec.withArrayProperty("plugins")
        .addObject()
        .put("name", dnsLabel(name))
        .put("image", image);
  }

  static String dnsLabel(String text) {
    return text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
  }
}
