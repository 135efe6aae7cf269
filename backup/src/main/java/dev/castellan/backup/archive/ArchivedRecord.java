package dev.castellan.backup.archive;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A record as Kafka held it. The buffers stay valid, but each keeps its whole block in memory.
 *
 * @param timestamp -1 if it had none
 */
public record ArchivedRecord(
    int partition,
    long offset,
    long timestamp,
    @Nullable ByteBuffer key,
    @Nullable ByteBuffer value,
    List<Header> headers) {}
