package dev.castellan.backup.worker.copy;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Hands values on without a copy. A small fetch of compressed batches can unpack to more than the
 * heap holds, so beyond a limit the values of one poll are kept compressed until they are used.
 */
final class ValueDeserializer implements Deserializer<ValueDeserializer.Value> {
  private static final int MAX_POLL_BYTES = 16 << 20;

  interface Value {
    ByteBuffer bytes();
  }

  private long pollBytes;

  void startPoll() {
    pollBytes = 0;
  }

  @Override
  public Value deserialize(String topic, byte[] data) {
    return deserialize(topic, new RecordHeaders(), ByteBuffer.wrap(data));
  }

  @Override
  public Value deserialize(String topic, Headers headers, ByteBuffer data) {
    int size = data.remaining();
    pollBytes += size;
    if (pollBytes <= MAX_POLL_BYTES) {
      return () -> data;
    }
    // Until a header is read, it keeps the whole record in memory.
    for (Header header : headers) {
      header.key();
      header.value();
    }
    byte[] raw = new byte[size];
    data.get(raw);
    byte[] compressed = Zstd.compress(raw, 1);
    return () -> ByteBuffer.wrap(Zstd.decompress(compressed, size));
  }
}
