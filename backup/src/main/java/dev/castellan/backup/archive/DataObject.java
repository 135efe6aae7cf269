package dev.castellan.backup.archive;

import com.github.luben.zstd.ZstdDecompressCtx;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.OffsetRange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** An object of records, whose checksums are right. It is decompressed block by block. */
public final class DataObject {
  /** "CST" and the format's version. */
  static final int MAGIC = 0x43535401;

  /** The magic number and the header's length. */
  static final int PREFIX_BYTES = 8;

  private final ObjectHeader header;
  private final byte[] bytes;

  DataObject(ObjectHeader header, byte[] bytes) {
    this.header = header;
    this.bytes = bytes;
  }

  /** Throws IllegalArgumentException for damaged bytes, as the next two do. */
  static DataObject parse(byte[] bytes) {
    ObjectHeader header = parseHeader(bytes);
    int body = bodyOffset(bytes);
    if (bytes.length - body != header.bodyBytes()) {
      throw new IllegalArgumentException("it has the wrong size");
    }
    CRC32C crc = new CRC32C();
    crc.update(bytes, body, header.bodyBytes());
    if (crc.getValue() != header.bodyCrc32c()) {
      throw new IllegalArgumentException("its checksum is wrong");
    }
    return new DataObject(header, bytes);
  }

  static ObjectHeader parseHeader(byte[] start) {
    int body = bodyOffset(start);
    if (body > start.length) {
      throw new IllegalArgumentException("it ends within its header");
    }
    return ZstdJson.read(start, PREFIX_BYTES, body - PREFIX_BYTES, ObjectHeader.class);
  }

  static int bodyOffset(byte[] start) {
    ByteBuffer prefix = ByteBuffer.wrap(start);
    if (start.length < PREFIX_BYTES
        || prefix.getInt(0) != MAGIC
        || PREFIX_BYTES + prefix.getInt(4) < PREFIX_BYTES) {
      throw new IllegalArgumentException("it does not start as an object of version 1 does");
    }
    return PREFIX_BYTES + prefix.getInt(4);
  }

  public ObjectHeader header() {
    return header;
  }

  public int size() {
    return bytes.length;
  }

  byte[] bytes() {
    return bytes;
  }

  /**
   * The records at these offsets. Partitions are interleaved, and each is in order.
   *
   * @param offsets by partition, as {@link OffsetCursor#take} gives them
   */
  public void forEach(Map<Integer, OffsetRange> offsets, Consumer<ArchivedRecord> action) {
    ByteBuffer body = ByteBuffer.wrap(bytes).position(bytes.length - header.bodyBytes());
    try (ZstdDecompressCtx zstd = new ZstdDecompressCtx()) {
      while (body.hasRemaining()) {
        byte[] raw = new byte[body.getInt()];
        int compressed = body.getInt();
        zstd.decompressByteArray(raw, 0, raw.length, bytes, body.position(), compressed);
        body.position(body.position() + compressed);
        ByteBuffer block = ByteBuffer.wrap(raw);
        while (block.hasRemaining()) {
          ArchivedRecord record = record(block);
          OffsetRange range = offsets.get(record.partition());
          if (range != null && range.from() <= record.offset() && record.offset() < range.to()) {
            action.accept(record);
          }
        }
      }
    }
  }

  private static ArchivedRecord record(ByteBuffer block) {
    return new ArchivedRecord(
        block.getInt(),
        block.getLong(),
        block.getLong(),
        slice(block),
        slice(block),
        headers(block));
  }

  private static List<Header> headers(ByteBuffer block) {
    int count = block.getInt();
    if (count == 0) {
      return List.of();
    }
    List<Header> headers = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      headers.add(new RecordHeader(Objects.requireNonNull(slice(block)), slice(block)));
    }
    return headers;
  }

  private static @Nullable ByteBuffer slice(ByteBuffer block) {
    int length = block.getInt();
    if (length < 0) {
      return null;
    }
    ByteBuffer slice = block.slice(block.position(), length);
    block.position(block.position() + length);
    return slice;
  }
}
