package dev.castellan.broker.guard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.metadata.NoOpRecord;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.metadata.MetadataRecordSerde;
import org.apache.kafka.server.common.ApiMessageAndVersion;
import org.jspecify.annotations.Nullable;

/**
 * Counts the changes in this node's metadata log, so that the operator need not read a cluster in
 * which there are none. The log's offset will not do, since an idle controller writes an empty
 * record twice a second. It reads only the headers of batches, and anything unexpected counts as a
 * change.
 */
final class MetadataChangeCounter {
  /** A batch of one empty record. Any other is longer. */
  private static final int IDLE_BATCH_BYTES = idleBatchBytes();

  private final Path directory;
  private @Nullable Path segment;
  private int position;
  private long changes;

  MetadataChangeCounter(Path logDirectory) {
    directory = logDirectory.resolve("__cluster_metadata-0");
  }

  /** Grows by one for each record that changes something, and stands still while there is none. */
  synchronized long changes() {
    try (Stream<Path> files = Files.list(directory)) {
      Path newest =
          files
              .filter(file -> file.toString().endsWith(".log"))
              .max(Comparator.naturalOrder())
              .orElseThrow(IOException::new);
      if (!newest.equals(segment)) {
        segment = newest;
        position = 0;
        changes++;
      }
      follow(newest);
    } catch (IOException | KafkaException unreadable) {
      segment = null;
      changes++;
    }
    return changes;
  }

  private void follow(Path file) throws IOException {
    FileRecords log = FileRecords.open(file.toFile(), false);
    try {
      for (RecordBatch batch : log.batchesFrom(position)) {
        if (batch.sizeInBytes() != IDLE_BATCH_BYTES) {
          changes += Math.max(1, Objects.requireNonNullElse(batch.countOrNull(), 1));
        }
        position += batch.sizeInBytes();
      }
      if (position != log.sizeInBytes()) {
        throw new IOException("The log was truncated, or a batch is half written");
      }
    } finally {
      // FileRecords.close() would flush and trim the file, which Kafka is still writing.
      log.channel().close();
    }
  }

  private static int idleBatchBytes() {
    var noOp = new ApiMessageAndVersion(new NoOpRecord(), (short) 0);
    int size = MetadataRecordSerde.INSTANCE.recordSize(noOp, new ObjectSerializationCache());
    return MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[size]))
        .sizeInBytes();
  }
}
