package dev.castellan.e2e.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.e2e.harness.Nodes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import org.junit.jupiter.api.Test;

class SharedHostTest {
  @Test
  void threePodsOnOneNodeAreReadyButNotHighlyAvailable() {
    String node = Nodes.names().get(0);
    String pinned =
        TestCluster.nodes(3)
            .replace("{spec: {", "{spec: {nodeSelector: {kubernetes.io/hostname: " + node + "}, ");
    try (TestCluster cluster = TestCluster.start("shared-host", pinned)) {
      cluster.topic("orders", "{partitions: 1, replicationFactor: 3}");

      Wait.until("the shared Node to be named")
          .untilAsserted(
              () -> {
                Condition available =
                    Condition.find(cluster.resource().status().conditions(), "HighlyAvailable")
                        .orElseThrow();
                assertThat(available)
                    .returns(false, Condition::holds)
                    .returns("SharedHost", Condition::reason);
                assertThat(available.message())
                    .contains(
                        "Node " + node + " would stop the quorum",
                        "every replica of orders-0",
                        "podTemplate");
              });
    }
  }
}
