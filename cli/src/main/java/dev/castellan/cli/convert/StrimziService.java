package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClusterSecret;
import dev.castellan.crds.cluster.ClusterNames;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The address of a Service that Strimzi makes for a Kafka.
 *
 * @param namespace null if the address has none
 * @param kafka empty if it is not in the files
 */
record StrimziService(
    String cluster, @Nullable String namespace, String port, Optional<StrimziResource> kafka) {
  private static final String CA_SECRET = "-cluster-ca-cert";
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:\\w+://)?(?:[a-z0-9-]+-\\d+\\.)?([a-z0-9-]+)-kafka-(?:\\w+-)?(?:bootstrap|brokers)(?:\\.([a-z0-9-]+)(?:\\.svc[a-z0-9.-]*)?)?:(\\d+)");

  /** Empty if the field holds another address, or none. Of a list, the first counts. */
  static Optional<StrimziService> in(StrimziField field, StrimziSetup setup) {
    Matcher address = ADDRESS.matcher(field.peek().split(",", -1)[0].strip());
    if (!address.matches()) {
      return Optional.empty();
    }
    String home = Objects.requireNonNullElse(address.group(2), field.source().namespace());
    return Optional.of(
        new StrimziService(
            address.group(1),
            address.group(2),
            address.group(3),
            setup.find("Kafka", address.group(1), home)));
  }

  /** The listener of the new KafkaCluster that takes this port, if there is one. */
  Optional<JsonNode> listener() {
    return kafka.stream()
        .flatMap(found -> found.targets.stream())
        .flatMap(converted -> converted.at("/spec/listeners").valueStream())
        .filter(listener -> listener.path("port").asText().equals(port))
        .findFirst();
  }

  /** That listener's address. */
  String newAddress(StrimziSetup setup) {
    String home = kafka.map(setup::namespaceOf).orElse(namespace);
    ClusterNames names = new ClusterNames(Objects.requireNonNullElse(home, ""), cluster);
    return (home == null ? names.bootstrapService() : names.bootstrapHost()) + ":" + port;
  }

  /**
   * The key that an entry of trustedCertificates means. A pattern is known only for Strimzi's CA.
   */
  static String trustedKey(StrimziField trusted) {
    StrimziField pattern = trusted.get("pattern");
    if (trusted.get("secretName").peek().endsWith(CA_SECRET)) {
      pattern.take();
    } else {
      pattern.unsupported("only the Secret's key ca.crt is trusted.");
    }
    return trusted.get("certificate").text("ca.crt");
  }

  /** The Secret to trust in place of this one: the new cluster's CA for that of Strimzi's. */
  String newCaSecret(String secret) {
    return secret.equals(cluster + CA_SECRET) ? ClusterSecret.PUBLIC_CA.of(cluster) : secret;
  }
}
