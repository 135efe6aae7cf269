package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.NextRecord;
import dev.castellan.core.lag.PartitionLog;
import dev.castellan.core.lag.Retention;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicSizeReader;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the offsets below which records are close to their retention. It needs no Read. */
final class RetentionCheck {
  private final Map<String, Retention> retentions;
  private final Map<TopicPartition, OffsetSpec> cutoffs = new HashMap<>();
  private final Map<TopicPartition, OffsetSpec> tiered = new HashMap<>();
  private final Set<TopicPartition> sized = new HashSet<>();
  private final Map<TopicPartition, Long> firstYoung = new HashMap<>();
  private final Map<TopicPartition, Long> localStarts = new HashMap<>();
  private final Map<TopicPartition, Long> sizes = new HashMap<>();
  private final Set<TopicPartition> unchecked = new HashSet<>();

  /**
   * @param unread the positions that have offsets after them
   * @param nextRecords what is known to be at those; a young record there spares a request
   */
  RetentionCheck(
      Map<String, Retention> retentions,
      Collection<LogPosition> unread,
      Function<LogPosition, @Nullable NextRecord> nextRecords,
      Instant now) {
    this.retentions = retentions;
    for (LogPosition position : unread) {
      TopicPartition partition = position.partition();
      Retention retention = retentions.get(partition.topic());
      if (retention == null) {
        unchecked.add(partition);
        continue;
      }
      Instant cutoff = retention.expiringBefore(now);
      if (cutoff != null && mayBeOlder(nextRecords.apply(position), cutoff)) {
        cutoffs.put(partition, OffsetSpec.forTimestamp(cutoff.toEpochMilli()));
      }
      if (retention.bytes() >= 0) {
        sized.add(partition);
        if (retention.tiered()) {
          tiered.put(partition, OffsetSpec.earliestLocal());
        }
      }
    }
  }

  private static boolean mayBeOlder(@Nullable NextRecord next, Instant cutoff) {
    return next == null
        || !next.found()
        || (next.timestamp() != null && next.timestamp().isBefore(cutoff));
  }

  void read(KafkaAdmin kafka, Map<TopicPartition, Integer> leaders) {
    firstYoung.putAll(LagReader.offsets(kafka, cutoffs));
    localStarts.putAll(LagReader.offsets(kafka, tiered));
    sizes.putAll(
        new TopicSizeReader(kafka.admin())
            .partitionSizes(sized.stream().map(leaders::get).distinct().toList()));
    cutoffs.keySet().stream().filter(one -> !firstYoung.containsKey(one)).forEach(unchecked::add);
    tiered.keySet().stream().filter(one -> !localStarts.containsKey(one)).forEach(unchecked::add);
    sized.stream().filter(one -> !sizes.containsKey(one)).forEach(unchecked::add);
  }

  int unchecked() {
    return unchecked.size();
  }

  PartitionLog log(TopicPartition partition, long start, long end) {
    Retention retention = retentions.get(partition.topic());
    long young = firstYoung.getOrDefault(partition, 0L);
    long onDisk = end - localStarts.getOrDefault(partition, start);
    return new PartitionLog(
        start,
        end,
        retention,
        // Kafka answers -1 when no record is that young.
        young < 0 ? end : young,
        retention == null
            ? 0
            : retention.expiringBelow(end, onDisk, sizes.getOrDefault(partition, 0L)));
  }
}
