package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.function.IntUnaryOperator;

/**
 * Replicas per broker, as a measure to even out.
 *
 * @param mayCopyMore false to choose again only among the copies that are planned anyway
 */
record ReplicaCounts(LayoutBuilder builder, IntUnaryOperator counts, boolean mayCopyMore)
    implements ReplicaBalancer.Measure {
  @Override
  public int count(int broker) {
    return counts.applyAsInt(broker);
  }

  @Override
  public boolean allows(Entry entry, int from, int to) {
    return builder.canReplace(entry, from, to)
        && (mayCopyMore || entry.copiesFor(to) <= entry.copiesFor(from));
  }

  /** Fewest copies first, then what also evens out the topic, then what spares a leader. */
  @Override
  public long cost(Entry entry, int from, int to) {
    long copies = entry.copiesFor(to) - entry.copiesFor(from);
    long skew = builder.topicCount(entry, to) - builder.topicCount(entry, from);
    return (copies << 40) + (skew << 1) + (entry.replicas.get(0) == from ? 1 : 0);
  }

  @Override
  public void move(Entry entry, int from, int to) {
    builder.replace(entry, from, to);
  }
}
