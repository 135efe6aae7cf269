package dev.castellan.core.backup;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The offsets of a topic for which no object has been found yet. */
public final class MissingOffsets {
  /** By partition, the end of each range by its start. */
  private final Map<Integer, TreeMap<Long, Long>> missing = new TreeMap<>();

  public MissingOffsets(List<OffsetRange> wanted) {
    wanted.forEach(range -> add(range.partition(), range.from(), range.to()));
  }

  public boolean isEmpty() {
    return missing.isEmpty();
  }

  public boolean overlaps(int partition, long from, long to) {
    TreeMap<Long, Long> ranges = missing.get(partition);
    Map.Entry<Long, Long> last = ranges == null ? null : ranges.lowerEntry(to);
    return from < to && last != null && last.getValue() > from;
  }

  public void add(int partition, long from, long to) {
    remove(partition, from, to);
    put(partition, from, to);
  }

  public void remove(int partition, long from, long to) {
    while (overlaps(partition, from, to)) {
      TreeMap<Long, Long> ranges = Objects.requireNonNull(missing.get(partition));
      Map.Entry<Long, Long> last = ranges.lowerEntry(to);
      ranges.remove(last.getKey());
      put(partition, last.getKey(), from);
      put(partition, to, last.getValue());
      if (ranges.isEmpty()) {
        missing.remove(partition);
      }
    }
  }

  /** The first missing range of each partition. */
  public List<OffsetRange> first() {
    List<OffsetRange> first = new ArrayList<>();
    missing.forEach(
        (partition, ranges) ->
            first.add(
                new OffsetRange(partition, ranges.firstKey(), ranges.firstEntry().getValue())));
    return first;
  }

  private void put(int partition, long from, long to) {
    if (from < to) {
      missing.computeIfAbsent(partition, key -> new TreeMap<>()).put(from, to);
    }
  }
}
