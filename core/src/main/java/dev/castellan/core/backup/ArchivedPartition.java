package dev.castellan.core.backup;

import org.jspecify.annotations.Nullable;

/**
 * A partition's offsets at a checkpoint.
 *
 * @param start from where the archive holds it. Retention raises this.
 * @param archived up to where, exclusive. Often less than {@code end}, and sometimes more.
 * @param lastObject the object that reaches {@code archived}
 * @param logStart Kafka's log start offset
 * @param end Kafka's high watermark
 */
public record ArchivedPartition(
    long start, long archived, @Nullable String lastObject, long logStart, long end) {

  public static ArchivedPartition startingAt(long start) {
    return new ArchivedPartition(start, start, null, start, start);
  }

  public ArchivedPartition withArchived(long offset, @Nullable String object) {
    return new ArchivedPartition(start, offset, object, logStart, end);
  }

  public ArchivedPartition withStart(long offset) {
    return new ArchivedPartition(offset, archived, lastObject, logStart, end);
  }

  public ArchivedPartition withLog(long newStart, long newEnd) {
    return new ArchivedPartition(start, archived, lastObject, newStart, newEnd);
  }

  /** How many offsets the archive lacks. */
  public long lag() {
    return Math.max(0, end - archived);
  }
}
