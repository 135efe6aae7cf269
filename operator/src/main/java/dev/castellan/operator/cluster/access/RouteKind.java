package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.cluster.Listener.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A kind of object that has a proxy pass the TLS connections for one host on to one Service. */
sealed interface RouteKind permits GatewayTlsRoute, OpenShiftRoute, PassthroughIngress {

  static RouteKind of(Type type) {
    return switch (type) {
      case TLSROUTE -> new GatewayTlsRoute();
      case ROUTE -> new OpenShiftRoute();
      case INGRESS -> new PassthroughIngress();
      default -> throw new IllegalArgumentException(type + " has no routes");
    };
  }

  String kind();

  /** Each as GROUP/VERSION, the preferred one first. */
  List<String> apiVersions();

  /** What a person can do where none of those is served. */
  String howToInstall();

  /**
   * @param host null to have one assigned
   */
  Map<String, Object> spec(ClientListener listener, String service, @Nullable String host);

  default Map<String, String> annotations() {
    return Map.of();
  }

  Optional<String> host(JsonNode route);

  /** Why the proxy does not serve a route, and the way out, as the rest of a sentence about it. */
  Optional<String> problem(JsonNode route);

  /** The condition of this type in an entry of a route's status. */
  static Optional<JsonNode> condition(JsonNode entry, String type) {
    return entry
        .path("conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type))
        .findFirst();
  }

  static boolean holds(JsonNode condition) {
    return condition.path("status").asText().equals("True");
  }

  /** A condition's reason and message, as a sentence. */
  static String cause(JsonNode condition) {
    return PodDiagnosis.quote(
        (condition.path("reason").asText() + " " + condition.path("message").asText()).strip());
  }
}
