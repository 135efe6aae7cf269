package dev.castellan.core.lag;

import org.jspecify.annotations.Nullable;

/**
 * What a partition holds, and how much of it is close to the limits of its retention.
 *
 * @param end the high watermark
 * @param retention null when it is not known
 * @param oldBelow the records below this offset are expiring by time
 * @param excessBelow the records below this offset are expiring by size
 */
public record PartitionLog(
    long start, long end, @Nullable TopicRetention retention, long oldBelow, long excessBelow) {}
