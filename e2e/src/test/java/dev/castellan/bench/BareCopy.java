package dev.castellan.bench;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.castellan.backup.archive.DataObjectWriter;
import dev.castellan.backup.pod.PodFiles;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.store.ParallelRequests;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The floors of the row "backup", each run as a process of its own. They move keys and values, with
 * the product's S3 client, compression and sizes, and keep no offsets, headers or checkpoints.
 */
public final class BareCopy {
  private static final int IN_FLIGHT = 3;
  private static final String PREFIX = "bare/";

  private final ObjectStore store;
  private final Map<String, Object> kafka;
  private final String topic;

  private BareCopy(PodFiles files, String topic) {
    store = files.store();
    kafka = new HashMap<>(files.kafka());
    this.topic = topic;
  }

  /** The arguments are upload or download, the settings' directory, the topic and its records. */
  public static void main(String[] arguments) {
    BareCopy copy = new BareCopy(new PodFiles(Path.of(arguments[1])), arguments[2]);
    long wanted = Long.parseLong(arguments[3]);
    long copied = arguments[0].equals("upload") ? copy.upload(wanted) : copy.download();
    Runtime.getRuntime().halt(copied == wanted ? 0 : 1);
  }

  private long upload(long wanted) {
    kafka.putAll(
        Map.of(
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "max.poll.records",
            10_000,
            "receive.buffer.bytes",
            -1));
    var consumer =
        new KafkaConsumer<>(kafka, new ByteBufferDeserializer(), new ByteBufferDeserializer());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(one -> new TopicPartition(topic, one.partition()))
            .toList());
    ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(DataObjectWriter.ZSTD_LEVEL);
    ByteBuffer block = ByteBuffer.allocate(2 * DataObjectWriter.BLOCK_BYTES);
    ByteBuffer object = ByteBuffer.allocate(DataObjectWriter.TARGET_BYTES + block.capacity());
    Deque<CompletableFuture<Void>> uploads = new ArrayDeque<>();
    long read = 0;
    while (read < wanted) {
      for (var one : consumer.poll(Duration.ofSeconds(1))) {
        if (read == wanted) {
          break;
        }
        block.putInt(one.partition()).putInt(one.key().remaining()).put(one.key());
        block.putInt(one.value().remaining()).put(one.value());
        boolean last = ++read == wanted;
        if (last || block.position() >= DataObjectWriter.BLOCK_BYTES) {
          int start = object.position() + Integer.BYTES;
          int size =
              zstd.compressByteArray(
                  object.array(),
                  start,
                  object.limit() - start,
                  block.array(),
                  0,
                  block.position());
          object.putInt(size).position(start + size);
          block.clear();
        }
        if (last || object.position() >= DataObjectWriter.TARGET_BYTES) {
          String key = PREFIX + "%012d".formatted(read);
          byte[] bytes = Arrays.copyOf(object.array(), object.position());
          object.clear();
          if (uploads.size() == IN_FLIGHT) {
            uploads.remove().join();
          }
          uploads.add(
              CompletableFuture.runAsync(
                  () -> store.put(key, bytes), task -> new Thread(task).start()));
        }
      }
    }
    uploads.forEach(CompletableFuture::join);
    return read;
  }

  private long download() {
    kafka.putAll(
        Map.of(
            "compression.type",
            "lz4",
            "batch.size",
            512 << 10,
            "linger.ms",
            100,
            "max.request.size",
            4 << 20,
            "send.buffer.bytes",
            -1));
    var producer = new KafkaProducer<>(kafka, new ByteArraySerializer(), new ByteArraySerializer());
    ZstdDecompressCtx zstd = new ZstdDecompressCtx();
    byte[] raw = new byte[2 * DataObjectWriter.BLOCK_BYTES];
    AtomicLong acknowledged = new AtomicLong();
    for (byte[] bytes :
        ParallelRequests.map(
            store.list(PREFIX, ""),
            IN_FLIGHT,
            one -> store.get(PREFIX + one.name()).orElseThrow())) {
      for (ByteBuffer object = ByteBuffer.wrap(bytes); object.hasRemaining(); ) {
        int size = object.getInt();
        int length = zstd.decompressByteArray(raw, 0, raw.length, bytes, object.position(), size);
        object.position(object.position() + size);
        for (ByteBuffer block = ByteBuffer.wrap(raw, 0, length); block.hasRemaining(); ) {
          producer.send(
              new ProducerRecord<>(topic, block.getInt(), field(block), field(block)),
              (written, failure) -> acknowledged.addAndGet(failure == null ? 1 : 0));
        }
      }
    }
    producer.flush();
    return acknowledged.get();
  }

  private static byte[] field(ByteBuffer block) {
    byte[] bytes = new byte[block.getInt()];
    block.get(bytes);
    return bytes;
  }
}
