package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clusters that cannot work say why, and leave a working one alone. */
@Order(4)
class BrokenClustersTest {
  private static final String NAMESPACE = "broken";
  private static final String POOL =
      "pools: [{name: nodes, roles: [controller, broker], replicas: 1%s}]\n";
  private static Set<String> neighbours;

  @BeforeAll
  static void start() {
    Quickstart.ensure();
    neighbours = Quickstart.podLives();
    Kubernetes.namespace(NAMESPACE, Map.of());
  }

  @AfterAll
  static void theWorkingClusterIsUndisturbed() {
    CLUSTER.topic("beside-broken-ones", "partitions: 1");
    CLUSTER.awaitReady();
    assertThat(Quickstart.podLives()).isEqualTo(neighbours);
    new TestCluster(NAMESPACE, "any").close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a   | pools: [{name: p, roles: [broker], replicas: 3}]             | has no controller
      a   | pools: [{name: p, roles: [controller], replicas: 3}]         | has no broker
      a   | pools: [{name: p, roles: [controller, broker], replicas: 0}] | has no controller
      a   | version: 4.4.0                                               | exactly one of spec.pools and spec.external
      a.b | pools: [{name: p, roles: [controller, broker], replicas: 1}] | must start with a letter
      a-cluster-name-that-is-rather-long | pools: [{name: and-a-long-pool-name, roles: [controller, broker], replicas: 1}] | too long
      a   | pools: [{name: p, roles: [controller, broker], replicas: 99999999999}] | spec.pools[0].replicas
      a   | pools: [{name: p, roles: [controller, broker], replicas: 1, resources: {limits: {memory: 2GB}}}] | limits.memory
      """)
  void isRefusedAtApplyTime(String name, String spec, String cause) {
    assertThat(
            Kubernetes.tryApply(NAMESPACE, TestCluster.manifest("KafkaCluster", name, spec)).err())
        .contains("is invalid", cause);
  }

  @Test
  void aSettingThatTheOperatorOwnsStallsTheCluster() {
    TestCluster cluster = new TestCluster(NAMESPACE, "owned");
    cluster.apply(POOL.formatted("") + "config: {node.id: 7}");
    assertThat(
            Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "owned", "InvalidSpec").message())
        .contains("node.id");
    assertThat(Condition.find(cluster.resource().status().conditions(), Condition.STALLED))
        .isPresent();
    assertThat(cluster.pods()).isEmpty();
  }

  @Test
  void anUnschedulablePodShowsInStatus() {
    assertShows(
        "unschedulable",
        POOL.formatted(", podTemplate: {spec: {nodeSelector: {no-such: label}}}"),
        "unschedulable-nodes-0",
        "node affinity/selector");
  }

  @Test
  void anUnboundClaimShowsInStatus() {
    assertShows(
        "unbound",
        POOL.formatted(", storage: {size: 1Gi, className: no-such-class}"),
        "unbound-nodes-0",
        "no-such-class");
  }

  @Test
  void aMissingImageShowsInStatus() {
    assertShows(
        "imageless",
        POOL.formatted("") + "image: localhost/no-such-image:1",
        "imageless-nodes-0",
        "no-such-image");
  }

  private static void assertShows(String name, String spec, String... words) {
    new TestCluster(NAMESPACE, name).apply(spec);
    Condition ready =
        Kubernetes.awaitCondition(
            KafkaCluster.class,
            NAMESPACE,
            name,
            condition -> Stream.of(words).allMatch(condition.message()::contains));
    assertThat(ready.status()).isEqualTo(Condition.FALSE);
  }
}
