package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import io.fabric8.kubernetes.api.Pluralize;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The proxies in front of one namespace. Traefik is a Gateway that reads TLSRoutes from the API
 * server and answers in their status. HAProxy is configured from Routes and Ingresses, which this
 * class admits in place of OpenShift and an ingress controller.
 */
final class PassthroughProxies implements AutoCloseable {
  private static final String GATEWAY_API = "gateway.networking.k8s.io";

  /** Where clients reach HAProxy on port 443, as they would a load balancer in front of it. */
  private static final String ROUTER_ADDRESS = "127.97.0.1";

  private final Path state = Pods.state();
  private final String namespace;
  private final int gatewayPort = freePort();
  private final List<Process> processes = new ArrayList<>();

  PassthroughProxies(String namespace) throws IOException {
    this.namespace = namespace;
  }

  int gatewayPort() {
    return gatewayPort;
  }

  /** Installs CRDs without schemas, for the routes and all else that Traefik watches. */
  void installCrds() {
    Stream<String> gatewayApi =
        Stream.of(
                "GatewayClass", "Gateway", "TLSRoute", "HTTPRoute", "GRPCRoute", "BackendTLSPolicy")
            .map(kind -> crd(GATEWAY_API, "v1", kind));
    Stream<String> others =
        Stream.of(
            crd(GATEWAY_API, "v1beta1", "ReferenceGrant"),
            crd("route.openshift.io", "v1", "Route"));
    String all = Stream.concat(gatewayApi, others).collect(Collectors.joining("---\n"));
    Kubernetes.apply(namespace, all);
    Command.attempt(all, "kubectl", "wait", "--for=condition=Established", "-f", "-").require();
  }

  void startTraefik() throws IOException {
    start(
        "traefik",
        Command.run("e2e/lib/traefik").strip(),
        "--global.checkNewVersion=false",
        "--global.sendAnonymousUsage=false",
        "--log.level=INFO",
        "--entryPoints.kafka.address=127.0.0.1:" + gatewayPort,
        "--providers.providersThrottleDuration=100ms",
        "--providers.kubernetesGateway.namespaces=" + namespace,
        // The loopback cluster has no EndpointSlices.
        "--providers.kubernetesGateway.nativeLBByDefault=true");
  }

  /** Applies the Gateway "edge", which takes the hosts under this domain. */
  void applyGateway(String domain) {
    Kubernetes.apply(
        namespace,
        """
        apiVersion: gateway.networking.k8s.io/v1
        kind: GatewayClass
        metadata: {name: traefik}
        spec: {controllerName: traefik.io/gateway-controller}
        ---
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: edge}
        spec:
          gatewayClassName: traefik
          listeners: [{name: kafka, port: %d, protocol: TLS, hostname: "*.%s", tls: {mode: Passthrough}}]
        """
            .formatted(gatewayPort, domain));
  }

  /** Makes these names lead to Traefik. */
  void resolveToGateway(String... hosts) throws IOException {
    for (String host : hosts) {
      Files.writeString(state.resolve("net/names/" + host), "127.0.0.1");
    }
  }

