package dev.castellan.core.placement;

import java.util.List;

/** Where a cluster's replicas are. */
public record ReplicaLayout(List<PlacementBroker> brokers, List<PlacementPartition> partitions) {}
