package dev.castellan.core.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.castellan.core.report.TopReport.PartitionLoad;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that have at least twice the mean of their topic's others. Bytes out are not
 * judged, since their split is an estimate.
 *
 * @param percent their share of the topic, together
 * @param evenPercent the share that they would have if all were equal
 */
public record PartitionSkew(Measure of, List<Integer> partitions, long percent, long evenPercent) {
  private static final int FACTOR = 2;

  /** A producer fills one partition's batch at a time, so a few batches' difference is chance. */
  private static final long LEAST_EXCESS_BYTES = 128 << 10;

  /** What is uneven. */
  public enum Measure {
    @JsonProperty("in")
    IN,
    @JsonProperty("size")
    SIZE
  }

  /**
   * @param seconds the time over which the rates are averaged
   */
  static List<PartitionSkew> among(List<PartitionLoad> partitions, long seconds) {
    return Stream.of(
            find(
                Measure.IN,
                partitions,
                PartitionLoad::bytesInPerSecond,
                LEAST_EXCESS_BYTES / seconds),
            find(Measure.SIZE, partitions, PartitionLoad::bytes, LEAST_EXCESS_BYTES))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<PartitionSkew> find(
      Measure measure,
      List<PartitionLoad> partitions,
      Function<PartitionLoad, @Nullable Long> figure,
      long leastExcess) {
    Map<Integer, Long> known = new TreeMap<>();
    partitions.forEach(one -> known.compute(one.partition(), (id, none) -> figure.apply(one)));
    int count = known.size();
    if (count < 2) {
      return Optional.empty();
    }
    long total = sum(known);
    known
        .values()
        .removeIf(
            value -> {
              double meanOfOthers = (double) (total - value) / (count - 1);
              return value < FACTOR * meanOfOthers || value - meanOfOthers < leastExcess;
            });
    return known.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new PartitionSkew(
                measure,
                List.copyOf(known.keySet()),
                Math.round(100.0 * sum(known) / total),
                Math.round(100.0 * known.size() / count)));
  }

  private static long sum(Map<Integer, Long> figures) {
    return figures.values().stream().mapToLong(Long::longValue).sum();
  }
}
