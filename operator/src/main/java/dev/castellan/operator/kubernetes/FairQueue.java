package dev.castellan.operator.kubernetes;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A queue in which a burst holds up little else. Namespaces take turns, and within one the newest
 * and the oldest item do, so that what comes after a burst passes it without starving it. For one
 * thread at a time.
 */
public final class FairQueue<T> {
  private final class Line {
    final TreeMap<Long, T> byArrival = new TreeMap<>();
    boolean newestNext = true;
  }

  private final Map<String, Line> lines = new LinkedHashMap<>();

  /** Adds an item, in place of any with this namespace and arrival. */
  public void add(String namespace, long arrival, T item) {
    lines.computeIfAbsent(namespace, any -> new Line()).byArrival.put(arrival, item);
  }

  public void remove(String namespace, long arrival) {
    Line line = lines.get(namespace);
    if (line != null && line.byArrival.remove(arrival) != null && line.byArrival.isEmpty()) {
      lines.remove(namespace);
    }
  }

  /** Takes the item whose turn it is. The queue must not be empty. */
  public T take() {
    Map.Entry<String, Line> first = lines.entrySet().iterator().next();
    Line line = first.getValue();
    T item =
        (line.newestNext ? line.byArrival.pollLastEntry() : line.byArrival.pollFirstEntry())
            .getValue();
    line.newestNext = !line.newestNext;
    lines.remove(first.getKey());
    if (!line.byArrival.isEmpty()) {
      lines.put(first.getKey(), line);
    }
    return item;
  }

  public boolean isEmpty() {
    return lines.isEmpty();
  }

  public int size() {
    return lines.values().stream().mapToInt(line -> line.byArrival.size()).sum();
  }
}
