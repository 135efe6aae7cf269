package dev.castellan.backup.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.ObjectHeader;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Collects the records of one topic, from any of its partitions, into one object. */
public final class DataObjectWriter {
  public static final int ZSTD_LEVEL = 1;

  /** An object is finished once it has this size. */
  public static final int TARGET_BYTES = 8 << 20;

  /** Records are compressed this many bytes at a time. */
  public static final int BLOCK_BYTES = 256 << 10;

  private static final int BLOCK_PREFIX_BYTES = 8;

  /** Partition, offset, timestamp, and the lengths of key, value and headers. */
  private static final int RECORD_BYTES = 4 + 8 + 8 + 4 + 4 + 4;

  /** About what a partition's range takes in memory. */
  private static final int RANGE_BYTES = 100;

  private static final class OpenRange {
    final long from;
    final @Nullable String previous;
    long to;
    long records;

    OpenRange(long from, @Nullable String previous) {
      this.from = from;
      this.to = from;
      this.previous = previous;
    }
  }

  /** The native memory and the buffer that all writers of one thread share. */
  public static final class Compressor implements AutoCloseable {
    private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(ZSTD_LEVEL);
    private byte[] output = new byte[0];

    private byte[] block(ByteBuffer raw) {
      int limit = (int) Zstd.compressBound(raw.position());
      if (output.length < BLOCK_PREFIX_BYTES + limit) {
        output = new byte[BLOCK_PREFIX_BYTES + limit];
      }
      int size =
          zstd.compressByteArray(output, BLOCK_PREFIX_BYTES, limit, raw.array(), 0, raw.position());
      ByteBuffer.wrap(output).putInt(raw.position()).putInt(size);
      return Arrays.copyOf(output, BLOCK_PREFIX_BYTES + size);
    }

    @Override
    public void close() {
      zstd.close();
    }
  }

  private final String topicId;
  private final String topic;
  private final Compressor compressor;
  private final Map<Integer, OpenRange> ranges = new HashMap<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final List<byte[]> blocks = new ArrayList<>();
  private ByteBuffer block = ByteBuffer.allocate(0);
  private int bodyBytes;

  public DataObjectWriter(String topicId, String topic, Compressor compressor) {
    this.topicId = topicId;
    this.topic = topic;
    this.compressor = compressor;
  }

  /**
   * Starts a partition's range, or extends it. It must include the records and gaps that are added.
   *
   * @param previous the object whose range ends at {@code from}
   */
  public void cover(int partition, long from, long to, @Nullable String previous) {
    OpenRange range = ranges.computeIfAbsent(partition, key -> new OpenRange(from, previous));
    if (range.to != from) {
      throw new IllegalStateException(
          "%s-%d goes on at %d, not at %d".formatted(topic, partition, range.to, from));
    }
    range.to = to;
  }

  public void add(Gap gap) {
    gaps.add(gap);
  }

  public void add(
      int partition,
      long offset,
      long timestamp,
      byte @Nullable [] key,
      @Nullable ByteBuffer value,
      Header[] headers) {
    int size = RECORD_BYTES + length(key) + (value == null ? 0 : value.remaining());
    for (Header header : headers) {
      size += 8 + 3 * header.key().length() + length(header.value());
    }
    reserve(size);
    block.putInt(partition).putLong(offset).putLong(timestamp);
    put(key);
    if (value == null) {
      block.putInt(-1);
    } else {
      block.putInt(value.remaining()).put(value);
    }
    block.putInt(headers.length);
    for (Header header : headers) {
      put(header.key().getBytes(UTF_8));
      put(header.value());
    }
    Objects.requireNonNull(ranges.get(partition)).records++;
  }

  /** About how many bytes of the heap it holds. */
  public int memory() {
    return bodyBytes + block.capacity() + RANGE_BYTES * ranges.size();
  }

  /** Its name sorts after those of the objects before it, whatever the clocks say. */
  public DataObject finish(Instant now) {
    compressBlock();
    Instant time = now;
    List<ObjectHeader.Range> finished = new ArrayList<>();
    for (Map.Entry<Integer, OpenRange> entry : new TreeMap<>(ranges).entrySet()) {
      OpenRange range = entry.getValue();
      finished.add(
          new ObjectHeader.Range(
              entry.getKey(), range.from, range.to, range.records, range.previous));
      if (range.previous != null && time.isBefore(ObjectNames.time(range.previous).plusMillis(1))) {
        time = ObjectNames.time(range.previous).plusMillis(1);
      }
    }
    CRC32C crc = new CRC32C();
    blocks.forEach(crc::update);
    ObjectHeader header =
        new ObjectHeader(
            ObjectNames.create(time), topicId, topic, finished, gaps, bodyBytes, crc.getValue());
    byte[] packed = ZstdJson.write(header);
    ByteBuffer object = ByteBuffer.allocate(DataObject.PREFIX_BYTES + packed.length + bodyBytes);
    object.putInt(DataObject.MAGIC).putInt(packed.length).put(packed);
    blocks.forEach(object::put);
    return new DataObject(header, object.array());
  }

  /** The block grows as needed, since thousands of quiet topics each have one. */
  private void reserve(int size) {
    if (block.position() + size > BLOCK_BYTES) {
      compressBlock();
    }
    if (block.remaining() < size) {
      int capacity = Math.max(block.position() + size, Math.min(BLOCK_BYTES, 2 * block.capacity()));
      block = ByteBuffer.allocate(capacity).put(block.flip());
    }
  }

  private void compressBlock() {
    if (block.position() > 0) {
      byte[] compressed = compressor.block(block);
      blocks.add(compressed);
      bodyBytes += compressed.length;
      block.clear();
    }
  }

  private void put(byte @Nullable [] bytes) {
    if (bytes == null) {
      block.putInt(-1);
    } else {
      block.putInt(bytes.length).put(bytes);
    }
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
