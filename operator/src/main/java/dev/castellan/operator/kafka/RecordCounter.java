package dev.castellan.operator.kafka;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.model.TopicState;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;

/** Counts the records of topics by their offsets. The counts are by topic name. */
public record RecordCounter(Admin admin) {
  private static final int TOPICS_COUNTED_AT_ONCE = 200;

  public Map<String, RecordCount> count(Collection<TopicState> topics) {
    return count(topics, topic -> Optional.empty());
  }

  /** Also counts what the retention of each topic's change would expire. */
  public Map<String, RecordCount> count(Map<TopicState, Approval> changes, Instant now) {
    return count(
        changes.keySet(),
        topic -> Objects.requireNonNull(changes.get(topic)).newRetention().map(now::minus));
  }

  /**
   * Whether at least so many of the topics are known to hold records. It counts them in batches,
   * and no more of those than it needs.
   *
   * @param read gives the state of one batch
   */
  public <T> boolean atLeastHoldRecords(
      long least, List<T> topics, Function<List<T>, Collection<TopicState>> read) {
    long found = 0;
    for (List<T> batch : RequestBatches.of(topics, TOPICS_COUNTED_AT_ONCE)) {
      found +=
          count(read.apply(batch)).values().stream()
              .filter(records -> records.known() && records.held() > 0)
              .count();
      if (found >= least) {
        return true;
      }
    }
    return false;
  }

  /**
   * @param expiredBefore for a topic, the time before which its records count as expired
   */
  Map<String, RecordCount> count(
      Collection<TopicState> topics, Function<TopicState, Optional<Instant>> expiredBefore) {
    KafkaAdmin kafka = new KafkaAdmin(admin);
    List<TopicState> readable =
        topics.stream()
            .filter(topic -> !topic.partitions().isEmpty() && topic.offlinePartitions() == 0)
            .toList();
    var starts = kafka.listOffsets(readable, topic -> OffsetSpec.earliest());
    // Kafka reads a negative time as a question of another kind.
    var kept =
        kafka.listOffsets(
            readable.stream().filter(topic -> expiredBefore.apply(topic).isPresent()).toList(),
            topic ->
                OffsetSpec.forTimestamp(
                    Math.max(0, expiredBefore.apply(topic).orElseThrow().toEpochMilli())));
    var ends = kafka.listOffsets(readable, topic -> OffsetSpec.latest());
    Map<String, RecordCount> counts = new HashMap<>();
    starts.forEach(
        (id, start) ->
            counts.merge(
                id.topic(),
                count(start, kept.getOrDefault(id, start), Objects.requireNonNull(ends.get(id))),
                RecordCount::plus));
    topics.forEach(topic -> counts.putIfAbsent(topic.name(), RecordCount.UNKNOWN));
    counts.replaceAll((topic, count) -> count.known() ? count : RecordCount.UNKNOWN);
    return counts;
  }

  private static RecordCount count(
      KafkaFuture<ListOffsetsResultInfo> first,
      KafkaFuture<ListOffsetsResultInfo> firstKept,
      KafkaFuture<ListOffsetsResultInfo> next) {
    var start = KafkaResult.to(first).value();
    var kept = KafkaResult.to(firstKept).value();
    var end = KafkaResult.to(next).value();
    if (start == null || kept == null || end == null) {
      return RecordCount.UNKNOWN;
    }
    long expired = (kept.offset() < 0 ? end.offset() : kept.offset()) - start.offset();
    return new RecordCount(
        true, Math.max(0, end.offset() - start.offset()), Math.max(0, expired), end.offset());
  }
}
