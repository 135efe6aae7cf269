package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.ReplicationDefaults;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Converts a Kafka, with its KafkaNodePools, to a KafkaCluster. */
final class StrimziKafkaConverter {
  /** Strimzi ignores these in spec.kafka.config, or their loss changes nothing for a client. */
  private static final Pattern WITHOUT_EFFECT =
      Pattern.compile(
          "(listeners?|advertised|broker|sasl|ssl|security|authorizer|super|node|process|controller|config\\.providers)(\\..*)?"
              + "|log\\.dirs?|metadata\\..*|inter\\.broker\\..*|.*\\.replication\\.(factor|throttled\\.rate)");

  private static final Pattern BEFORE_KAFKA_4 =
      Pattern.compile(
          "log\\.message\\.(format\\.version|downconversion\\.enable)|inter\\.broker\\.protocol\\.version|zookeeper\\..*");
  private static final Pattern PLUGIN =
      Pattern.compile(".*\\.class(es|\\.name)?|.*metrics?\\.reporters");

  private StrimziKafkaConverter() {}

  static void convert(StrimziResource source, StrimziSetup setup) {
    StrimziField kafka = source.spec().get("kafka");
    if (!kafka.node().isObject()) {
      source.skip(ConversionNote.Kind.AFFECTS_CLIENTS, "Skipped: spec.kafka is missing.");
      return;
    }
    ObjectNode target =
        StrimziSetup.add(source, "KafkaCluster", source.name(), setup.namespaceOf(source), null);
    ObjectNode spec = target.withObjectProperty("spec");
    version(kafka.get("version"), spec);
    List<StrimziBroker> brokers = StrimziPoolConverter.convert(source, setup, spec);
    if (brokers.isEmpty()) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: it has no brokers. Check its replicas, and that all its KafkaNodePools are in the files.");
      return;
    }
    StrimziListenerConverter.convert(kafka, brokers, setup, spec);
    if (spec.path("listeners").isEmpty()) {
      String causes =
          source.notes.stream()
              .map(note -> note.finding().message())
              .filter(message -> message.startsWith("spec.kafka.listeners"))
              .map(message -> " " + message)
              .collect(Collectors.joining());
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "spec.kafka.listeners has none that can be converted. Skipped, since a KafkaCluster's default listener asks for no login."
              + causes);
      return;
    }
    if (!spec.path("listeners").findValues("brokers").isEmpty()
        || spec.path("listeners").toString().contains(StrimziBroker.NODE_ID)) {
      brokers.forEach(one -> one.pool().putIfAbsent("firstNodeId", spec.numberNode(one.id())));
    }
    authorization(kafka.get("authorization"), spec);
    SuperUserConverter.convert(source, setup, spec);
    if (kafka.get("rack", "topologyKey").exists()) {
      spec.putObject("rack").put("topologyKey", kafka.get("rack", "topologyKey").text());
    }
    MaintenanceWindowConverter.convert(source.spec().get("maintenanceTimeWindows"), spec);
    StrimziSettings.logging(kafka.get("logging"), spec);
    config(kafka.get("config"), brokers.size(), target);
    StrimziField generated = source.spec().get("clusterCa", "generateCertificateAuthority");
    if (generated.text().equals("false")) {
      generated.unsupported(
          "Castellan has its own CA. Give the listeners a certificateSecret that yours signs.");
    }
    source
        .metadata()
        .get("name")
        .changed(
            "this is a new, empty cluster, at %s-bootstrap and with its own CA. Run it in another namespace than Strimzi's, whose pods may have the same names."
                .formatted(source.name()));
    OutputCheck.errors(target).forEach(error -> OutputCheck.skip(source, error));
  }

  /** Whether the Kafka has an authorizer that decides by other means than ACLs. */
  static boolean ignoresAcls(StrimziResource kafka) {
    StrimziField authorization = kafka.spec().get("kafka", "authorization");
    return authorization.exists()
        && !authorization.get("type").peek().equals("simple")
        && !authorization.get("supportsAdminApi").peek().equals("true")
        && !authorization.get("delegateToKafkaAcls").peek().equals("true");
  }

  private static void version(StrimziField version, ObjectNode spec) {
    String text = version.text();
    if (KafkaVersions.SUPPORTED.contains(text)) {
      spec.put("version", text);
    } else if (!text.isEmpty()) {
      version.changed(
          "there is no image for %s, so the cluster gets %s, which needs clients of 2.1 or later."
              .formatted(text, KafkaVersions.DEFAULT));
    }
  }

  private static void authorization(StrimziField authorization, ObjectNode spec) {
    spec.put("authorization", authorization.exists() ? "acl" : "none");
    if (!authorization.get("type").text().equals("simple")) {
      authorization.unsupported(
          "Castellan has only ACLs, so whatever no KafkaUser allows is denied.");
    }
  }

  private static void config(StrimziField from, int brokers, ObjectNode target) {
    ObjectNode config = target.withObjectProperty("spec").putObject("config");
    StrimziSettings.of(from).forEach((key, value) -> setting(key, value, config));
    keepDefault(from, config, "auto.create.topics.enable", config.booleanNode(true));
    if (ReplicationDefaults.forBrokers(brokers).minIsr() > 1) {
      keepDefault(from, config, "min.insync.replicas", config.numberNode(1));
    }
    OutputCheck.removeRefusedSettings(target)
        .forEach(
            (key, why) ->
                from.get(key)
                    .leaveOut(
                        WITHOUT_EFFECT.matcher(key).matches()
                            ? ConversionNote.Kind.LEFT_OUT
                            : ConversionNote.Kind.AFFECTS_CLIENTS,
                        why));
  }

  private static void setting(String key, StrimziField value, ObjectNode config) {
    if (BEFORE_KAFKA_4.matcher(key).matches()) {
      value.leaveOut("Kafka 4 has no such setting.");
    } else if (key.equals("log.message.timestamp.difference.max.ms")) {
      config.putIfAbsent("log.message.timestamp.before.max.ms", value.take());
      config.putIfAbsent("log.message.timestamp.after.max.ms", value.take());
      value.changed("Kafka 4 has log.message.timestamp.before.max.ms and after.max.ms for it.");
    } else if (!BrokerSettings.isKnown(key)
        && BrokerSettings.explainTopicSetting(key).isPresent()) {
      // Under the broker's name for it, it would start to delete records that are kept today.
      value.leaveOut(
          BrokerSettings.explainTopicSetting(key).orElseThrow().replaceFirst("^\\S+", "it"));
    } else if (value.peek().contains("${")) {
      value.unsupported(
          "spec.config takes no placeholders. Give the value, or use spec.configFrom.");
    } else if (value.peek().equals(StrimziOAuthConverter.PRINCIPAL_BUILDER)) {
      value.leaveOut("a listener's oauth.principalClaim names its clients.");
    } else if (PLUGIN.matcher(key).matches() && !value.peek().startsWith("org.apache.kafka.")) {
      value.leaveOut(
          key.endsWith("reporters")
              ? ConversionNote.Kind.LEFT_OUT
              : ConversionNote.Kind.AFFECTS_CLIENTS,
          "Castellan's image lacks the class. Set it again with a spec.image that has it.");
    } else {
      config.set(key, value.take());
    }
  }

  private static void keepDefault(
      StrimziField from, ObjectNode config, String key, JsonNode value) {
    if (config.putIfAbsent(key, value) == null) {
      from.changed(
          "%s is written out as %s, which is Strimzi's default but not Castellan's."
              .formatted(key, value));
    }
  }
}
