package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Fixed node ports, and listeners behind real proxies, on a cluster of two brokers. */
@Order(0)
class ListenerAddressesTest {
  private static final String NAMESPACE = "exposed";
  private static final String TOPIC = "both";
  private static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");
  private static final String SPEC =
      """
      authorization: none
      config: {num.network.threads: 1}
      pools:
        - {name: a, roles: [controller, broker], firstNodeId: 0, replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
        - {name: b, roles: [broker], firstNodeId: 10, replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
      listeners:
        - {name: np, port: 9093, type: nodeport, tls: true, authentication: none,
           nodePort: 30010, brokers: [{id: 0, nodePort: 30011}, {id: 10, nodePort: 30012}]}
        - {name: gw, port: 9094, type: tlsroute, tls: true, authentication: mtls, parentRefs: [{name: edge, port: %2$d}],
           bootstrapHost: all.gateway.test, advertisedHost: "b{nodeId}.gateway.test"}
        - {name: os, port: 9095, type: route, tls: true, authentication: scram-sha-512}
        - {name: in, port: 9096, type: ingress, tls: true, authentication: none, className: haproxy,
           bootstrapHost: all.ingress.test, advertisedHost: "b{nodeId}.ingress.test"}
      """;

  private static PassthroughProxies proxies;
  private static String spec;
  private static boolean started;

  @BeforeAll
  static void prepare() throws IOException {
    proxies = new PassthroughProxies(NAMESPACE);
    spec = SPEC.formatted(TestCluster.QUICK_POD, proxies.gatewayPort());
    Kubernetes.namespace(NAMESPACE, Map.of());
  }

  @AfterAll
  static void stop() {
    if (proxies != null) {
      proxies.close();
      CLUSTER.close();
    }
  }

  @Test
  @Order(1)
  void statusLeadsFromAMissingCrdToAcceptedRoutes() throws IOException {
    CLUSTER.apply(spec);
    awaitMessage("InvalidSpec", "this Kubernetes has no TLSRoute");
    proxies.installCrds();
    proxies.startTraefik();
    Wait.until("the routes")
        .until(() -> proxies.list("tlsroutes,routes.route.openshift.io,ingresses").size() == 9);
    proxies.startHaproxy();
    awaitMessage("WaitingForListeners", "main-gw-0 has no answer from the Gateway exposed/edge");
    proxies.applyGateway("other.test");
    awaitMessage("WaitingForListeners", "NoMatchingListenerHostname");
    proxies.applyGateway("gateway.test");
    proxies.resolveToGateway(
        Stream.of("all", "b0", "b10", "c0", "c10")
            .map(name -> name + ".gateway.test")
            .toArray(String[]::new));
    CLUSTER.awaitReady();
    started = true;
  }

  @Test
  @Order(2)
  void clientsReachBothBrokersOnEachListener() {
    requireCluster();
    CLUSTER.topic(TOPIC, "partitions: 2");
    assertServes(
        user("gw", "mtls"),
        "b0.gateway.test:" + proxies.gatewayPort(),
        "b10.gateway.test:" + proxies.gatewayPort());
    assertServes(
        user("os", "scram-sha-512"),
        "main-os-0-exposed.apps.test:443",
        "main-os-10-exposed.apps.test:443");
    assertServes(anonymous("in"), "b0.ingress.test:443", "b10.ingress.test:443");
    assertThat(address("np").bootstrapServers()).endsWith(":30010");
    assertServes(anonymous("np"), ":30011", ":30012");
  }

  @Test
  @Order(3)
  void aBadPortIsRefusedAndClientsGoOn() {
    requireCluster();
    Kubernetes.kubectl(
        "create",
        "service",
        "nodeport",
        "theirs",
        "-n",
        NAMESPACE,
        "--tcp=80",
        "--node-port=30019");
    CLUSTER.apply(spec.replace("30011", "30021").replace("30012", "30019"));
    awaitMessage("InvalidSpec", "brokers[1].nodePort is 30019", "already allocated");
    CLUSTER.apply(spec.replace("30012", "8080"));
    awaitMessage("InvalidSpec", "brokers[1].nodePort is 8080", "30000-32767");
    CLUSTER.apply(spec.replace("30010", "30020"));
    awaitMessage("ChangeNeedsApproval", "moves its bootstrap address to the node port 30020");
    assertServes(anonymous("np"), ":30011", ":30012");
  }

  @Test
  @Order(4)
  void brokersMoveAndTheirOldAddressesCloseAfterTheRestart() {
    requireCluster();
    CLUSTER.apply(spec.replace("30011", "30021").replace("b{nodeId}.gateway", "c{nodeId}.gateway"));
    Wait.until("both ports")
        .untilAsserted(
            () -> assertThat(nodePorts("main-np-0")).containsExactlyInAnyOrder(30011, 30021));
    Wait.until("the old addresses to close")
        .untilAsserted(
            () -> {
              assertThat(nodePorts("main-np-0")).containsExactly(30021);
              assertThat(proxies.list("tlsroutes")).hasSize(3);
            });
    CLUSTER.awaitReady();
    assertServes(anonymous("np"), ":30021", ":30012");
    assertServes(
        user("gw", "mtls"),
        "c0.gateway.test:" + proxies.gatewayPort(),
        "c10.gateway.test:" + proxies.gatewayPort());
    assertThat(Kubernetes.events(NAMESPACE, "main"))
        .noneMatch(event -> event.startsWith("DriftCorrected"));
  }

  private static void requireCluster() {
    assertThat(started).as("the first test has brought the cluster up").isTrue();
  }

  /** The brokers advertise addresses that end like these, and both clients can use them. */
  private static void assertServes(Login login, String first, String second) {
    try (Admin admin = Admin.create(login.java())) {
      assertThat(Wait.result(admin.describeCluster().nodes()))
          .extracting(node -> node.host() + ":" + node.port())
          .satisfiesExactlyInAnyOrder(
              one -> assertThat(one).endsWith(first), other -> assertThat(other).endsWith(second));
    }
    login.assertWorks(TOPIC);
  }

  private static Login user(String listener, String authentication) {
    String user = "listener: %s\nauthentication: %s".formatted(listener, authentication);
    Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaUser", listener, user));
    return Login.of(NAMESPACE, listener);
  }

  private static Login anonymous(String listener) {
    ListenerAddress address = address(listener);
    return Login.anonymous(
        address.bootstrapServers(), Login.secret(NAMESPACE, address.caSecret()).get("ca.crt"));
  }

  private static ListenerAddress address(String listener) {
    return CLUSTER.resource().status().listeners().stream()
        .filter(address -> address.name().equals(listener))
        .findFirst()
        .orElseThrow();
  }

  private static List<Integer> nodePorts(String service) {
    return Kubernetes.get(Service.class, NAMESPACE, service).getSpec().getPorts().stream()
        .map(ServicePort::getNodePort)
        .toList();
  }

  private static void awaitMessage(String reason, String... words) {
    Kubernetes.awaitCondition(
        KafkaCluster.class,
        NAMESPACE,
        "main",
        ready ->
            ready.reason().equals(reason) && Stream.of(words).allMatch(ready.message()::contains));
  }
}
