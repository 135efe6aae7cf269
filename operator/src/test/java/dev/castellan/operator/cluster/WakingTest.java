package dev.castellan.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.TopicCounts;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which changes of a cluster's status start a reconcile. */
class WakingTest {
  @ParameterizedTest
  @CsvSource({
    "0, 1, 0, true",
    "0, 0, 1, true",
    "3, 0, 0, true",
    "3, 2, 0, false",
    "0, 0, 0, false"
  })
  void theFirstReplicaToFallBehindAndTheLastToCatchUp(
      int behindBefore, int behind, int offline, boolean wakes) {
    assertThat(
            new ClusterReconciler.NotOnlyStatus()
                .accept(
                    cluster(new TopicCounts(8, 0, behind, offline)),
                    cluster(new TopicCounts(7, 0, behindBefore, 0))))
        .isEqualTo(wakes);
  }

  private static KafkaCluster cluster(TopicCounts counts) {
    KafkaCluster cluster = new KafkaCluster();
    cluster.setStatus(KafkaClusterStatus.EMPTY.withTopics(counts, null, null, null));
    return cluster;
  }
}
