package dev.castellan.broker.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataChangeCounterTest {
  private static final SimpleRecord NO_OP = new SimpleRecord(new byte[4]);
  private static final SimpleRecord CHANGE = new SimpleRecord(new byte[40]);

  private final Path segment;
  private final MetadataChangeCounter counter;

  MetadataChangeCounterTest(@TempDir Path logs) throws IOException {
    segment = Files.createDirectory(logs.resolve("__cluster_metadata-0")).resolve("0.log");
    Files.write(segment, batch(CHANGE));
    counter = new MetadataChangeCounter(logs);
  }

  @Test
  void countsEachRecordButTheIdleOnes() throws IOException {
    long before = counter.changes();

    append(batch(NO_OP));
    assertThat(counter.changes()).isEqualTo(before);

    append(batch(CHANGE, CHANGE, CHANGE));
    assertThat(counter.changes()).isEqualTo(before + 3);
  }

  @Test
  void aHalfWrittenBatchCountsAsAChangeAndIsLeftInTheFile() throws IOException {
    long before = counter.changes();
    append(Arrays.copyOf(batch(NO_OP), 30));
    long size = Files.size(segment);

    assertThat(counter.changes()).isGreaterThan(before);
    assertThat(segment).hasSize(size);
  }

  @Test
  void aTruncatedOrCorruptLogCountsAsAChange() throws IOException {
    long before = counter.changes();

    Files.write(segment, new byte[0]);
    long truncated = counter.changes();
    assertThat(truncated).isGreaterThan(before);

    append(new byte[100]);
    assertThat(counter.changes()).isGreaterThan(truncated);
  }

  private void append(byte[] bytes) throws IOException {
    Files.write(segment, bytes, StandardOpenOption.APPEND);
  }

  private static byte[] batch(SimpleRecord... records) {
    return Utils.toArray(MemoryRecords.withRecords(Compression.NONE, records).buffer());
  }
}
