package dev.castellan.operator.kafka.lag;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.lag.NextRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;

/** Batches as compaction leaves them: with their last offset, but without some records. */
class FetchedBatchesTest {
  private final ByteBuffer log = ByteBuffer.allocate(4_096);

  @Test
  void gapsWithinAndBetweenBatchesAreSkipped() {
    batch(Compression.NONE, 5, 0, 3);
    batch(Compression.NONE, 20, 20);

    assertThat(from(1)).isEqualTo(NextRecord.at(3, 3_000));
    assertThat(from(4)).isEqualTo(NextRecord.at(20, 20_000));
  }

  @Test
  void aLogThatEndsInAGapHasNothingToRead() {
    batch(Compression.NONE, 5, 0, 3);
    DefaultRecordBatch.writeEmptyHeader(
        log,
        RecordBatch.CURRENT_MAGIC_VALUE,
        1,
        (short) 0,
        0,
        6,
        9,
        0,
        TimestampType.CREATE_TIME,
        9_000,
        false,
        false);

    assertThat(from(4)).isEqualTo(NextRecord.noneBefore(10));
  }

  @Test
  void aCompressedBatchHasTheTimeOfItsFirstRecord() {
    batch(Compression.gzip().build(), 9, 7, 8, 9);

    assertThat(from(2)).isEqualTo(NextRecord.at(7, 7_000));
    assertThat(from(9)).isEqualTo(NextRecord.at(9, 7_000));
  }

  /** Each record's time is its offset, in seconds. */
  private void batch(Compression compression, long lastOffset, long... offsets) {
    var batch = MemoryRecords.builder(log, compression, TimestampType.CREATE_TIME, offsets[0]);
    for (long offset : offsets) {
      batch.appendWithOffset(offset, offset * 1_000, new byte[1], new byte[1]);
    }
    batch.overrideLastOffset(lastOffset);
    batch.close();
  }

  private NextRecord from(long offset) {
    MemoryRecords records = MemoryRecords.readableRecords(log.duplicate().flip());
    return FetchedBatches.nextRecord(new PartitionData().setRecords(records), offset);
  }
}
