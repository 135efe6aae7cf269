package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClientListener;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Gateway API's TLSRoute. */
record GatewayTlsRoute() implements RouteKind {
  @Override
  public String kind() {
    return "TLSRoute";
  }

  /** v1 came with Gateway API 1.5. What is written here is the same in all three. */
  @Override
  public List<String> apiVersions() {
    return Stream.of("v1", "v1alpha3", "v1alpha2")
        .map("gateway.networking.k8s.io/"::concat)
        .toList();
  }

  @Override
  public String howToInstall() {
    return "Install the CRDs of Gateway API 1.5 or later, or an earlier release's experimental ones";
  }

  @Override
  public Map<String, Object> spec(ClientListener listener, String service, @Nullable String host) {
    return Map.of(
        "parentRefs", listener.parentRefs(),
        "hostnames", List.of(Objects.requireNonNull(host)),
        "rules",
            List.of(
                Map.of("backendRefs", List.of(Map.of("name", service, "port", listener.port())))));
  }

  @Override
  public Optional<String> host(JsonNode route) {
    return Optional.ofNullable(route.at("/spec/hostnames/0").textValue());
  }

  @Override
  public Optional<String> problem(JsonNode route) {
    return route
        .at("/spec/parentRefs")
        .valueStream()
        .flatMap(parent -> problem(route, parent).stream())
        .findFirst();
  }

  private static Optional<String> problem(JsonNode route, JsonNode parent) {
    long generation = route.at("/metadata/generation").asLong();
    List<JsonNode> answers =
        route
            .at("/status/parents")
            .valueStream()
            .filter(
                entry -> identity(route, entry.path("parentRef")).equals(identity(route, parent)))
            .flatMap(entry -> RouteKind.condition(entry, "Accepted").stream())
            .filter(
                accepted -> accepted.path("observedGeneration").asLong(generation) >= generation)
            .toList();
    if (answers.stream().anyMatch(RouteKind::holds)) {
      return Optional.empty();
    }
    String gateway = parent.path("kind").asText("Gateway") + " " + path(route, parent);
    return Optional.of(
        answers.isEmpty()
            ? "has no answer from the %s. Check parentRefs, and that the Gateway's controller runs and supports TLSRoutes."
                .formatted(gateway)
            : "is not accepted by the %s: %s The Gateway needs a TLS listener in Passthrough mode that allows this namespace and host."
                .formatted(gateway, RouteKind.cause(answers.get(0))));
  }

  private static List<String> identity(JsonNode route, JsonNode parent) {
    return List.of(
        path(route, parent), parent.path("sectionName").asText(), parent.path("port").asText());
  }

  private static String path(JsonNode route, JsonNode parent) {
    return parent.path("namespace").asText(route.at("/metadata/namespace").asText())
        + "/"
        + parent.path("name").asText();
  }
}
