package dev.castellan.core.placement;

import java.util.List;

/** Where a cluster's replicas are. */
public record Layout(List<Broker> brokers, List<Partition> partitions) {}
