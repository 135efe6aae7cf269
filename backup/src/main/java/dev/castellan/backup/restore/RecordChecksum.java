package dev.castellan.backup.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A checksum of records in their order, whichever batches they are in. */
final class RecordChecksum {
  private final CRC32C crc = new CRC32C();
  private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);

  void add(
      long timestamp,
      @Nullable ByteBuffer key,
      @Nullable ByteBuffer value,
      Iterable<Header> headers) {
    add(timestamp);
    add(key);
    add(value);
    for (Header header : headers) {
      add(ByteBuffer.wrap(header.key().getBytes(UTF_8)));
      add(Utils.wrapNullable(header.value()));
    }
    add(Long.MIN_VALUE);
  }

  long value() {
    return crc.getValue();
  }

  private void add(@Nullable ByteBuffer bytes) {
    add(bytes == null ? -1 : bytes.remaining());
    if (bytes != null) {
      crc.update(bytes.duplicate());
    }
  }

  private void add(long value) {
    crc.update(number.putLong(0, value).array());
  }
}
