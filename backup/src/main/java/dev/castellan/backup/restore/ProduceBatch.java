package dev.castellan.backup.restore;

import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Records for one partition.
 *
 * @param offsets those that they must get
 * @param checksum their {@link RecordChecksum}
 */
record ProduceBatch(
    TopicIdPartition partition, TargetOffsetRange offsets, long checksum, MemoryRecords records) {}
