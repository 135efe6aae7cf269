package dev.castellan.core.placement;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where a cluster's replicas are. */
public record ReplicaLayout(List<PlacementBroker> brokers, List<PlacementPartition> partitions) {
  /** This layout with these bytes per second, and none for the other partitions. */
  public ReplicaLayout withTraffic(Map<TopicPartition, Long> traffic) {
    return new ReplicaLayout(
        brokers,
        partitions.stream().map(p -> p.withTraffic(traffic.getOrDefault(p.id(), 0L))).toList());
  }
}
