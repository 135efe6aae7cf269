package dev.castellan.core.launch;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Where Kafka's tools in a node's pod reach their own cluster as its administrator.
 *
 * @param cluster the KafkaCluster's name, with which those of its pods and Services start
 * @param brokers the value for {@code --bootstrap-server}
 * @param controllers the value for {@code --bootstrap-controller}
 */
public record ToolAddresses(String cluster, String brokers, String controllers) {
  private static final List<String> THIS_POD = List.of("localhost", "127.0.0.1", "[::1]");

  public String toText() {
    return PropertiesText.write(
        Map.of("cluster", cluster, "brokers", brokers, "controllers", controllers));
  }

  public static ToolAddresses parse(String text) {
    Map<String, String> fields = PropertiesText.read(text);
    return new ToolAddresses(
        fields.getOrDefault("cluster", ""),
        fields.getOrDefault("brokers", ""),
        fields.getOrDefault("controllers", ""));
  }

  /** Whether a list of addresses names only this cluster's internal and controller listeners. */
  public boolean areInternal(String addresses) {
    return Arrays.stream(addresses.split(",", -1)).map(String::strip).allMatch(this::isInternal);
  }

  private boolean isInternal(String address) {
    int colon = address.lastIndexOf(':');
    if (colon < 0) {
      return false;
    }
    String host = address.substring(0, colon).replaceFirst("^\\w+://", "");
    String port = address.substring(colon);
    return (brokers.endsWith(port) || controllers.endsWith(port))
        && (THIS_POD.contains(host) || host.startsWith(cluster + "-"));
  }
}
