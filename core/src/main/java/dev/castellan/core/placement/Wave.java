package dev.castellan.core.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the moves to start now, so that few replicas are being copied at any time. */
public final class Wave {
  /** The most partitions that one wave changes. */
  public static final int PARTITIONS = 500;

  /** The most replicas that one broker copies at a time. */
  public static final int COPIES_PER_BROKER = 10;

  /** A replica below this size costs next to nothing to copy, and counts as a tenth. */
  public static final long SMALL_BYTES = 1 << 20;

  private static final int TENTHS = 10;

  private Wave() {}

  /** The first moves of a plan that fit beside those under way. */
  public static List<Move> next(Layout layout, Plan plan) {
    Map<Integer, Integer> load = new HashMap<>();
    for (Partition partition : layout.partitions()) {
      partition.adding().forEach(broker -> load.merge(broker, weight(partition), Integer::sum));
    }
    List<Move> wave = new ArrayList<>();
    for (Move move : plan.moves()) {
      int weight = weight(move.partition());
      if (wave.size() < PARTITIONS
          && move.copies().stream()
              .allMatch(b -> load.getOrDefault(b, 0) + weight <= COPIES_PER_BROKER * TENTHS)) {
        move.copies().forEach(broker -> load.merge(broker, weight, Integer::sum));
        wave.add(move);
      }
    }
    return wave;
  }

  private static int weight(Partition partition) {
    return partition.bytes() < SMALL_BYTES ? 1 : TENTHS;
  }
}
