package dev.castellan.operator.cluster.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.security.cert.CertificateParsingException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Services and routes of a listener. The tests answer in place of Gateways and routers. */
class ListenerObjectsTest {
  private static final String GATEWAY_API = "gateway.networking.k8s.io/v1alpha2";
  private static final String OPENSHIFT = "route.openshift.io/v1";
  private static final String NETWORKING = "networking.k8s.io/v1";
  private static final String TLSROUTE =
      "type: tlsroute, parentRefs: [{name: edge, namespace: infra}], bootstrapHost: all.example, advertisedHost: 'b{nodeId}.example'";
  private static final String NODE_PORTS =
      "type: nodeport, advertisedHost: one.example, nodePort: 31500, brokers: [{id: 0, nodePort: %d}, {id: 1, nodePort: %d}]";

  private static MockApi api;
  private static TestOperator operator;
  private static ClusterAccessProvisioner access;
  private static int clusters;

  private final String namespace = "test" + clusters++;
  private KafkaCluster cluster;

  @BeforeAll
  static void start() {
    api = new MockApi();
    api.install(GATEWAY_API, "TLSRoute");
    api.install(OPENSHIFT, "Route");
    api.install(NETWORKING, "Ingress");
    operator = new TestOperator(api);
    var kube = operator.kube();
    access =
        new ClusterAccessReconciler(
            kube.client(),
            kube.events(),
            kube.clusters(),
            kube.meters(),
            kube.clock(),
            kube.settings().namespace(),
            ClusterEndpoints.IN_CLUSTER);
  }

  @AfterEach
  void stopFailing() {
    api.fail(request -> false);
  }

  @AfterAll
  static void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void aBrokerKeepsItsOldNodePortUntilItHasRestarted() {
    replacePod(0);
    apply(NODE_PORTS.formatted(31501, 31502));
    NodeConnectionConfig before = ensure(2);
    assertThat(advertised(before, 0)).isEqualTo("one.example:31501");
    assertThat(before.listeners().get(0).bootstrapServers()).isEqualTo("one.example:31500");

    apply(NODE_PORTS.formatted(31601, 31502));
    NodeConnectionConfig after = ensure(2);
    assertThat(advertised(after, 0)).isEqualTo("one.example:31601");
    assertThat(after.restartToken()).isNotEqualTo(before.restartToken());
    assertThat(ensure(2)).isEqualTo(after);
    assertThat(nodePorts("main-out-0")).containsExactly(31601, 31501);

    replacePod(0);
    ensure(2);
    assertThat(ensure(2)).isEqualTo(after);
    assertThat(nodePorts("main-out-0")).containsExactly(31601);
  }

  @Test
  void anEditThatFailsHalfWayLeavesEveryAdvertisedPortOpenAndCanBeTakenBack() {
    apply(NODE_PORTS.formatted(31501, 31502));
    NodeConnectionConfig before = ensure(2);
    apply(NODE_PORTS.formatted(31601, 31602).replace("31500", "31600"));
    api.fail(request -> request.startsWith("PATCH") && request.contains("/main-out-1"), 422);
    assertThatThrownBy(() -> ensure(2)).isInstanceOf(SpecRefusedException.class);
    assertThat(nodePorts("main-out-0")).contains(31501);
    assertThat(nodePorts("main-out-bootstrap")).containsExactly(31500);

    stopFailing();
    apply("type: nodeport, advertisedHost: one.example");
    assertThat(ensure(2)).isEqualTo(before);
    assertThat(nodePorts("main-out-0")).containsExactly(31501);
  }

  @Test
  void brokersCannotSwapNodePortsButARenamedListenerKeepsThem() {
    apply(NODE_PORTS.formatted(31501, 31502));
    ensure(2);
    apply(NODE_PORTS.formatted(31502, 31501));
    assertRefusedWithoutWrites(
        "spec.listeners[0].brokers[0].nodePort is 31502, which the Service main-out-1 still has");

    apply("new", NODE_PORTS.formatted(31501, 31502));
    int earlier = api.writes().size();
    ensure(2);
    assertThat(writesSince(earlier).stream().filter(write -> write.contains("/services")).limit(2))
        .satisfiesExactly(
            first -> assertThat(first).startsWith("DELETE").endsWith("main-out-0"),
            second -> assertThat(second).startsWith("POST"));
    assertThat(nodePorts("main-new-0")).containsExactly(31501);
  }

