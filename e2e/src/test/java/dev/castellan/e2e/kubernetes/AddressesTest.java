package dev.castellan.e2e.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Nodes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.NodeAddress;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nodes and pods that have more than one address. */
class AddressesTest {
  private static final String NAMESPACE = "addresses";
  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    Pods.state();
    cluster = TestCluster.start(NAMESPACE, TestCluster.nodes(1));
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aTlsClientReachesANodePortThroughTheExternalIp() {
    cluster.topic("outside", "partitions: 1");
    cluster.write("outside", "record");
    cluster.apply(
        TestCluster.nodes(1)
            + """
            listeners:
              - {name: plain, port: 9092}
              - {name: out, port: 9094, type: nodeport, tls: true, authentication: none, nodeAddressType: ExternalIP}
            """);
    var listener = cluster.awaitReady().status().listeners().get(1);
    String external =
        Nodes.get(cluster.pods().get(0).getSpec().getNodeName()).getStatus().getAddresses().stream()
            .filter(address -> address.getType().equals("ExternalIP"))
            .map(NodeAddress::getAddress)
            .findFirst()
            .orElseThrow();
    String ca =
        Kubernetes.get(Secret.class, NAMESPACE, listener.caSecret()).getData().get("ca.crt");
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            listener.bootstrapServers(),
            "security.protocol",
            "SSL",
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.certificates",
            new String(Base64.getDecoder().decode(ca), StandardCharsets.UTF_8));

    assertThat(listener.bootstrapServers()).startsWith(external + ":");
    try (Admin admin = Admin.create(settings)) {
      assertThat(Wait.result(admin.describeCluster().nodes()))
          .extracting(Node::host)
          .containsExactly(external);
    }
    assertThat(cluster.read("outside", settings)).containsExactly("record");
  }

  /** The loopback network has only IPv4, so that is the second family here. */
  @Test
  void aClientIsNamedByItsDualStackPodsSecondAddress() {
    Kubernetes.apply(
        NAMESPACE,
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: dual-stack}
        spec:
          nodeSelector: {runtime: none}
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: main
              image: none
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        """);
    String status =
        """
        {"status": {"phase": "Running", "podIP": "fd00::5", "podIPs": [{"ip": "fd00::5"}, {"ip": "%s"}]}}
        """
            .formatted(System.getenv().getOrDefault("LOOPBACK_ADDRESS", "127.0.0.1"));
    Kubernetes.kubectl(
        "patch",
        "pod/dual-stack",
        "-n",
        NAMESPACE,
        "--subresource=status",
        "--type=merge",
        "-p",
        status);
    cluster.topic("busy", "partitions: 1");
    cluster.write("busy", "record");

    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "busy");

    Kubernetes.awaitCondition(
        KafkaTopic.class,
        NAMESPACE,
        "busy",
        ready -> ready.message().contains("(pod addresses/dual-stack)"));
  }
}
