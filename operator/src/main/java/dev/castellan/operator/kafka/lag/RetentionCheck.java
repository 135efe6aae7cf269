package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.NextRecord;
import dev.castellan.core.lag.PartitionLog;
import dev.castellan.core.lag.TopicRetention;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicSizeReader;
import java.time.Duration;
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
  /** Kafka's answer to where the first record at or after a time is. */
  record OffsetForTime(LogPosition position, Instant cutoff) {
    /** An answer serves for this part of retention.ms, which delays a warning from 80% to 81%. */
    private static final int PARTS = 100;

    /** Whether a reader at that position is still past the old records. */
    boolean clears(LogPosition reader, Instant cutoffNow, TopicRetention retention) {
      long age = Duration.between(cutoff, cutoffNow).toMillis();
      return reader.topicId().equals(position.topicId())
          && reader.offset() >= position.offset()
          && age <= retention.millis() / PARTS;
    }
  }

  private final Map<String, TopicRetention> retentions;
  private final Map<TopicPartition, OffsetForTime> answers;
  private final Map<TopicPartition, OffsetForTime> asked = new HashMap<>();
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
   * @param answers those of earlier checks, which spare requests too; takes this one's
   */
  RetentionCheck(
      Map<String, TopicRetention> retentions,
      Collection<LogPosition> unread,
      Function<LogPosition, @Nullable NextRecord> nextRecords,
      Map<TopicPartition, OffsetForTime> answers,
      Instant now) {
    this.retentions = retentions;
    this.answers = answers;
    for (LogPosition position : unread) {
      TopicPartition partition = position.partition();
      TopicRetention retention = retentions.get(partition.topic());
      if (retention == null) {
        unchecked.add(partition);
        continue;
      }
      Instant cutoff = retention.expiringBefore(now);
      if (cutoff != null && mayBeOlder(position, nextRecords.apply(position), cutoff, retention)) {
        asked.put(partition, new OffsetForTime(position, cutoff));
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

  private boolean mayBeOlder(
      LogPosition position, @Nullable NextRecord next, Instant cutoff, TopicRetention retention) {
    if (next != null && next.found()) {
      return next.timestamp() != null && next.timestamp().isBefore(cutoff);
    }
    OffsetForTime earlier = answers.get(position.partition());
    return earlier == null || !earlier.clears(position, cutoff, retention);
  }

  void read(KafkaAdmin kafka, Map<TopicPartition, Integer> leaders) {
    firstYoung.putAll(LagReader.offsets(kafka, cutoffs));
    asked.forEach(
        (partition, question) -> {
          long offset = firstYoung.getOrDefault(partition, -1L);
          if (offset >= 0) {
            answers.put(
                partition, new OffsetForTime(question.position().at(offset), question.cutoff()));
          }
        });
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
    TopicRetention retention = retentions.get(partition.topic());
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
