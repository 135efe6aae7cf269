package dev.castellan.core.lag;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer meets from some offset on, once it has skipped transaction markers, aborted
 * records and the gaps that compaction leaves.
 *
 * @param offset there is nothing to read before it
 * @param found whether a record was seen there, or else the search ended there
 * @param timestamp that of what is there, if known
 */
public record NextRecord(long offset, boolean found, @Nullable Instant timestamp) {
  public static NextRecord at(long offset, long timestamp) {
    return new NextRecord(offset, true, timestamp < 0 ? null : Instant.ofEpochMilli(timestamp));
  }

  public static NextRecord noneBefore(long offset) {
    return new NextRecord(offset, false, null);
  }
}
