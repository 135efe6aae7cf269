package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.DataObject;
import dev.castellan.backup.archive.DataObjectWriter;
import dev.castellan.backup.worker.copy.ValueDeserializer.Value;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.ObjectHeader;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** One topic's positions, and the records that have been read but are not in an object yet. */
final class TopicBuffer {
  /**
   * An object, ready for the store.
   *
   * @param positions where its ranges end
   * @param confirmed whether the topic was seen to have its id after the last record was read
   */
  record Finished(DataObject object, Map<Integer, CopyPosition> positions, boolean confirmed) {}

  private final String id;
  private final String name;
  private final DataObjectWriter.Compressor compressor;
  private final Map<Integer, CopyPosition> positions = new HashMap<>();
  private @Nullable DataObjectWriter writer;
  private long openedAt;
  private long lastReadAt;
  private long listedAt = System.nanoTime();

  TopicBuffer(String id, String name, DataObjectWriter.Compressor compressor) {
    this.id = id;
    this.name = name;
    this.compressor = compressor;
  }

  String name() {
    return name;
  }

  String id() {
    return id;
  }

  /** By partition. One may be removed only while the buffer is empty. */
  Map<Integer, CopyPosition> positions() {
    return positions;
  }

  void listed(long nanoTime) {
    listedAt = nanoTime;
  }

  /** Zero while it is empty. */
  int memory() {
    return writer == null ? 0 : writer.memory();
  }

  long lastReadAt() {
    return lastReadAt;
  }

  long openedAt() {
    return openedAt;
  }

  /**
   * @param next the consumer's position, which is past transaction markers and aborted records too.
   *     Records from there on are left out.
   */
  void append(int partition, List<ConsumerRecord<byte[], Value>> records, OffsetAndMetadata next) {
    if (next.offset() <= position(partition).offset()) {
      return;
    }
    DataObjectWriter open = advance(partition, next.offset(), next.leaderEpoch());
    for (ConsumerRecord<byte[], Value> record : records) {
      if (record.offset() < next.offset()) {
        Value value = record.value();
        open.add(
            partition,
            record.offset(),
            record.timestamp(),
            record.key(),
            value == null ? null : value.bytes(),
            record.headers().toArray());
      }
    }
  }

  /** Records a gap if Kafka has removed records beyond the position. */
  void skipTo(int partition, long logStart) {
    long from = position(partition).offset();
    if (from < logStart) {
      advance(partition, logStart, Optional.empty())
          .add(new Gap(partition, from, logStart, Instant.now().truncatedTo(ChronoUnit.MILLIS)));
    }
  }

  CopyPosition position(int partition) {
    return Objects.requireNonNull(positions.get(partition));
  }

  /** Only for a buffer that is not empty. */
  Finished finish() {
    DataObject object = Objects.requireNonNull(writer).finish(Instant.now());
    writer = null;
    Map<Integer, CopyPosition> reached = new HashMap<>();
    for (ObjectHeader.Range range : object.header().ranges()) {
      reached.put(
          range.partition(),
          new CopyPosition(
              range.to(), position(range.partition()).leaderEpoch(), object.header().name()));
    }
    positions.putAll(reached);
    return new Finished(object, reached, listedAt - lastReadAt > 0);
  }

  private DataObjectWriter advance(int partition, long to, Optional<Integer> leaderEpoch) {
    lastReadAt = System.nanoTime();
    if (writer == null) {
      writer = new DataObjectWriter(id, name, compressor);
      openedAt = lastReadAt;
    }
    CopyPosition from = position(partition);
    writer.cover(partition, from.offset(), to, from.object());
    positions.put(partition, new CopyPosition(to, leaderEpoch, from.object()));
    return writer;
  }
}
