package dev.castellan.core.backup;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an object of records holds.
 *
 * @param name the last part of its key
 * @param ranges at most one for each partition
 * @param gaps each lies within a range
 */
public record ObjectHeader(
    String name,
    String topicId,
    String topic,
    List<Range> ranges,
    List<Gap> gaps,
    int bodyBytes,
    long bodyCrc32c) {

  public long records() {
    return ranges.stream().mapToLong(Range::records).sum();
  }

  /**
   * The object holds every committed record that Kafka had at these offsets.
   *
   * @param to exclusive
   * @param previous the object whose range ends at {@code from}; null for the first
   */
  public record Range(int partition, long from, long to, long records, @Nullable String previous) {}
}
