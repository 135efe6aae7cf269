package dev.castellan.core.approval;

/**
 * What the offsets of some topics say. Compaction and transactions leave gaps, so the figures can
 * be too high.
 *
 * @param known false when a partition did not answer
 * @param expired those of the held records that are older than a proposed retention
 * @param written the sum of the end offsets
 */
public record RecordCount(boolean known, long held, long expired, long written) {
  public static final RecordCount UNKNOWN = new RecordCount(false, 0, 0, 0);

  public boolean mayHoldRecords() {
    return !known || held > 0;
  }

  public RecordCount plus(RecordCount other) {
    return new RecordCount(
        known && other.known, held + other.held, expired + other.expired, written + other.written);
  }
}
