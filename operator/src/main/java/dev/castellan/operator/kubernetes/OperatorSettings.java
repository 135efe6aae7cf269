package dev.castellan.operator.kubernetes;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How the operator was installed.
 *
 * @param version the operator's own version
 * @param namespace where the operator runs
 * @param watched the namespaces it serves; empty means all
 * @param imageRegistry the prefix of the broker image's name
 * @param pullSecrets names of the pull Secrets for broker pods, in each cluster's own namespace
 * @param dnsCacheSeconds how long the cluster's DNS may give an outdated answer
 * @param oauthTokenUrls the token endpoints that an external cluster's Secret may name
 * @param metricsRestricted whether a NetworkPolicy says who may read the operator's metrics
 */
public record OperatorSettings(
    String version,
    String namespace,
    Set<String> watched,
    String imageRegistry,
    List<String> pullSecrets,
    int dnsCacheSeconds,
    List<String> oauthTokenUrls,
    boolean metricsRestricted) {

  /** The label and value that mark the operator's own pods. */
  public static final Map<String, String> OPERATOR_LABELS =
      Map.of("app.kubernetes.io/name", "castellan");

  public static OperatorSettings from(Map<String, String> environment) {
    return new OperatorSettings(
        required(environment, "CASTELLAN_VERSION"),
        required(environment, "CASTELLAN_NAMESPACE"),
        Set.copyOf(list(environment, "CASTELLAN_WATCH_NAMESPACES")),
        required(environment, "CASTELLAN_IMAGE_REGISTRY"),
        list(environment, "CASTELLAN_PULL_SECRETS"),
        dnsCacheSeconds(environment),
        list(environment, "CASTELLAN_OAUTH_TOKEN_URLS"),
        Boolean.parseBoolean(environment.get("CASTELLAN_METRICS_RESTRICTED")));
  }

  public boolean watches(String namespace) {
    return watched.isEmpty() || watched.contains(namespace);
  }

  /** The broker image that this operator was released with, for a Kafka version. */
  public String brokerImage(String kafkaVersion) {
    return imageRegistry + "/broker:" + version + "-kafka-" + kafkaVersion;
  }

  /** The image of Kafka Connect that this operator was released with. */
  public String connectImage() {
    return imageRegistry + "/connect:" + version;
  }

  private static String required(Map<String, String> environment, String name) {
    String value = environment.get(name);
    if (value == null || value.isBlank()) {
      throw new IllegalArgumentException(
          name
              + " is not set. The Helm chart sets it; set it yourself when you run the operator another way.");
    }
    return value;
  }

  private static int dnsCacheSeconds(Map<String, String> environment) {
    String value = environment.getOrDefault("CASTELLAN_DNS_CACHE_SECONDS", "30").strip();
    if (!value.matches("\\d{1,9}")) {
      throw new IllegalArgumentException(
          "CASTELLAN_DNS_CACHE_SECONDS is \"%s\". Set the chart's dnsCacheSeconds to a whole number of seconds, 0 or more."
              .formatted(value));
    }
    return Integer.parseInt(value);
  }

  private static List<String> list(Map<String, String> environment, String name) {
    return Arrays.stream(environment.getOrDefault(name, "").split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
