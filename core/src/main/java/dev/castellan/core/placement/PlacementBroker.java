package dev.castellan.core.placement;

import dev.castellan.core.model.Broker;

/**
 * A registered broker, as a place for replicas.
 *
 * @param state not alive either if it does not describe its disks
 * @param cordoned whether it refuses new replicas
 * @param room the bytes that its disk can take; see {@link #room(long, long)}
 * @param capacity the size of its disk; 0 when unknown
 */
public record PlacementBroker(Broker state, boolean cordoned, long room, long capacity) {
  private static final long LARGEST_RESERVE = 50L << 30;

  public int id() {
    return state.id();
  }

  /** The free bytes of a disk, less a reserve for the writes that go on during a move. */
  public static long room(long totalBytes, long usableBytes) {
    return usableBytes - Math.min(totalBytes / 10, LARGEST_RESERVE);
  }
}
