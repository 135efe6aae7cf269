package dev.castellan.e2e.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Labels;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Nodes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** With {@code spec.rack}, a pod without a volume must spread, and one with a volume may stay. */
class SpreadTest {
  private static final String RACK = "rack: {topologyKey: " + Nodes.ZONE + "}\n";

  @AfterEach
  void uncordon() {
    Nodes.names().forEach(node -> Kubernetes.kubectl("uncordon", node));
  }

  @Test
  void theThirdControllerWaitsForACordonedZone() {
    Kubernetes.kubectl("cordon", Nodes.names().get(2));
    Kubernetes.namespace("spread", Map.of());
    try (TestCluster cluster = new TestCluster("spread", "main")) {
      cluster.apply(
          RACK
              + """
              pools:
                - {name: controllers, roles: [controller], replicas: 3, podTemplate: %1$s}
                - {name: brokers, roles: [broker], replicas: 1, podTemplate: %1$s}
              """
                  .formatted(TestCluster.QUICK_POD));
      Wait.until("the scheduler to decide on every controller")
          .until(
              () ->
                  controllers(cluster).filter(pod -> isScheduled(pod) || mustSpread(pod)).count()
                      == 3);
      assertThat(controllers(cluster).filter(SpreadTest::isScheduled).map(Nodes::zoneOf))
          .hasSize(2)
          .doesNotHaveDuplicates();

      uncordon();
      cluster.awaitReady();
      assertThat(controllers(cluster).map(Nodes::zoneOf)).hasSize(3).doesNotHaveDuplicates();
    }
  }

  @Test
  void aClusterWhoseVolumesShareAZoneTakesTheRuleInOneRoll() {
    Nodes.names().stream().skip(1).forEach(node -> Kubernetes.kubectl("cordon", node));
    try (TestCluster cluster = TestCluster.start("skewed", TestCluster.nodes(3))) {
      uncordon();
      cluster.apply(RACK + TestCluster.nodes(3));
      cluster.awaitReady();

      assertThat(cluster.pods())
          .hasSize(3)
          .allSatisfy(
              pod -> {
                assertThat(pod.getSpec().getNodeName()).isEqualTo(Nodes.names().get(0));
                assertThat(pod.getSpec().getTopologySpreadConstraints())
                    .anyMatch(rule -> rule.getWhenUnsatisfiable().equals("DoNotSchedule"));
              });
      assertThat(
              Kubernetes.get(StatefulSet.class, "skewed", "main-nodes")
                  .getMetadata()
                  .getGeneration())
          .isEqualTo(2);
      assertThat(Kubernetes.events("skewed", "main"))
          .noneMatch(event -> event.contains("fits on no node"));
    }
  }

  private static Stream<Pod> controllers(TestCluster cluster) {
    return cluster.pods().stream()
        .filter(pod -> pod.getMetadata().getLabels().containsKey(Labels.CONTROLLER));
  }

  private static boolean isScheduled(Pod pod) {
    return pod.getSpec().getNodeName() != null;
  }

  private static boolean mustSpread(Pod pod) {
    return pod.getStatus().getConditions().stream()
        .anyMatch(condition -> String.valueOf(condition.getMessage()).contains("topology spread"));
  }
}
