package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Preferred leaders per broker, as a measure to even out by reordering, which copies nothing. */
record LeaderCounts(LayoutBuilder builder, MoveRule rule) implements ReplicaBalancer.Measure {
  @Override
  public int count(int broker) {
    return builder.leaders(broker);
  }

  @Override
  public boolean allows(Entry entry, int from, int to) {
    return entry.isLedBy(from) && entry.canBeLedBy(to) && rule.allows(entry, from, to);
  }

  @Override
  public long cost(Entry entry, int from, int to) {
    return entry.changed() ? 0 : 1;
  }

  @Override
  public void move(Entry entry, int from, int to) {
    builder.lead(entry, to);
  }

  /**
   * For where reordering is not enough, as when a broker holds mostly partitions of one replica:
   * swaps a leader of a fuller broker for a follower of another, so that replica counts stay as
   * they are.
   *
   * @return whether there was such a swap
   */
  boolean swapLeader(List<Integer> brokers, MoveRule copies) {
    List<Integer> emptiestFirst =
        brokers.stream().sorted(Comparator.comparingInt(this::count)).toList();
    for (int i = brokers.size() - 1; i > 0; i--) {
      int from = emptiestFirst.get(i);
      for (int to : emptiestFirst) {
        if (to != from
            && count(from) - count(emptiestFirst.get(0)) >= 2
            && swapLeader(from, to, brokers, copies)) {
          return true;
        }
      }
    }
    return false;
  }

  /** The partner need not be the emptier broker, if it can pass a leader on by reordering. */
  private boolean swapLeader(int from, int to, List<Integer> brokers, MoveRule copies) {
    Optional<Entry> leader = cheapest(from, to, true, copies);
    if (leader.isEmpty()) {
      return false;
    }
    long before = unevenness(brokers);
    int checkpoint = builder.checkpoint();
    builder.replace(leader.get(), from, to);
    Optional<Entry> follower = cheapest(to, from, false, copies);
    if (follower.isPresent()) {
      builder.replace(follower.get(), to, from);
      if (unevenness(brokers) >= before) {
        ReplicaBalancer.balance(brokers, builder.entries(), this);
      }
      if (unevenness(brokers) < before) {
        return true;
      }
    }
    builder.rollBack(checkpoint);
    return false;
  }

  private long unevenness(List<Integer> brokers) {
    return brokers.stream().mapToLong(broker -> (long) count(broker) * count(broker)).sum();
  }

  private Optional<Entry> cheapest(int from, int to, boolean leading, MoveRule copies) {
    return builder.entries().stream()
        .filter(e -> e.isLedBy(from) == leading && builder.canReplace(e, from, to))
        .filter(e -> copies.allows(e, from, to))
        .min(
            Comparator.comparingInt((Entry e) -> e.copiesFor(to) - e.copiesFor(from))
                .thenComparingLong(e -> e.partition.bytes()));
  }
}
