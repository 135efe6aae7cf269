package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;

/**
 * Moves traffic by changing preferred leaders.
 *
 * @param mayCopy whether a leader may go to a broker that has no replica yet
 */
record TrafficMoves(LayoutBuilder builder, BrokerLoads disks, boolean mayCopy)
    implements WeightBalancer.Moves {
  @Override
  public boolean allows(Entry entry, int from, int to) {
    return entry.isLedBy(from)
        && (entry.canBeLedBy(to) || (mayCopy && builder.canReplace(entry, from, to)));
  }

  /** Of copies, first those that leave the disks as even as they are. */
  @Override
  public int rank(Entry entry, int from, int to) {
    if (entry.replicas.contains(to)) {
      return 0;
    }
    return disks.tolerates(entry, from, to, BrokerLoads.Tolerance.LOOSE) ? 1 : LAST_RANK;
  }

  @Override
  public void move(Entry entry, int from, int to) {
    if (entry.replicas.contains(to)) {
      builder.lead(entry, to);
    } else {
      builder.replace(entry, from, to);
    }
  }
}
