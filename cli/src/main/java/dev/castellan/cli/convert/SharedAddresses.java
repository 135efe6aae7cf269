package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * The addresses that a converted listener takes over from Strimzi's. While both exist, the new one
 * would be refused its node ports, take over the old one's DNS names, or send its own clients
 * there.
 */
final class SharedAddresses {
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

  private SharedAddresses() {}

  static boolean areOn(JsonNode listener) {
    return FIELDS.stream().anyMatch(listener::has);
  }

  /** Makes each listener that has any an internal one. */
  static void remove(StrimziResource kafka, ObjectNode cluster) {
    for (JsonNode item : cluster.at("/spec/listeners")) {
      if (item instanceof ObjectNode listener && areOn(listener)) {
        listener.retain(OF_AN_INTERNAL_LISTENER).put("type", "internal");
        kafka
            .spec()
            .get("kafka", "listeners")
            .changed(
                "for --beside-strimzi, %s is internal and has no address of Strimzi's."
                    .formatted(listener.path("name").asText()));
      }
    }
  }
}