  @Test
  void eachLoadBalancerGetsItsOwnAddressAndMetadata() {
    apply(
        "type: loadbalancer, className: metal, loadBalancerIP: 192.0.2.9, serviceAnnotations: {pool: a, dns: 'k-{nodeId}'}, "
            + "serviceLabels: {team: x}, bootstrapLabels: {first: 'yes'}, "
            + "brokers: [{id: 0, loadBalancerIP: 192.0.2.10, advertisedHost: zero.example, advertisedPort: 19094, annotations: {pool: b}}]");
    assertThat(advertised(ensure(1), 0)).isEqualTo("zero.example:19094");
    Service broker = service("main-out-0");
    assertThat(broker.getSpec())
        .returns("192.0.2.10", ServiceSpec::getLoadBalancerIP)
        .returns("metal", ServiceSpec::getLoadBalancerClass);
    assertThat(broker.getMetadata().getAnnotations())
        .containsEntry("pool", "b")
        .containsEntry("dns", "k-0");
    assertThat(broker.getMetadata().getLabels())
        .containsEntry("team", "x")
        .doesNotContainKey("first");
    Service bootstrap = service("main-out-bootstrap");
    assertThat(bootstrap.getSpec().getLoadBalancerIP()).isEqualTo("192.0.2.9");
    assertThat(bootstrap.getMetadata().getLabels()).containsKeys("team", "first");
  }

  @Test
  void aClusterIpListenerAdvertisesItsServices() throws Exception {
    apply("type: cluster-ip");
    String host = "main-out-0." + namespace + ".svc";
    assertThat(advertised(ensure(1), 0)).isEqualTo(host + ":9094");
    assertThat(certificateNames()).contains(host, "main-out-bootstrap." + namespace + ".svc");
  }

  @Test
  void tlsRoutesFollowTheBrokersAndStatusSaysWhichAreNotAccepted() throws Exception {
    apply(TLSROUTE);
    NodeConnectionConfig first = ensure(1);
    assertThat(advertised(first, 0)).isEqualTo("b0.example:443");
    assertThat(first.listeners().get(0).bootstrapServers()).isEqualTo("all.example:443");
    assertThat(first.waitingFor())
        .contains("TLSRoute main-out-0 has no answer from the Gateway infra/edge");
    assertThat(certificateNames()).contains("all.example", "b0.example");
    assertThat(service("main-out-0").getSpec().getType()).isEqualTo("ClusterIP");
    assertThat(tlsRoute("main-out-0").path("spec"))
        .isEqualTo(
            yaml(
                "{parentRefs: [{name: edge, namespace: infra}], hostnames: [b0.example], rules: [{backendRefs: [{name: main-out-0, port: 9094}]}]}"));

    answer("main-out-0", "True");
    answer("main-out-bootstrap", "False");
    assertThat(ensure(1).waitingFor()).contains("main-out-bootstrap is not accepted", "SomeReason");
    answer("main-out-bootstrap", "True");
    int earlier = api.writes().size();
    assertThat(ensure(1).waitingFor()).isNull();
    assertThat(writesSince(earlier)).isEmpty();

    assertThat(ensure(2).nodeSettings()).as("a new broker waits for its route").containsOnlyKeys(0);
    answer("main-out-1", "True");
    NodeConnectionConfig scaled = ensure(2);
    assertThat(advertised(scaled, 1)).isEqualTo("b1.example:443");
    assertThat(scaled.restartToken()).isEqualTo(first.restartToken());
    ensure(1);
    assertThat(routeNames(GATEWAY_API, "TLSRoute"))
        .containsExactly("main-out-0", "main-out-bootstrap");

    patch(GATEWAY_API, "TLSRoute", "main-out-0", "{spec: {hostnames: [other.example]}}");
    ensure(1);
    assertThat(tlsRoute("main-out-0").at("/spec/hostnames")).isEqualTo(yaml("[b0.example]"));

    apply("type: route");
    ensure(1);
    assertThat(routeNames(GATEWAY_API, "TLSRoute")).isEmpty();
    assertThat(routeNames(OPENSHIFT, "Route")).hasSize(2);
    apply("type: internal");
    ensure(1);
    assertThat(routeNames(OPENSHIFT, "Route")).isEmpty();
    api.fail(request -> request.matches(".*(openshift|gateway|ingresses).*"), 403);
    assertThat(ensure(1).waitingFor()).as("it no longer asks about routes").isNull();
  }

