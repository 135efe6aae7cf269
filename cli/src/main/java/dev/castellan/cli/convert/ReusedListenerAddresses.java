package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * The addresses that a converted listener takes over from Strimzi's. While both exist, the new one
 * would be refused its node ports, take over the old one's DNS names, or send its own clients
 * there.
 */
final class ReusedListenerAddresses {
  /** Annotations can claim a DNS name or a load balancer. */
  private static final List<String> FIELDS =
      List.of(
          "nodePort",
          "loadBalancerIP",
          "advertisedHost",
          "bootstrapHost",
          "brokers",
          "serviceAnnotations",
          "routeAnnotations",
          "bootstrapAnnotations");

  private static final List<String> OF_AN_INTERNAL_LISTENER =
      List.of(
          "name",
          "port",
          "type",
          "tls",
          "authentication",
          "oauth",
          "certificateSecret",
          "certificateNames",
          "clientCaSecret",
          "allowFrom");

  private ReusedListenerAddresses() {}

  static void note(StrimziResource kafka) {
    for (ObjectNode listener : listenersWithAny(kafka)) {
      note(
          kafka,
          listener,
          "takes over the addresses or annotations of Strimzi's listener. While that exists, use --beside-strimzi.");
    }
  }

  /** Makes each listener that has any an internal one. */
  static void remove(StrimziResource kafka) {
    for (ObjectNode listener : listenersWithAny(kafka)) {
      listener.retain(OF_AN_INTERNAL_LISTENER).put("type", "internal");
      note(kafka, listener, "is internal for --beside-strimzi, and has no address of Strimzi's.");
    }
  }

  private static void note(StrimziResource kafka, ObjectNode listener, String text) {
    kafka.spec().get("kafka", "listeners").changed(listener.path("name").asText() + " " + text);
  }

  private static List<ObjectNode> listenersWithAny(StrimziResource kafka) {
    return kafka.targets.stream()
        .flatMap(cluster -> cluster.at("/spec/listeners").valueStream())
        .filter(listener -> FIELDS.stream().anyMatch(listener::has))
        .map(ObjectNode.class::cast)
        .toList();
  }
}
