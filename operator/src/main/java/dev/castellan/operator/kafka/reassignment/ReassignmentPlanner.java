package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.Rebalance;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Plans each pass, and remembers the rebalance that is under way. After a restart of the operator
 * it plans that anew, from wherever the replicas are. Not thread-safe.
 */
final class ReassignmentPlanner {
  private final LeaderTrafficReader trafficReader;
  private @Nullable String name;
  private Rebalance rebalance = new Rebalance();

  /** Read once for a rebalance, since its own moves disturb the rates. */
  private @Nullable Map<TopicPartition, Long> traffic;

  ReassignmentPlanner(LeaderTrafficReader trafficReader) {
    this.trafficReader = trafficReader;
  }

  /**
   * @param wanted names the rebalance that is asked for, or null for none
   */
  void follow(@Nullable String wanted) {
    if (!Objects.equals(name, wanted)) {
      name = wanted;
      rebalance = new Rebalance();
      traffic = null;
    }
  }

  PlacementPlan plan(KafkaCluster cluster, ReplicaLayout layout, PlacementRequest request) {
    if (!request.rebalance()) {
      return PlacementPlanner.plan(layout, request);
    }
    if (traffic == null) {
      traffic = trafficReader.read(cluster, layout).orElse(null);
    }
    return rebalance.next(traffic == null ? layout : layout.withTraffic(traffic), request);
  }
}
