package dev.castellan.core.backup;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Adds up the objects that a topic's archive has gained since a checkpoint. */
public final class ArchiveGrowth {
  /** A checkpoint lists this many of a topic's gaps. The objects' headers have them all. */
  private static final int MAX_GAPS = 1_000;

  private static final class Sum {
    final List<Gap> gaps = new ArrayList<>();
    double records;
    double bytes;
  }

  private final ArchivedTopic topic;
  private final List<ArchivedPartition> partitions;
  private final Map<Integer, Sum> sums = new HashMap<>();
  private final Set<Integer> grown = new HashSet<>();

  public ArchiveGrowth(ArchivedTopic topic) {
    this.topic = topic;
    partitions = new ArrayList<>(topic.partitions());
  }

  /** Counts the part of an object's range that lies at or after {@code from}. */
  public void count(ObjectHeader header, ObjectHeader.Range range, long from) {
    Sum sum = sums.computeIfAbsent(range.partition(), partition -> new Sum());
    double share = Math.min(1, (double) (range.to() - from) / (range.to() - range.from()));
    sum.records += share * range.records();
    if (range.records() > 0) {
      sum.bytes += share * header.bodyBytes() * range.records() / header.records();
    }
    header.gaps().stream()
        .filter(gap -> gap.partition() == range.partition())
        .forEach(gap -> gap.within(from, range.to()).ifPresent(sum.gaps::add));
  }

  /** What was counted takes effect only for partitions that are archived without a break. */
  public void reach(int partition, long offset, String object) {
    while (partitions.size() <= partition) {
      partitions.add(ArchivedPartition.startingAt(0));
    }
    partitions.set(partition, partitions.get(partition).withArchived(offset, object));
    grown.add(partition);
  }

  public ArchivedTopic result() {
    List<Sum> counted = grown.stream().map(sums::get).filter(Objects::nonNull).toList();
    return topic.withContent(
        partitions,
        merged(topic.gaps(), counted.stream().flatMap(sum -> sum.gaps.stream()).toList()),
        topic.records() + Math.round(counted.stream().mapToDouble(sum -> sum.records).sum()),
        topic.bytes() + Math.round(counted.stream().mapToDouble(sum -> sum.bytes).sum()));
  }

  /** The latest last. Gaps that touch become one. */
  public static List<Gap> merged(List<Gap> known, List<Gap> more) {
    if (more.isEmpty()) {
      return known;
    }
    List<Gap> gaps = new ArrayList<>();
    Stream.concat(known.stream(), more.stream())
        .sorted(Comparator.comparingInt(Gap::partition).thenComparingLong(Gap::from))
        .forEachOrdered(
            gap -> {
              Gap last = gaps.isEmpty() ? null : gaps.get(gaps.size() - 1);
              if (last != null && last.partition() == gap.partition() && last.to() >= gap.from()) {
                gaps.set(
                    gaps.size() - 1,
                    new Gap(
                        gap.partition(),
                        last.from(),
                        Math.max(last.to(), gap.to()),
                        Collections.max(List.of(last.at(), gap.at()))));
              } else {
                gaps.add(gap);
              }
            });
    gaps.sort(Comparator.comparing(Gap::at));
    return List.copyOf(gaps.subList(Math.max(0, gaps.size() - MAX_GAPS), gaps.size()));
  }
}
