package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClientListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** OpenShift's Route. */
record OpenShiftRoute() implements RouteKind {
  @Override
  public String kind() {
    return "Route";
  }

  @Override
  public List<String> apiVersions() {
    return List.of("route.openshift.io/v1");
  }

  @Override
  public String howToInstall() {
    return "Run it on OpenShift";
  }

  @Override
  public Map<String, Object> spec(ClientListener listener, String service, @Nullable String host) {
    Map<String, Object> spec =
        new HashMap<>(
            Map.of(
                "to", Map.of("kind", "Service", "name", service),
                "port", Map.of("targetPort", listener.port()),
                "tls", Map.of("termination", "passthrough")));
    if (host != null) {
      spec.put("host", host);
    }
    return spec;
  }

  @Override
  public Optional<String> host(JsonNode route) {
    return Stream.of("/spec/host", "/status/ingress/0/host")
        .map(path -> route.at(path).asText())
        .filter(host -> !host.isEmpty())
        .findFirst();
  }

  /** One router is enough, where several serve different networks. */
  @Override
  public Optional<String> problem(JsonNode route) {
    List<JsonNode> answers =
        route
            .at("/status/ingress")
            .valueStream()
            .filter(entry -> host(route).filter(entry.path("host").asText()::equals).isPresent())
            .flatMap(entry -> RouteKind.condition(entry, "Admitted").stream())
            .toList();
    if (answers.stream().anyMatch(RouteKind::holds)) {
      return Optional.empty();
    }
    return Optional.of(
        answers.isEmpty()
            ? "has no answer from a router. Check that one runs, and selects this namespace and routeLabels."
            : "is not admitted by the router: %s Give it another host, with advertisedHost or bootstrapHost."
                .formatted(RouteKind.cause(answers.get(0))));
  }
}
