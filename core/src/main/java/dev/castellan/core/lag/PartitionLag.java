package dev.castellan.core.lag;

import dev.castellan.core.topic.TopicConfig;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one group is behind in one partition. Records are counted by their offsets.
 *
 * @param records as Kafka's tools count them, but 0 when none of those offsets holds a record
 * @param oldestUnread the timestamp of the next record that the group can read, if known
 * @param lost the unread records that Kafka has removed
 */
public record PartitionLag(
    String topic,
    int partition,
    long committed,
    long end,
    long records,
    @Nullable Instant oldestUnread,
    long lost,
    @Nullable Expiring expiring) {

  /**
   * Unread records that retention is about to remove.
   *
   * @param setting retention.ms or retention.bytes
   * @param limit that setting's value
   * @param from when retention.ms allows Kafka to remove the first, if known
   */
  public record Expiring(long records, String setting, long limit, @Nullable Instant from) {}

  public static PartitionLag caughtUp(String topic, int partition, long committed, long end) {
    return new PartitionLag(topic, partition, committed, end, 0, null, 0, null);
  }

  /**
   * An application that commits inside its transactions stays one offset, the marker's, behind.
   *
   * @param atCommitted what was seen at the committed offset, even if that has been removed since
   * @param next what is at the committed offset or, if that is later, at the start of the log
   * @param unseenIsMarker whether a single offset that could not be looked at counts as a marker,
   *     and so as neither lost nor expiring
   */
  public static PartitionLag of(
      String topic,
      int partition,
      long committed,
      PartitionLog log,
      @Nullable NextRecord atCommitted,
      @Nullable NextRecord next,
      boolean unseenIsMarker) {
    TopicRetention retention = log.retention();
    long removed = log.start() - (atCommitted == null ? committed : atCommitted.offset());
    boolean mayBeMarker =
        unseenIsMarker && removed == 1 && (atCommitted == null || !atCommitted.found());
    long lost =
        mayBeMarker || (retention != null && !retention.deletes()) ? 0 : Math.max(0, removed);
    long first = next == null ? Math.max(committed, log.start()) : next.offset();
    if (first >= log.end() && lost == 0) {
      return caughtUp(topic, partition, committed, log.end());
    }
    Instant oldest = next == null ? null : next.timestamp();
    boolean holdsRecords =
        !unseenIsMarker || (next != null && next.found()) || log.end() - first > 1;
    return new PartitionLag(
        topic,
        partition,
        committed,
        log.end(),
        log.end() - committed,
        oldest,
        lost,
        retention != null && holdsRecords ? expiring(log, retention, first, oldest) : null);
  }

  public boolean needsWarning() {
    return lost > 0 || expiring != null;
  }

  private static @Nullable Expiring expiring(
      PartitionLog log, TopicRetention retention, long first, @Nullable Instant oldest) {
    long records = Math.min(log.end(), Math.max(log.oldBelow(), log.excessBelow())) - first;
    if (records <= 0) {
      return null;
    }
    return log.oldBelow() >= log.excessBelow()
        ? new Expiring(
            records,
            TopicConfig.RETENTION_MS,
            retention.millis(),
            oldest == null ? null : oldest.plusMillis(retention.millis()))
        : new Expiring(records, TopicConfig.RETENTION_BYTES, retention.bytes(), null);
  }
}
