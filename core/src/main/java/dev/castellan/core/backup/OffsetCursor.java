package dev.castellan.core.backup;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Takes each wanted offset once and in order, from objects that may overlap. */
public final class OffsetCursor {
  private final Map<Integer, OffsetRange> remaining = new TreeMap<>();

  public OffsetCursor(List<OffsetRange> wanted) {
    wanted.stream()
        .filter(range -> range.from() < range.to())
        .forEach(range -> remaining.put(range.partition(), range));
  }

  /** By partition, the offsets of this object that come next. The cursor moves past them. */
  public Map<Integer, OffsetRange> take(ObjectHeader header) {
    Map<Integer, OffsetRange> taken = new HashMap<>();
    for (ObjectHeader.Range range : header.ranges()) {
      int partition = range.partition();
      OffsetRange wanted = remaining.get(partition);
      if (wanted != null && range.from() <= wanted.from() && wanted.from() < range.to()) {
        long to = Math.min(range.to(), wanted.to());
        taken.put(partition, new OffsetRange(partition, wanted.from(), to));
        if (to == wanted.to()) {
          remaining.remove(partition);
        } else {
          remaining.put(partition, new OffsetRange(partition, to, wanted.to()));
        }
      }
    }
    return taken;
  }

  /** Whether the range begins after the next wanted offset, and so has to wait for another. */
  public boolean comesLater(ObjectHeader.Range range) {
    OffsetRange wanted = remaining.get(range.partition());
    return wanted != null && wanted.from() < range.from();
  }

  /** What has not been taken yet, in order of partition. */
  public Collection<OffsetRange> remaining() {
    return Collections.unmodifiableCollection(remaining.values());
  }
}
