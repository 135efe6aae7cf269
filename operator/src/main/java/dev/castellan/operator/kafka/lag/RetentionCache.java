package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.TopicRetention;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The retention of one cluster's topics, by topic id. Kafka describes all of a topic's settings or
 * none, which takes seconds for 10,000 topics. So a reading asks for those that it lacks, and for
 * the 200 that were read longest ago.
 */
public final class RetentionCache {
  private static final int TOPICS_PER_REQUEST = 200;
  private static final long NEVER_READ = -1;

  /**
   * @param retention null if the operator may not see it
   * @param turn rises with each reading
   */
  private record Entry(@Nullable TopicRetention retention, long turn) {}

  private final Map<String, Entry> byTopicId = new ConcurrentHashMap<>();
  private final AtomicLong turns = new AtomicLong();

  /** Takes the settings that were just read for another purpose. */
  public void put(TopicReading reading) {
    reading
        .configs()
        .forEach((name, config) -> put(reading.topics().get(name), TopicRetention.of(config)));
  }

  /** Takes settings that may be older than what is here. Both maps are by topic name. */
  public void putAbsent(Map<String, TopicState> topics, Map<String, TopicConfig> configs) {
    configs.forEach(
        (name, config) -> {
          TopicState topic = topics.get(name);
          if (topic != null) {
            byTopicId.computeIfAbsent(topic.id(), id -> new Entry(TopicRetention.of(config), 0));
          }
        });
  }

  private void put(@Nullable TopicState topic, @Nullable TopicRetention retention) {
    if (topic != null) {
      byTopicId.put(topic.id(), new Entry(retention, turns.incrementAndGet()));
    }
  }

  void retainAll(Set<String> topicIds) {
    byTopicId.keySet().retainAll(topicIds);
  }

  /** By topic name. Those that are not known by the deadline are left out. */
  Map<String, TopicRetention> read(
      KafkaAdmin kafka, Collection<TopicState> topics, ReadDeadline deadline) {
    Map<String, Long> lastRead = new HashMap<>();
    for (TopicState topic : topics) {
      Entry entry = byTopicId.get(topic.id());
      lastRead.put(topic.id(), entry == null ? NEVER_READ : entry.turn());
    }
    List<TopicState> due = new ArrayList<>(topics);
    due.sort(Comparator.comparing(topic -> lastRead.getOrDefault(topic.id(), NEVER_READ)));
    for (List<TopicState> batch : RequestBatches.of(due, TOPICS_PER_REQUEST)) {
      describe(kafka, batch);
      String last = batch.get(batch.size() - 1).id();
      if (deadline.hasPassed() || lastRead.getOrDefault(last, NEVER_READ) != NEVER_READ) {
        break;
      }
    }
    Map<String, TopicRetention> known = new HashMap<>();
    for (TopicState topic : topics) {
      Entry entry = byTopicId.get(topic.id());
      if (entry != null && entry.retention() != null) {
        known.put(topic.name(), entry.retention());
      }
    }
    return known;
  }

  private void describe(KafkaAdmin kafka, List<TopicState> topics) {
    Map<String, TopicState> byName = new HashMap<>();
    topics.forEach(topic -> byName.put(topic.name(), topic));
    kafka.describeConfigs(
        byName.keySet().stream().map(KafkaAdmin::topic).toList(),
        (name, result) -> {
          if (result.value() != null) {
            put(
                byName.get(name),
                TopicRetention.of(TopicReader.config(result.value(), new HashMap<>())));
          } else if (result.isDeniedOrUnsupported()) {
            put(byName.get(name), null);
          }
        });
  }
}
