package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;

/** Moves bytes by moving replicas. */
record DiskMoves(LayoutBuilder builder, MoveRule rule) implements WeightBalancer.Moves {
  @Override
  public boolean allows(Entry entry, int from, int to) {
    return builder.canReplace(entry, from, to) && rule.allows(entry, from, to);
  }

  /** A topic's partitions grow together, so what also evens out a topic lasts longer. */
  @Override
  public int rank(Entry entry, int from, int to) {
    if (MoveRule.NO_MORE_COPIES.allows(entry, from, to)) {
      return 0;
    }
    return builder.topicCount(entry, from) - builder.topicCount(entry, to) >= 2 ? 1 : LAST_RANK;
  }

  @Override
  public void move(Entry entry, int from, int to) {
    builder.replace(entry, from, to);
  }
}