  @Test
  void aBrokerMovesToANewHostOnceItIsAcceptedAndKeepsTheOldOneUntilItHasRestarted()
      throws Exception {
    replacePod(0);
    apply(TLSROUTE);
    NodeConnectionConfig before = ensure(1);
    answer("main-out-0", "True");

    apply(TLSROUTE.replace("b{nodeId}", "c{nodeId}"));
    api.fail(request -> request.startsWith("POST") && request.contains("/tlsroutes"));
    assertThatThrownBy(() -> ensure(1)).hasMessageContaining(MockApi.FAILURE);
    stopFailing();
    assertThat(ensure(1).restartToken())
        .as("the answer was about the old host")
        .isEqualTo(before.restartToken());
    assertThat(tlsRoute("main-out-0-former").at("/spec/hostnames")).isEqualTo(yaml("[b0.example]"));
    answer("main-out-0", "True");
    assertThat(advertised(ensure(1), 0)).isEqualTo("c0.example:443");
    ensure(1);
    assertThat(routeNames(GATEWAY_API, "TLSRoute")).contains("main-out-0-former");
    assertThat(certificateNames()).contains("b0.example", "c0.example");

    replacePod(0);
    ensure(1);
    ensure(1);
    assertThat(routeNames(GATEWAY_API, "TLSRoute")).doesNotContain("main-out-0-former");
  }

  @Test
  void aRouteListenerOpensWithTheHostsThatTheRouterAssigns() throws Exception {
    apply("type: route, routeLabels: {shard: public}");
    NodeConnectionConfig pending = ensure(1);
    assertThat(pending.waitingFor()).contains("Route main-out-0 has no answer from a router");
    assertThat(pending.nodeSettings().get(0).get("listeners")).doesNotContain("CLIENT_OUT");

    for (String name : List.of("main-out-0", "main-out-bootstrap")) {
      patch(
          OPENSHIFT,
          "Route",
          name,
          "{spec: {host: HOST}, status: {ingress: [{host: HOST, conditions: [{type: Admitted, status: 'True'}]}]}}"
              .replace("HOST", name + ".apps.example"));
    }
    NodeConnectionConfig open = ensure(1);
    assertThat(open.waitingFor()).isNull();
    assertThat(advertised(open, 0)).isEqualTo("main-out-0.apps.example:443");
    assertThat(open.listeners().get(0).bootstrapServers())
        .isEqualTo("main-out-bootstrap.apps.example:443");
    assertThat(certificateNames())
        .contains("main-out-0.apps.example", "main-out-bootstrap.apps.example");
    assertThat(route(OPENSHIFT, "Route", "main-out-0").at("/metadata/labels/shard").asText())
        .isEqualTo("public");

    patch(
        OPENSHIFT,
        "Route",
        "main-out-0",
        "{status: {ingress: [{host: main-out-0.apps.example, conditions: [{type: Admitted, status: 'False', reason: HostAlreadyClaimed}]}]}}");
    NodeConnectionConfig refused = ensure(1);
    assertThat(refused.waitingFor()).contains("is not admitted by the router: HostAlreadyClaimed.");
    assertThat(refused.nodeSettings()).isEqualTo(open.nodeSettings());
  }

  @Test
  void anIngressAsksForPassthroughAndWaitsForItsController() {
    apply(
        "type: ingress, className: nginx, bootstrapHost: all.example, advertisedHost: 'b{nodeId}.example'");
    assertThat(ensure(1).waitingFor())
        .contains("Ingress main-out-0 has no address", "2 of its routes");
    JsonNode ingress = route(NETWORKING, "Ingress", "main-out-0");
    assertThat(
            ingress
                .at("/metadata/annotations/nginx.ingress.kubernetes.io~1ssl-passthrough")
                .asText())
        .isEqualTo("true");
    assertThat(ingress.at("/spec/ingressClassName").asText()).isEqualTo("nginx");
    for (String name : List.of("main-out-0", "main-out-bootstrap")) {
      patch(NETWORKING, "Ingress", name, "{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}");
    }
    assertThat(ensure(1).waitingFor()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"type: loadbalancer", "type: route", TLSROUTE})
  void afterANodePortListenerNoBrokerIsLeftWithAHostIpThatItCannotResolve(String next) {
    apply("type: nodeport, nodePort: 31500, brokers: [{id: 0, nodePort: 31501}]");
    assertThat(advertised(ensure(1), 0)).contains("${env:");
    apply(next);
    assertThat(ensure(1).nodeSettings().get(0).get("advertised.listeners")).doesNotContain("${");
  }

