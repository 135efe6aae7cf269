package dev.castellan.operator.cluster.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerValidation;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which address of its Kubernetes node a broker advertises on a node port. */
class NodeAddressTest {
  private static final String EXTERNAL = ", nodeAddressType: ExternalIP";
  private static final List<ClusterNode> NODES =
      List.of(
          new ClusterNode(
              0, "nodes", "main-nodes-0", List.of(Pool.Role.CONTROLLER, Pool.Role.BROKER)));

  private final MockApi api = new MockApi();
  private final KubernetesClient client = api.client();
  private final TestOperator operator = new TestOperator(api);
  private final ClusterAccessProvisioner access =
      new ClusterAccessReconciler(
          client,
          operator.kube().events(),
          operator.kube().clusters(),
          operator.kube().meters(),
          Clock.systemUTC(),
          "castellan",
          ClusterEndpoints.IN_CLUSTER);
  private KafkaCluster cluster;

  @AfterEach
  void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void theDefaultIsTheHostIpEvenWhereThereIsAnExternalOne() {
    open("");
    schedule("a", "203.0.113.1");

    assertThat(ensure().listeners().get(0).bootstrapServers()).isEqualTo("10.0.0.1:30000");
    assertThat(told()).isNull();
  }

  @Test
  void thePodAndTheCertificateGetTheExternalIpAndANewOneRestartsTheBrokers() {
    open(EXTERNAL);
    String token = ensure().restartToken();
    schedule("a", "203.0.113.1");

    NodeConnectionConfig first = ensure();
    assertThat(first.listeners().get(0).bootstrapServers()).isEqualTo("203.0.113.1:30000");
    assertThat(first.restartToken()).isEqualTo(token);
    assertThat(told()).isEqualTo("203.0.113.1");
    assertThat(certified()).contains("203.0.113.1");

    node("a", "2001:db8::2");
    NodeConnectionConfig second = ensure();
    assertThat(second.listeners().get(0).bootstrapServers()).isEqualTo("[2001:db8::2]:30000");
    assertThat(second.restartToken()).isNotEqualTo(token).isEqualTo(ensure().restartToken());
    assertThat(told()).isEqualTo("2001:db8::2");
    assertThat(certified()).contains("203.0.113.1", "2001:db8:0:0:0:0:0:2");
  }

  @Test
  void aBrokerOnANodeWithoutOneIsGivenNoAddressAndStatusSaysWhy() {
    open(EXTERNAL);
    schedule("private", null);

    NodeConnectionConfig config = ensure();

    assertThat(config.waitingFor())
        .contains("spec.listeners[0].nodeAddressType", "node private of pod main-nodes-0");
    assertThat(config.listeners().get(0).bootstrapServers()).isNull();
    assertThat(told()).isNull();
  }

  @Test
  void aRunningClusterIsNotRestartedOntoAnAddressThatItLacks() {
    open("");
    schedule("private", null);
    apply(EXTERNAL);

    assertThatThrownBy(this::ensure)
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining("node private of pod main-nodes-0 has no such address");
  }

  @Test
  void aPodThatMovesWhileTheClusterIsPausedGetsItsAddressAndCertificate() {
    open(EXTERNAL);
    schedule("b", "203.0.113.2");

    access.renew(cluster, NODES);

    assertThat(told()).isEqualTo("203.0.113.2");
    assertThat(certified()).contains("203.0.113.2");
  }

  @Test
  void theFieldIsRefusedWhereItWouldHaveNoEffect() {
    apply(EXTERNAL + ", advertisedHost: kafka.example");

    assertThat(
            ListenerValidation.problems(
                ClusterNames.of(cluster), ClientListener.of(cluster.spec()), List.of(0)))
        .singleElement()
        .asString()
        .startsWith("spec.listeners[0].nodeAddressType is set, but");
  }

  private void apply(String more) {
    cluster =
        api.apply(
            KafkaCluster.class,
            """
            apiVersion: castellan.dev/v1
            kind: KafkaCluster
            metadata: {name: main, namespace: kafka}
            spec:
              listeners: [{name: out, port: 9094, type: nodeport, tls: true, authentication: none%s}]
            """
                .formatted(more));
  }

  /** The mock assigns no node ports. */
  private void open(String more) {
    apply(more);
    ensure();
    for (String name : List.of("main-out-0", "main-out-bootstrap")) {
      Service service = client.services().inNamespace("kafka").withName(name).get();
      service.getSpec().getPorts().get(0).setNodePort(30_000);
      client.resource(service).update();
    }
    ensure();
  }

  private NodeConnectionConfig ensure() {
    return access.ensure(cluster, ClientAccess.of(cluster.spec()), NODES);
  }

  private void node(String name, String externalIp) {
    var status = new NodeBuilder().withNewMetadata().withName(name).endMetadata().withNewStatus();
    status.addNewAddress("10.0.0.1", "InternalIP");
    if (externalIp != null) {
      status.addNewAddress(externalIp, "ExternalIP");
    }
    client.nodes().withName(name).delete();
    client.resource(status.endStatus().build()).create();
  }

  private void schedule(String node, String externalIp) {
    node(node, externalIp);
    client
        .resource(
            new PodBuilder()
                .withNewMetadata()
                .withNamespace("kafka")
                .withName("main-nodes-0")
                .addToLabels(Labels.ofCluster("main"))
                .addToLabels(Labels.BROKER, "true")
                .endMetadata()
                .withNewSpec()
                .withNodeName(node)
                .endSpec()
                .withNewStatus()
                .withHostIP("10.0.0.1")
                .endStatus()
                .build())
        .create();
  }

  private String told() {
    Resource<Pod> pod = client.pods().inNamespace("kafka").withName("main-nodes-0");
    return Annotations.get(pod.get(), BrokerHosts.EXTERNAL_IP);
  }

  private Set<String> certified() {
    var files = Secrets.text(client.secrets().inNamespace("kafka").withName("main-node-tls").get());
    return CertificateSubject.hostsOf(Pem.certificates(files.get("listener-out.pem")).get(0));
  }
}
