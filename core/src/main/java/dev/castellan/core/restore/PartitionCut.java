package dev.castellan.core.restore;

/**
 * Which of a source partition's records are restored: all from {@code from} to {@code certain}, and
 * from there to {@code to} those whose timestamp is at most {@code untilMillis}. Ends are
 * exclusive.
 */
public record PartitionCut(long from, long certain, long to, long untilMillis) {
  /** For an offset from {@code from} to {@code to}. */
  public boolean includes(long offset, long timestamp) {
    return offset < certain || timestamp <= untilMillis;
  }
}
