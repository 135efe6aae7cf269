package dev.castellan.backup.restore;

import dev.castellan.backup.archive.ArchivedRecord;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;

/** Puts records in Kafka's batch format, as one idempotent producer's. Not thread-safe. */
final class BatchEncoder {
  /** The source's codec is not known. Uncompressed, a topic could outgrow its disks. */
  private static final Compression COMPRESSION = Compression.lz4().build();

  private final long producerId;

  /** Kafka's builder takes a larger one where needed. */
  private final ByteBuffer scratch = ByteBuffer.allocate(1 << 20);

  BatchEncoder(long producerId) {
    this.producerId = producerId;
  }

  MemoryRecords encode(List<ArchivedRecord> records, int firstSequence) {
    MemoryRecordsBuilder builder =
        MemoryRecords.builder(
            scratch.clear(), COMPRESSION, 0, producerId, (short) 0, firstSequence, false);
    for (ArchivedRecord one : records) {
      builder.append(one.timestamp(), one.key(), one.value(), one.headers().toArray(Header[]::new));
    }
    ByteBuffer built = builder.build().buffer();
    return MemoryRecords.readableRecords(ByteBuffer.allocate(built.remaining()).put(built).flip());
  }
}
