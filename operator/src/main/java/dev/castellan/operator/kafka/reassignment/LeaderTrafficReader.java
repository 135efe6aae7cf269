package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.model.Broker;
import dev.castellan.core.placement.LeaderTraffic;
import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.guard.GuardClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** Reads the traffic that a rebalance evens out. */
public record LeaderTrafficReader(GuardClient guards) {
  /**
   * The bytes per second that clients write to and read from each partition. Empty if a leader
   * gives no rates, since it would pass for idle and get the others' traffic.
   *
   * @param recent see {@link ReassignmentService#recentTraffic}
   */
  public Optional<Map<TopicPartition, Long>> read(
      KafkaCluster cluster, ReplicaLayout layout, Map<TopicPartition, Long> recent) {
    List<Broker> brokers = layout.brokers().stream().map(PlacementBroker::state).toList();
    ClusterTraffic sustained = guards.traffic(cluster, brokers, RateWindow.SUSTAINED);
    if (missesALeader(sustained, layout)) {
      return Optional.empty();
    }
    ClusterTraffic current = guards.traffic(cluster, brokers, RateWindow.CURRENT);
    return missesALeader(current, layout)
        ? Optional.empty()
        : Optional.of(LeaderTraffic.afterMoves(recent, LeaderTraffic.of(sustained, current)));
  }

  private static boolean missesALeader(ClusterTraffic traffic, ReplicaLayout layout) {
    return layout.partitions().stream()
        .anyMatch(partition -> traffic.unanswered().stream().anyMatch(partition.state()::isLedBy));
  }
}
