package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Converts a KafkaMirrorMaker2 to a KafkaConnect, and a KafkaConnector for each connector. */
final class StrimziMirrorConverter {
  private static final String SOURCE = "source.cluster.";
  private static final String BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter";

  private StrimziMirrorConverter() {}

  static void convert(StrimziResource source, StrimziSetup setup) {
    StrimziField from = source.spec();
    StrimziField target = from.get("target").or(cluster(from.get("connectCluster")));
    if (!target.exists()) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "Skipped: neither spec.target nor spec.connectCluster names the workers' cluster.");
      return;
    }
    String alias = target.get("alias").text();
    ObjectNode workers =
        StrimziConnectConverter.workers(source, setup, target, "mirrormaker2-cluster-offsets");
    for (StrimziField mirror : from.get("mirrors").items()) {
      StrimziField origin = mirror.get("source").or(cluster(mirror.get("sourceCluster")));
      if (!origin.exists() || !mirror.get("targetCluster").text(alias).equals(alias)) {
        mirror.unsupported("it must copy from one of spec.clusters to the workers' own cluster.");
        continue;
      }
      for (String kind : List.of("Source", "Checkpoint", "Heartbeat")) {
        connector(kind, mirror, origin, alias, setup, workers);
      }
    }
  }

  /** Before v1, a cluster is named by its alias in spec.clusters. */
  private static StrimziField cluster(StrimziField alias) {
    return alias.source().spec().get("clusters").items().stream()
        .filter(cluster -> cluster.get("alias").peek().equals(alias.text()))
        .findFirst()
        .orElse(alias.get("cluster"));
  }

  private static void connector(
      String kind,
      StrimziField mirror,
      StrimziField origin,
      String targetAlias,
      StrimziSetup setup,
      ObjectNode workers) {
    StrimziResource source = mirror.source();
    StrimziField from = mirror.get(kind.toLowerCase(Locale.ROOT) + "Connector");
    if (!from.exists()) {
      return;
    }
    String alias = origin.get("alias").text();
    String name = StrimziConnectConverter.dnsLabel(source.name() + "-" + alias + "-" + kind);
    ObjectNode target =
        StrimziSetup.add(
            source, "KafkaConnector", name, workers.at("/metadata/namespace").textValue(), null);
    ObjectNode spec =
        target
            .withObjectProperty("spec")
            .put("connect", source.name())
            .put("class", "org.apache.kafka.connect.mirror.Mirror" + kind + "Connector");
    ObjectNode config =
        spec.putObject("config")
            .put(SOURCE + "alias", alias)
            .put(SOURCE + "bootstrap.servers", origin.get("bootstrapServers").text())
            .put("target.cluster.alias", targetAlias);
    List.of("key", "value", "header").forEach(part -> config.put(part + ".converter", BYTES));
    for (String what : List.of("topics", "groups")) {
      mirror.get(what + "Pattern").copyTo(config, what);
      mirror
          .get(what + "ExcludePattern")
          .or(mirror.get(what + "BlacklistPattern"))
          .copyTo(config, what + ".exclude");
    }
    StrimziSettings.of(origin.get("config"))
        .forEach((key, value) -> config.set(SOURCE + key, value.take()));
    login(origin, spec, config);
    StrimziConnectorConverter.redirect(
        SOURCE + "bootstrap.servers", origin.get("bootstrapServers"), setup, spec);
    StrimziConnectorConverter.settings(from, Optional.of(source), setup, target);
    if (kind.equals("Source")) {
      source.note(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          from.path()
              + ": its offsets are not carried over, since it is now named "
              + name
              + ". It copies each topic from the start, also one that the target already has.");
    }
  }

  private static void login(StrimziField cluster, ObjectNode spec, ObjectNode config) {
    StrimziField login = cluster.get("authentication");
    String type = login.get("type").text();
    boolean sasl = type.matches("plain|scram-sha-(256|512)");
    String transport = cluster.get("tls").exists() ? "SSL" : "PLAINTEXT";
    config.put(SOURCE + "security.protocol", sasl ? "SASL_" + transport : transport);
    for (StrimziField trusted : cluster.get("tls", "trustedCertificates").items()) {
      if (config.has(SOURCE + "ssl.truststore.type")) {
        trusted.unsupported("the trusted certificates must be in one key of one Secret.");
      } else {
        config.put(SOURCE + "ssl.truststore.type", "PEM");
        secret(spec, "ssl.truststore.certificates", trusted, StrimziService.trustedKey(trusted));
      }
    }
    if (type.equals("tls")) {
      StrimziField pair = login.get("certificateAndKey");
      config.put(SOURCE + "ssl.keystore.type", "PEM");
      secret(spec, "ssl.keystore.certificate.chain", pair, pair.get("certificate").text());
      secret(spec, "ssl.keystore.key", pair, pair.get("key").text());
    } else if (sasl) {
      config.put(SOURCE + "sasl.mechanism", type.toUpperCase(Locale.ROOT));
      secret(spec, "sasl.jaas.config", login.get("passwordSecret"), "sasl.jaas.config");
      login.take();
      login.changed(
          "the login comes from the Secret's key sasl.jaas.config. Strimzi's KafkaUsers have it; add it to any other.");
    } else {
      login.unsupported("only a certificate, SCRAM and PLAIN are converted.");
    }
  }

  private static void secret(ObjectNode spec, String key, StrimziField holder, String secretKey) {
    StrimziConnectorConverter.fromSecret(
        spec, SOURCE + key, holder.get("secretName").text(), secretKey);
  }
}
