package dev.castellan.backup.restore;

/**
 * Offsets of a target's partition.
 *
 * @param to exclusive
 */
record TargetOffsetRange(long from, long to) {
  long size() {
    return to - from;
  }
}
