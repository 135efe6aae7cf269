package dev.castellan.operator.topic.plan;

import java.time.Duration;

/**
 * How many partitions make a batch: as many as the brokers have lately opened in {@link #PACE}.
 *
 * <p>It goes by several batches, since one alone misleads. A broker serves a batch early in its
 * work on it, and the rest of that work delays the next one.
 */
final class CreationBatchSize {
  private static final int SMALLEST = 48;
  private static final int LARGEST = 2_000;

  /** About the longest that a lone topic should wait behind a batch. */
  private static final Duration PACE = Duration.ofMillis(800);

  /** What is left of a batch's weight after each later one. */
  private static final double MEMORY = 0.8;

  private double opened = SMALLEST;
  private double millis = PACE.toMillis();
  private int size = SMALLEST;

  int partitions() {
    return size;
  }

  /** Takes note of what the brokers did while they had a full batch. */
  void opened(int partitions, Duration took) {
    opened = opened * MEMORY + partitions;
    millis = millis * MEMORY + Math.max(1, took.toMillis());
    // One topic of many partitions is quicker than as many topics, so it must not set the size.
    int most = Math.min(LARGEST, size * 3 / 2);
    size = (int) Math.max(SMALLEST, Math.min(most, opened * PACE.toMillis() / millis));
  }
}
