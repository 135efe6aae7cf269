package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.function.IntUnaryOperator;

/** Replicas per broker, as a measure to even out. */
record ReplicaCounts(LayoutBuilder builder, IntUnaryOperator counts, MoveRule rule)
    implements ReplicaBalancer.Measure {
  @Override
  public int count(int broker) {
    return counts.applyAsInt(broker);
  }

  @Override
  public boolean allows(Entry entry, int from, int to) {
    return builder.canReplace(entry, from, to) && rule.allows(entry, from, to);
  }

  /**
   * Fewest copies first, then fewest bytes to within a factor of two, then what also evens out the
   * topic, then what spares a leader.
   */
  @Override
  public long cost(Entry entry, int from, int to) {
    long copies = entry.copiesFor(to) - entry.copiesFor(from);
    long size =
        Long.SIZE - Long.numberOfLeadingZeros(entry.partition.bytes() / MoveBatch.SMALL_BYTES);
    long skew = builder.topicCount(entry, to) - builder.topicCount(entry, from);
    return ((copies * (1 + size)) << 40) + (skew << 1) + (entry.isLedBy(from) ? 1 : 0);
  }

  @Override
  public void move(Entry entry, int from, int to) {
    builder.replace(entry, from, to);
  }
}
