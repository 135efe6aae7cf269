package dev.castellan.backup.restore;

import dev.castellan.backup.archive.ArchivedRecord;
import dev.castellan.core.restore.OffsetTranslator;
import dev.castellan.core.restore.RestoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Makes the batches of one partition. The n-th record has the sequence number n, and gets the n-th
 * offset from the log's start. Records that an earlier process wrote are compared, not sent.
 */
final class PartitionWriter {
  /** Half of the least {@code segment.bytes}, which also limits a batch. */
  private static final int BATCH_BYTES = 512 << 10;

  /** Room for what Kafka adds to a record, and for its objects on the heap. */
  private static final int RECORD_OVERHEAD = 64;

  private final TopicIdPartition partition;
  private final BatchEncoder encoder;
  private final TargetOffsetRange existing;
  private final long existingChecksum;
  private final OffsetTranslator translator;
  private final Consumer<ProduceBatch> sender;
  private final RecordChecksum skipped = new RecordChecksum();
  private List<ArchivedRecord> pending = new ArrayList<>();
  private int pendingBytes;
  private long next;
  private TargetOffsetRange lastBatch;
  private long lastChecksum;

  /**
   * @param existing what the partition holds
   */
  PartitionWriter(
      TopicIdPartition partition,
      BatchEncoder encoder,
      TargetOffsetRange existing,
      long existingChecksum,
      OffsetTranslator translator,
      Consumer<ProduceBatch> sender) {
    this.partition = partition;
    this.encoder = encoder;
    this.existing = existing;
    this.existingChecksum = existingChecksum;
    this.translator = translator;
    this.sender = sender;
    next = existing.from();
    lastBatch = new TargetOffsetRange(next, next);
  }

  static int size(ArchivedRecord record) {
    int size = RECORD_OVERHEAD;
    size += record.key() == null ? 0 : record.key().remaining();
    size += record.value() == null ? 0 : record.value().remaining();
    for (Header header : record.headers()) {
      size += 10 + 3 * header.key().length() + (header.value() == null ? 0 : header.value().length);
    }
    return size;
  }

  static RestoreException otherRecords(TopicPartition partition) {
    return RestoreException.stalled(
        "Partition %d of %s holds records that this restore did not write. Stop their producer, and create a KafkaRestore that gives another name in spec.topics[].as.",
        partition.partition(), partition.topic());
  }

  void add(ArchivedRecord record, int size) {
    translator.restored(record.offset(), next);
    if (next < existing.to()) {
      skipped.add(record.timestamp(), record.key(), record.value(), record.headers());
      if (next + 1 == existing.to() && skipped.value() != existingChecksum) {
        throw otherRecords(partition.topicPartition());
      }
    } else {
      if (pendingBytes + size > BATCH_BYTES) {
        flush();
      }
      pending.add(record);
      pendingBytes += size;
    }
    next++;
  }

  void flush() {
    if (pending.isEmpty()) {
      return;
    }
    lastBatch = new TargetOffsetRange(next - pending.size(), next);
    int sequence = (int) ((lastBatch.from() - existing.from()) & Integer.MAX_VALUE);
    MemoryRecords records = encoder.encode(pending, sequence);
    RecordChecksum checksum = new RecordChecksum();
    for (ArchivedRecord one : pending) {
      checksum.add(one.timestamp(), one.key(), one.value(), one.headers());
    }
    lastChecksum = checksum.value();
    pending = new ArrayList<>();
    pendingBytes = 0;
    sender.accept(new ProduceBatch(partition, lastBatch, lastChecksum, records));
  }

  /** To be called after the last record. */
  RestoredTopic.Partition finish() {
    flush();
    if (next < existing.to()) {
      throw otherRecords(partition.topicPartition());
    }
    return new RestoredTopic.Partition(
        partition.topicPartition(),
        new TargetOffsetRange(existing.from(), next),
        lastBatch,
        lastChecksum,
        translator);
  }
}
