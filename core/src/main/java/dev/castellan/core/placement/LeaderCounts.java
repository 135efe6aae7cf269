package dev.castellan.core.placement;

import dev.castellan.core.placement.Draft.Entry;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Preferred leaders per broker, as a measure to even out by reordering, which copies nothing. */
final class LeaderCounts implements Leveller.Measure {
  private final Draft draft;
  private final Map<Integer, Integer> counts = new HashMap<>();

  LeaderCounts(Draft draft) {
    this.draft = draft;
    draft.entries().forEach(entry -> counts.merge(entry.replicas.get(0), 1, Integer::sum));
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
  public void hand(Entry entry, int from, int to) {
    Collections.swap(entry.replicas, 0, entry.replicas.indexOf(to));
    shift(from, to);
  }

  /**
   * For where reordering is not enough, as when a broker holds mostly partitions of one replica:
   * trades a leader of a fuller broker for a follower of an emptier one, so that replica counts
   * stay as they are.
   *
   * @return whether there was such a trade
   */
  boolean trade(List<Integer> brokers) {
    List<Integer> fullestFirst =
        brokers.stream().sorted(Comparator.comparingInt(b -> -count(b))).toList();
    for (int from : fullestFirst) {
      for (int i = fullestFirst.size() - 1; count(from) - count(fullestFirst.get(i)) >= 2; i--) {
        int to = fullestFirst.get(i);
        Optional<Entry> leader = cheapest(from, to, true);
        Optional<Entry> follower = cheapest(to, from, false);
        if (leader.isPresent() && follower.isPresent()) {
          draft.replace(leader.get(), from, to);
          draft.replace(follower.get(), to, from);
          shift(from, to);
          return true;
        }
      }
    }
    return false;
  }

  private Optional<Entry> cheapest(int from, int to, boolean leading) {
    return draft.entries().stream()
        .filter(e -> (e.replicas.get(0) == from) == leading && draft.canReplace(e, from, to))
        .min(
            Comparator.comparingInt((Entry e) -> e.copiesFor(to) - e.copiesFor(from))
                .thenComparingLong(e -> e.partition.bytes()));
  }

  private void shift(int from, int to) {
    counts.merge(from, -1, Integer::sum);
    counts.merge(to, 1, Integer::sum);
  }
}