  @Test
  void aKindThatIsNotInstalledIsRefusedAndTheListenerStaysAsItIs() {
    apply(NODE_PORTS.formatted(31501, 31502));
    ensure(2);
    apply(TLSROUTE);
    api.fail(request -> request.contains("gateway.networking.k8s.io"), 404);
    assertRefusedWithoutWrites(
        "spec.listeners[0].type is tlsroute, but this Kubernetes has no TLSRoute");
  }

  private void assertRefusedWithoutWrites(String message) {
    int earlier = api.writes().size();
    assertThatThrownBy(() -> ensure(2))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message);
    assertThat(writesSince(earlier)).isEmpty();
  }

  private List<String> writesSince(int earlier) {
    return api.writes().stream()
        .skip(earlier)
        .filter(write -> write.contains("/" + namespace + "/"))
        .toList();
  }

  private void apply(String fields) {
    apply("out", fields);
  }

  private void apply(String name, String fields) {
    cluster =
        api.apply(
            KafkaCluster.class,
            "metadata: {name: main, namespace: %s}\nspec: {listeners: [{name: %s, port: 9094, tls: true, %s}]}"
                .formatted(namespace, name, fields));
  }

  private NodeConnectionConfig ensure(int brokers) {
    return access.ensure(
        cluster,
        ClientAccess.of(cluster.spec()),
        IntStream.range(0, brokers)
            .mapToObj(
                id -> new ClusterNode(id, "nodes", "main-nodes-" + id, List.of(Pool.Role.BROKER)))
            .toList());
  }

  private static String advertised(NodeConnectionConfig config, int broker) {
    return config
        .nodeSettings()
        .get(broker)
        .get("advertised.listeners")
        .replaceFirst("CLIENT_OUT://([^,]*),.*", "$1");
  }

  private void replacePod(int broker) {
    var pod =
        api.client()
            .resource(
                new PodBuilder()
                    .withNewMetadata()
                    .withNamespace(namespace)
                    .withName("main-nodes-" + broker)
                    .withLabels(Labels.ofCluster("main"))
                    .addToLabels(Labels.BROKER, "true")
                    .endMetadata()
                    .withNewSpec()
                    .withNodeName("node-a")
                    .endSpec()
                    .build());
    pod.delete();
    pod.create();
  }

  private Service service(String name) {
    return api.client().services().inNamespace(namespace).withName(name).get();
  }

  private List<Integer> nodePorts(String name) {
    return service(name).getSpec().getPorts().stream().map(ServicePort::getNodePort).toList();
  }

  private List<String> routeNames(String apiVersion, String kind) {
    return api
        .client()
        .genericKubernetesResources(apiVersion, kind)
        .inNamespace(namespace)
        .list()
        .getItems()
        .stream()
        .map(route -> route.getMetadata().getName())
        .sorted()
        .toList();
  }

  private JsonNode tlsRoute(String name) {
    return route(GATEWAY_API, "TLSRoute", name);
  }

  private JsonNode route(String apiVersion, String kind, String name) {
    GenericKubernetesResource route =
        api.client()
            .genericKubernetesResources(apiVersion, kind)
            .inNamespace(namespace)
            .withName(name)
            .get();
    return api.client().getKubernetesSerialization().convertValue(route, JsonNode.class);
  }

  private void answer(String name, String accepted) {
    patch(
        GATEWAY_API,
        "TLSRoute",
        name,
        "{status: {parents: [{parentRef: {name: edge, namespace: infra}, conditions: [{type: Accepted, status: '%s', reason: SomeReason, observedGeneration: %s}]}]}}"
            .formatted(accepted, tlsRoute(name).at("/metadata/generation")));
  }

  private void patch(String apiVersion, String kind, String name, String patch) {
    var route =
        api.client()
            .genericKubernetesResources(apiVersion, kind)
            .inNamespace(namespace)
            .withName(name);
    JsonNode change = yaml(patch);
    if (change.has("spec")) {
      route.patch(PatchContext.of(PatchType.JSON_MERGE), change.toString());
    }
    if (change.has("status")) {
      GenericKubernetesResource current = route.get();
      current.setAdditionalProperty("status", change.get("status"));
      api.client().resource(current).updateStatus();
    }
  }

  private static JsonNode yaml(String text) {
    return Serialization.unmarshal("value: " + text, JsonNode.class).get("value");
  }

  private List<String> certificateNames() throws CertificateParsingException {
    Map<String, String> files =
        Secrets.text(api.client().secrets().inNamespace(namespace).withName("main-node-tls").get());
    return Pem.certificates(files.get("listener-out.pem"))
        .get(0)
        .getSubjectAlternativeNames()
        .stream()
        .map(name -> name.get(1).toString())
        .toList();
  }
}
