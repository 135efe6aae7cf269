package dev.castellan.core.placement;

/**
 * A registered broker, as a place for replicas.
 *
 * @param rack empty when it has none
 * @param live whether it is unfenced and answers
 * @param cordoned whether it refuses new replicas
 * @param room the bytes that its disk can take; see {@link #room(long, long)}
 */
public record Broker(int id, String rack, boolean live, boolean cordoned, long room) {
  private static final long LARGEST_RESERVE = 50L << 30;

  /** The free bytes of a disk, less a reserve for the writes that go on during a move. */
  public static long room(long totalBytes, long usableBytes) {
    return usableBytes - Math.min(totalBytes / 10, LARGEST_RESERVE);
  }
}