  /** Admits the Routes and Ingresses that there are now, and has HAProxy serve them. */
  void startHaproxy() throws IOException {
    int port = freePort();
    Files.writeString(state.resolve("net/routes/" + ROUTER_ADDRESS + ":443"), "127.0.0.1:" + port);
    StringBuilder rules = new StringBuilder();
    for (JsonNode route : list("routes.route.openshift.io")) {
      assertThat(route.at("/spec/tls/termination").asText()).isEqualTo("passthrough");
      rules.append(
          rule(admit(route), route.at("/spec/to/name"), route.at("/spec/port/targetPort")));
    }
    for (JsonNode ingress : list("ingresses")) {
      assertThat(ingress.at("/metadata/annotations/haproxy.org~1ssl-passthrough").asText())
          .isEqualTo("true");
      patch(
          "ingress",
          ingress,
          "status",
          "{status: {loadBalancer: {ingress: [{hostname: router.test}]}}}");
      JsonNode service = ingress.at("/spec/rules/0/http/paths/0/backend/service");
      rules.append(
          rule(
              ingress.at("/spec/rules/0/host").asText(),
              service.path("name"),
              service.at("/port/number")));
    }
    String config =
        """
        global
          maxconn 500
          nbthread 1
        defaults
          mode tcp
          timeout connect 5s
          timeout client 5m
          timeout server 5m
        frontend router
          bind 127.0.0.1:%d
          tcp-request inspect-delay 5s
          tcp-request content accept if { req.ssl_hello_type 1 }
        """
                .formatted(port)
            + rules
            + serviceBackends();
    Path file = Files.writeString(state.resolve("haproxy.cfg"), config);
    start("haproxy", "/usr/sbin/haproxy", "-db", "-f", file.toString());
  }

  List<JsonNode> list(String resource) {
    String json = Kubernetes.kubectl("get", resource, "-n", namespace, "-o", "json");
    return Serialization.unmarshal(json, JsonNode.class).path("items").valueStream().toList();
  }

  @Override
  public void close() {
    processes.forEach(Process::destroyForcibly);
  }

  /** Gives a Route a host as OpenShift does, and returns it. */
  private String admit(JsonNode route) {
    String host = route.at("/metadata/name").asText() + "-" + namespace + ".apps.test";
    patch("route", route, "", "{spec: {host: %s}}".formatted(host));
    patch(
        "route",
        route,
        "status",
        "{status: {ingress: [{host: %s, conditions: [{type: Admitted, status: 'True'}]}]}}"
            .formatted(host));
    return host;
  }

  private String rule(String host, JsonNode service, JsonNode port) throws IOException {
    Files.writeString(state.resolve("net/names/" + host), ROUTER_ADDRESS);
    return "  use_backend %s-%s if { req.ssl_sni -i %s }\n".formatted(service.asText(), port, host);
  }

  /**
   * Each also listens at its Service's address, for Traefik: a Go program does not connect through
   * libc, where the loopback cluster turns that address into a pod's.
   */
  private String serviceBackends() {
    StringBuilder backends = new StringBuilder();
    for (Service service :
        Kubernetes.CLIENT
            .services()
            .inNamespace(namespace)
            .withLabel("castellan.dev/route-type")
            .list()
            .getItems()) {
      ServicePort port = service.getSpec().getPorts().get(0);
      backends.append(
          "listen %1$s-%3$d\n  bind %2$s:%3$d\n  server pods %2$s:%3$d\n"
              .formatted(
                  service.getMetadata().getName(),
                  service.getSpec().getClusterIP(),
                  port.getPort()));
    }
    return backends.toString();
  }

  private void patch(String kind, JsonNode object, String subresource, String yaml) {
    Kubernetes.kubectl(
        "patch",
        kind,
        object.at("/metadata/name").asText(),
        "-n",
        namespace,
        "--type=merge",
        "--subresource=" + subresource,
        "-p",
        Serialization.unmarshal("patch: " + yaml, JsonNode.class).get("patch").toString());
  }

  private void start(String name, String... command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(state.resolve("log/" + name + ".log").toFile())
            .start();
    processes.add(process);
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  private static String crd(String group, String version, String kind) {
    return """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: %4$s.%1$s
          annotations: {api-approved.kubernetes.io: "unapproved, for tests"}
        spec:
          group: %1$s
          scope: %5$s
          names: {kind: %3$s, plural: %4$s}
          versions:
            - name: %2$s
              served: true
              storage: true
              subresources: {status: {}}
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        """
        .formatted(
            group,
            version,
            kind,
            Pluralize.toPlural(kind.toLowerCase(Locale.ROOT)),
            kind.equals("GatewayClass") ? "Cluster" : "Namespaced");
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }
}
