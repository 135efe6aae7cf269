package dev.castellan.core.placement;

import java.util.List;

/** New replicas for a partition, the preferred leader first. */
public record PartitionMove(PlacementPartition partition, List<Integer> target) {
  /** The brokers that must copy the partition. */
  public List<Integer> copies() {
    return target.stream().filter(b -> !partition.replicas().contains(b)).toList();
  }

  /** Whether this turns back a move that is under way. */
  public boolean cancels() {
    return partition.moving();
  }
}
