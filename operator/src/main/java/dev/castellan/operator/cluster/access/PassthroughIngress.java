package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClientListener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An Ingress whose controller is asked, by annotations, to leave TLS to the broker. */
record PassthroughIngress() implements RouteKind {
  @Override
  public String kind() {
    return "Ingress";
  }

  @Override
  public List<String> apiVersions() {
    return List.of("networking.k8s.io/v1");
  }

  @Override
  public String howToInstall() {
    return "Enable that API";
  }

  /** Those of ingress-nginx and of the two controllers for HAProxy. */
  @Override
  public Map<String, String> annotations() {
    return Map.of(
        "nginx.ingress.kubernetes.io/ssl-passthrough", "true",
        "nginx.ingress.kubernetes.io/backend-protocol", "HTTPS",
        "haproxy.org/ssl-passthrough", "true",
        "haproxy-ingress.github.io/ssl-passthrough", "true",
        "ingress.kubernetes.io/ssl-passthrough", "true");
  }

  @Override
  public Map<String, Object> spec(ClientListener listener, String service, @Nullable String host) {
    String name = Objects.requireNonNull(host);
    Map<String, Object> backend =
        Map.of("service", Map.of("name", service, "port", Map.of("number", listener.port())));
    Map<String, Object> path = Map.of("path", "/", "pathType", "Prefix", "backend", backend);
    Map<String, Object> spec =
        new HashMap<>(
            Map.of(
                "rules", List.of(Map.of("host", name, "http", Map.of("paths", List.of(path)))),
                "tls", List.of(Map.of("hosts", List.of(name)))));
    Optional.ofNullable(listener.spec().className())
        .ifPresent(own -> spec.put("ingressClassName", own));
    return spec;
  }

  @Override
  public Optional<String> host(JsonNode route) {
    return Optional.ofNullable(route.at("/spec/rules/0/host").textValue());
  }

  @Override
  public Optional<String> problem(JsonNode route) {
    return route.at("/status/loadBalancer/ingress").isEmpty()
        ? Optional.of(
            "has no address. Check className, and that its controller runs and publishes its address. With a controller that cannot, use type cluster-ip and Ingresses of your own.")
        : Optional.empty();
  }
}
