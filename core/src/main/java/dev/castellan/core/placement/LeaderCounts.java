package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Preferred leaders per broker, as a measure to even out by reordering, which copies nothing. */
final class LeaderCounts implements ReplicaBalancer.Measure {
  private final LayoutBuilder builder;
  private final Map<Integer, Integer> counts = new HashMap<>();

  LeaderCounts(LayoutBuilder builder) {
    this.builder = builder;
    builder.entries().forEach(entry -> counts.merge(entry.replicas.get(0), 1, Integer::sum));
  }

  @Override
  public int count(int broker) {
    return counts.getOrDefault(broker, 0);
  }

  @Override
  public boolean allows(Entry entry, int from, int to) {
    return !entry.fixed && entry.replicas.get(0) == from && entry.replicas.contains(to);
  }

  @Override
  public long cost(Entry entry, int from, int to) {
    return entry.changed() ? 0 : 1;
  }

  @Override
  public void move(Entry entry, int from, int to) {
    Collections.swap(entry.replicas, 0, entry.replicas.indexOf(to));
    shift(from, to);
  }

  /**
   * For where reordering is not enough, as when a broker holds mostly partitions of one replica:
   * swaps a leader of a fuller broker for a follower of another, so that replica counts stay as
   * they are.
   *
   * @return whether there was such a swap
   */
  boolean swapLeader(List<Integer> brokers) {
    List<Integer> emptiestFirst =
        brokers.stream().sorted(Comparator.comparingInt(this::count)).toList();
    for (int i = brokers.size() - 1; i > 0; i--) {
      int from = emptiestFirst.get(i);
      for (int to : emptiestFirst) {
        if (to != from
            && count(from) - count(emptiestFirst.get(0)) >= 2
            && swapLeader(from, to, brokers)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The partner need not be the emptier broker, if it can pass a leader on by reordering. */
  private boolean swapLeader(int from, int to, List<Integer> brokers) {
    Optional<Entry> leader = cheapest(from, to, true);
    Optional<Entry> follower = cheapest(to, from, false);
    if (leader.isEmpty() || follower.isEmpty()) {
      return false;
    }
    long before = unevenness();
    Map<Entry, List<Integer>> saved = new HashMap<>();
    if (count(from) - count(to) < 2) {
      builder.entries().forEach(entry -> saved.put(entry, List.copyOf(entry.replicas)));
    }
    builder.replace(leader.get(), from, to);
    builder.replace(follower.get(), to, from);
    shift(from, to);
    if (unevenness() >= before) {
      ReplicaBalancer.balance(brokers, builder.entries(), this);
    }
    if (unevenness() < before) {
      return true;
    }
    saved.forEach(
        (entry, replicas) -> {
          shift(entry.replicas.get(0), replicas.get(0));
          builder.set(entry, replicas);
        });
    return false;
  }

  private long unevenness() {
    return counts.values().stream().mapToLong(count -> (long) count * count).sum();
  }

  private Optional<Entry> cheapest(int from, int to, boolean leading) {
    return builder.entries().stream()
        .filter(e -> (e.replicas.get(0) == from) == leading && builder.canReplace(e, from, to))
        .min(
            Comparator.comparingInt((Entry e) -> e.copiesFor(to) - e.copiesFor(from))
                .thenComparingLong(e -> e.partition.bytes()));
  }

  private void shift(int from, int to) {
    counts.merge(from, -1, Integer::sum);
    counts.merge(to, 1, Integer::sum);
  }
}
