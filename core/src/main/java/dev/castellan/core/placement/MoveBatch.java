package dev.castellan.core.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the moves to start now, so that few replicas are being copied at any time. */
public final class MoveBatch {
  /** The most partitions that one batch changes. */
  public static final int PARTITIONS = 500;

  /** The most replicas that one broker copies at a time. */
  public static final int COPIES_PER_BROKER = 10;

  /** A replica below this size costs next to nothing to copy, and counts as a tenth. */
  public static final long SMALL_BYTES = 1 << 20;

  private static final int TENTHS = 10;

  private MoveBatch() {}

  /** The first moves of a plan that fit beside those under way. */
  public static List<PartitionMove> next(ReplicaLayout layout, PlacementPlan plan) {
    Map<Integer, Integer> load = new HashMap<>();
    for (PlacementPartition partition : layout.partitions()) {
      partition
          .state()
          .adding()
          .forEach(broker -> load.merge(broker, weight(partition), Integer::sum));
    }
    List<PartitionMove> batch = new ArrayList<>();
    for (PartitionMove move : plan.moves()) {
      int weight = weight(move.partition());
      if (batch.size() < PARTITIONS
          && move.copies().stream()
              .allMatch(b -> load.getOrDefault(b, 0) + weight <= COPIES_PER_BROKER * TENTHS)) {
        move.copies().forEach(broker -> load.merge(broker, weight, Integer::sum));
        batch.add(move);
      }
    }
    return batch;
  }

  private static int weight(PlacementPartition partition) {
    return partition.bytes() < SMALL_BYTES ? 1 : TENTHS;
  }
}
