package dev.castellan.operator.kafka;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.model.TopicState;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Counts the records of topics by their offsets. */
public final class RecordCounter {

  private final Admin admin;

  public RecordCounter(Admin admin) {
    this.admin = admin;
  }

  /**
   * By topic name.
   *
   * @param expiredBefore for a topic, the time before which its records count as expired
   */
  public Map<String, RecordCount> count(
      Collection<TopicState> topics, Function<TopicState, Optional<Instant>> expiredBefore) {
    ListOffsetsResult starts = listOffsets(topics, topic -> Optional.of(OffsetSpec.earliest()));
    // Kafka reads a negative time as a question of another kind.
    ListOffsetsResult kept =
        listOffsets(
            topics,
            topic ->
                expiredBefore
                    .apply(topic)
                    .map(time -> OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()))));
    ListOffsetsResult ends = listOffsets(topics, topic -> Optional.of(OffsetSpec.latest()));
    Map<String, RecordCount> counts = new HashMap<>();
    for (TopicState topic : topics) {
      counts.put(
          topic.name(),
          isReadable(topic)
              ? sum(topic, starts, expiredBefore.apply(topic).isPresent() ? kept : starts, ends)
              : RecordCount.UNKNOWN);
    }
    return counts;
  }

  private ListOffsetsResult listOffsets(
      Collection<TopicState> topics, Function<TopicState, Optional<OffsetSpec>> offsetOf) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    for (TopicState topic : topics) {
      if (isReadable(topic)) {
        offsetOf
            .apply(topic)
            .ifPresent(
                spec ->
                    topic
                        .partitions()
                        .forEach(
                            one -> request.put(new TopicPartition(topic.name(), one.id()), spec)));
      }
    }
    return new KafkaAdmin(admin).listOffsets(request);
  }

  private static boolean isReadable(TopicState topic) {
    return !topic.partitions().isEmpty() && topic.offlinePartitions() == 0;
  }

  private static RecordCount sum(
      TopicState topic, ListOffsetsResult starts, ListOffsetsResult kept, ListOffsetsResult ends) {
    long held = 0;
    long expired = 0;
    long written = 0;
    for (int id = 0; id < topic.partitions().size(); id++) {
      TopicPartition partition = new TopicPartition(topic.name(), id);
      var start = KafkaResult.to(starts.partitionResult(partition)).value();
      var firstKept = KafkaResult.to(kept.partitionResult(partition)).value();
      var end = KafkaResult.to(ends.partitionResult(partition)).value();
      if (start == null || firstKept == null || end == null) {
        return RecordCount.UNKNOWN;
      }
      held += Math.max(0, end.offset() - start.offset());
      expired +=
          Math.max(
              0, (firstKept.offset() < 0 ? end.offset() : firstKept.offset()) - start.offset());
      written += end.offset();
    }
    return new RecordCount(true, held, expired, written);
  }
}
