package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.NextRecord;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/** What readings of one cluster's lag leave for the next. Only the poller removes from it. */
final class LagCache {
  /** Kafka logs each refusal. */
  private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofMinutes(10);

  final RetentionCache retentions = new RetentionCache();
  final Map<LogPosition, NextRecord> nextRecords = new ConcurrentHashMap<>();
  final Map<TopicPartition, RetentionCheck.OffsetForTime> firstYoung = new ConcurrentHashMap<>();

  private final Map<String, ReadDeadline> unreadableTopics = new ConcurrentHashMap<>();
  private volatile Set<LogPosition> lastPolled = Set.of();

  /** A poll does not fetch for a group that moves on, nor from a topic that was just refused. */
  boolean isWorthPolling(LogPosition position) {
    return lastPolled.contains(position)
        && !unreadableTopics.containsKey(position.partition().topic());
  }

  void refused(Set<String> topics) {
    topics.forEach(topic -> unreadableTopics.put(topic, ReadDeadline.in(PAUSE_AFTER_REFUSAL)));
  }

  /**
   * @param complete whether those are all positions. What was seen at one outlives its records, and
   *     so must not be dropped while a leader is away.
   */
  void polled(Set<LogPosition> positions, boolean complete) {
    Set<TopicPartition> answered = new HashSet<>();
    positions.forEach(position -> answered.add(position.partition()));
    firstYoung.keySet().retainAll(answered);
    if (complete) {
      nextRecords.keySet().retainAll(positions);
    } else {
      nextRecords
          .keySet()
          .removeIf(one -> answered.contains(one.partition()) && !positions.contains(one));
    }
    lastPolled = positions;
    unreadableTopics.values().removeIf(ReadDeadline::hasPassed);
  }
}
