package dev.castellan.core.lag;

import dev.castellan.core.approval.RiskySetting;
import dev.castellan.core.topic.TopicConfig;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a topic's records are removed, read or not.
 *
 * @param deletes false when the topic is only compacted, and so keeps each key's last record
 * @param millis negative for no limit
 * @param bytes for each partition; negative for no limit
 * @param tiered whether the brokers' disks hold only the newer records
 */
public record TopicRetention(boolean deletes, long millis, long bytes, boolean tiered) {
  /** A record counts as expiring once it has used this share of either limit. */
  private static final double WARNING_SHARE = 0.8;

  public static TopicRetention of(TopicConfig config) {
    String policy = config.effective(TopicConfig.CLEANUP_POLICY);
    boolean deletes = policy == null || policy.contains("delete");
    return new TopicRetention(
        deletes,
        deletes ? limit(config.effective(TopicConfig.RETENTION_MS)) : -1,
        deletes ? limit(config.effective(TopicConfig.RETENTION_BYTES)) : -1,
        Boolean.parseBoolean(config.effective(RiskySetting.REMOTE_STORAGE.key())));
  }

  private static long limit(@Nullable String value) {
    return value == null ? -1 : Long.parseLong(value.strip());
  }

  /** Records with an earlier timestamp are expiring. Null when none can be that old. */
  public @Nullable Instant expiringBefore(Instant now) {
    long cutoff = now.toEpochMilli() - (long) (millis * WARNING_SHARE);
    return millis < 0 || cutoff <= 0 ? null : Instant.ofEpochMilli(cutoff);
  }

  /**
   * Records with a lower offset are expiring by size, if all are of the average size.
   *
   * @param offsets how many the partition has on the brokers' disks
   * @param size the bytes of those
   */
  public long expiringBelow(long end, long offsets, long size) {
    if (bytes < 0 || offsets <= 0 || size <= 0) {
      return 0;
    }
    return Math.max(0, end - (long) Math.ceil(bytes * WARNING_SHARE * offsets / size));
  }
}
