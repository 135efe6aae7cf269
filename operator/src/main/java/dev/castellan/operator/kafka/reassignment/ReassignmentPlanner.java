package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.OngoingRebalance;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.crds.cluster.KafkaCluster;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Plans each pass, and remembers the rebalance that is under way. After a restart of the operator
 * it plans that anew, from wherever the replicas are. Only {@link #recentTraffic} is for other
 * threads.
 */
final class ReassignmentPlanner {
  /** After this, a replica that moved has rates again, and a burst that ended has none. */
  private static final Duration RATES_SETTLE = Duration.ofSeconds(RateWindow.CURRENT.seconds() + 5);

  private record UsedTraffic(Map<TopicPartition, Long> rates, Instant lastMove) {}

  private final LeaderTrafficReader trafficReader;
  private final Clock clock;
  private volatile @Nullable UsedTraffic used;
  private @Nullable String name;
  private OngoingRebalance rebalance = new OngoingRebalance();

  /** Read once for a rebalance, since its own moves disturb the rates. */
  private @Nullable Map<TopicPartition, Long> traffic;

  ReassignmentPlanner(LeaderTrafficReader trafficReader, Clock clock) {
    this.trafficReader = trafficReader;
    this.clock = clock;
  }

  /**
   * @param wanted names the rebalance that is asked for, or null for none
   */
  void follow(@Nullable String wanted) {
    if (!Objects.equals(name, wanted)) {
      name = wanted;
      rebalance = new OngoingRebalance();
      traffic = null;
    }
  }

  PlacementPlan plan(KafkaCluster cluster, ReplicaLayout layout, PlacementRequest request) {
    if (!request.rebalance()) {
      return PlacementPlanner.plan(layout, request);
    }
    if (traffic == null) {
      traffic = trafficReader.read(cluster, layout, recentTraffic()).orElse(null);
    }
    if (traffic == null) {
      return rebalance.next(layout, request);
    }
    PlacementPlan plan = rebalance.next(layout.withTraffic(traffic), request);
    if (!plan.moves().isEmpty()
        || layout.partitions().stream().anyMatch(PlacementPartition::moving)) {
      used = new UsedTraffic(traffic, clock.instant());
    }
    return plan;
  }

  /** The rates that the last rebalance went by, for as long as its moves disturb fresh ones. */
  Map<TopicPartition, Long> recentTraffic() {
    return Optional.ofNullable(used)
        .filter(last -> clock.instant().isBefore(last.lastMove().plus(RATES_SETTLE)))
        .map(UsedTraffic::rates)
        .orElse(Map.of());
  }
}
