package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.NextRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.requests.FetchResponse;
import org.jspecify.annotations.Nullable;

/**
 * Finds the next record in what a Fetch request returned for one partition. It decompresses
 * nothing, since a small batch can hold a record that is larger than the operator's heap.
 */
final class FetchedBatches {
  private FetchedBatches() {}

  static NextRecord nextRecord(PartitionData fetched, long from) {
    List<AbortedTransaction> aborted =
        Stream.ofNullable(fetched.abortedTransactions()).flatMap(List::stream).toList();
    Map<Long, Long> lastMarkers = new HashMap<>();
    long offset = from;
    for (RecordBatch batch : FetchResponse.recordsOrFail(fetched).batches()) {
      if (batch.isControlBatch()) {
        lastMarkers.put(batch.producerId(), batch.lastOffset());
      } else if (!isAborted(batch, aborted, lastMarkers)) {
        NextRecord next = firstIn(batch, offset);
        if (next != null) {
          return next;
        }
      }
      offset = Math.max(offset, batch.nextOffset());
    }
    return NextRecord.noneBefore(offset);
  }

  /** Whether its producer began an aborted transaction that no marker has ended yet. */
  private static boolean isAborted(
      RecordBatch batch, List<AbortedTransaction> aborted, Map<Long, Long> lastMarkers) {
    long lastMarker = lastMarkers.getOrDefault(batch.producerId(), -1L);
    return batch.isTransactional()
        && aborted.stream()
            .anyMatch(
                one ->
                    one.producerId() == batch.producerId()
                        && one.firstOffset() > lastMarker
                        && one.firstOffset() <= batch.lastOffset());
  }

  /** Of a compressed batch, the first record's time stands for all. */
  private static @Nullable NextRecord firstIn(RecordBatch batch, long from) {
    if (batch.lastOffset() < from || Objects.equals(batch.countOrNull(), 0)) {
      return null;
    }
    if (!(batch instanceof DefaultRecordBatch header)) {
      return NextRecord.at(from, batch.maxTimestamp());
    }
    if (batch.isCompressed()) {
      boolean baseIsFirst =
          batch.timestampType() == TimestampType.CREATE_TIME && batch.deleteHorizonMs().isEmpty();
      return NextRecord.at(
          Math.max(from, batch.baseOffset()),
          baseIsFirst ? header.baseTimestamp() : batch.maxTimestamp());
    }
    for (Record record : batch) {
      if (record.offset() >= from) {
        return NextRecord.at(record.offset(), record.timestamp());
      }
    }
    return null;
  }
}
