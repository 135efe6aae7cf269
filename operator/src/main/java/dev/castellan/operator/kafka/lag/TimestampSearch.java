package dev.castellan.operator.kafka.lag;

import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Dates positions in topics that the operator may describe but not read, by bisection: Kafka tells
 * the first offset at or after a time. Each step is one request for all partitions.
 */
final class TimestampSearch {
  private static final long PRECISION_MS = 500;

  /** The time of a position is within these, both included. A negative start is not known yet. */
  private record Range(long from, long to) {
    long middle() {
      return from < 0 ? 0 : from + (to - from + 1) / 2;
    }

    Range narrowed(long offset, long asked, ListOffsetsResultInfo first) {
      if (first.offset() == offset || (asked == 0 && first.offset() > offset)) {
        return new Range(first.timestamp(), first.timestamp());
      }
      return first.offset() < 0 || first.offset() > offset
          ? new Range(from, Math.min(to, asked - 1))
          : new Range(Math.max(from, first.timestamp()), to);
    }
  }

  private TimestampSearch() {}

  /** Leaves out the positions that are not dated by the deadline. */
  static Map<LogPosition, Instant> date(
      KafkaAdmin kafka, Collection<LogPosition> positions, Instant now, ReadDeadline deadline) {
    Map<LogPosition, Range> open = new HashMap<>();
    positions.forEach(position -> open.put(position, new Range(-1, now.toEpochMilli())));
    Map<LogPosition, Instant> dated = new HashMap<>();
    while (!open.isEmpty() && !deadline.hasPassed()) {
      Map<TopicPartition, Long> times = new HashMap<>();
      open.forEach(
          (position, range) -> times.merge(position.partition(), range.middle(), Math::min));
      Map<TopicPartition, OffsetSpec> request = new HashMap<>();
      times.forEach((partition, time) -> request.put(partition, OffsetSpec.forTimestamp(time)));
      var answers = KafkaFutures.answers(kafka.listOffsets(request));
      for (var entry : Map.copyOf(open).entrySet()) {
        LogPosition position = entry.getKey();
        open.remove(position);
        ListOffsetsResultInfo first = answers.get(position.partition());
        if (first != null) {
          long asked = times.getOrDefault(position.partition(), 0L);
          Range range = entry.getValue().narrowed(position.offset(), asked, first);
          if (range.to() - range.from() > PRECISION_MS) {
            open.put(position, range);
          } else if (range.from() >= 0) {
            dated.put(position, Instant.ofEpochMilli(range.from()));
          }
        }
      }
    }
    return dated;
  }
}
