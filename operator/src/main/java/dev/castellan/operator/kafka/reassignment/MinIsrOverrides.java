package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.KafkaAdmin;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a topic writable while it moves with fewer replicas than the min.insync.replicas that it
 * inherits. Kafka caps that minimum at the replicas, those still being filled included, so it would
 * refuse acks=all writes until the copy ends. The override asks for as many copies as before.
 *
 * <p>Each override is recorded as a setting of all brokers, from before it is set until after it is
 * removed, so that it is found after a crash. Kafka hides such a setting's value, so the key says
 * it all.
 */
final class MinIsrOverrides {
  static final String PREFIX = "castellan.min.isr.";

  private static final Pattern RECORD =
      Pattern.compile(Pattern.quote(PREFIX) + "(\\d{1,4})\\.(.+)");
  private static final String MIN_ISR = TopicConfig.MIN_ISR;

  private final Map<String, Integer> recorded = new HashMap<>();
  private boolean recovered;

  boolean isClear() {
    return recorded.isEmpty();
  }

  /** Finds, once, the overrides that an earlier process set. */
  void recover(Admin admin) {
    if (!recovered) {
      for (ConfigEntry entry : new KafkaAdmin(admin).clusterDefaults().entries()) {
        Matcher key = RECORD.matcher(entry.name());
        if (key.matches()) {
          recorded.put(key.group(2), Integer.valueOf(key.group(1)));
        }
      }
      recovered = true;
    }
  }

  /**
   * Overrides the minimum where these moves need it, and nowhere else.
   *
   * @param requested topics that move for their KafkaTopic, which sets their minimum itself
   */
  void apply(Admin admin, List<PlacementPartition> moving, Set<String> requested) {
    Map<String, Integer> replicas =
        moving.stream()
            .filter(p -> !p.state().adding().isEmpty())
            .filter(p -> !requested.contains(p.topic()) || recorded.containsKey(p.topic()))
            .collect(
                Collectors.toMap(PlacementPartition::topic, p -> p.origin().size(), Math::min));
    Set<String> ended = new HashSet<>(recorded.keySet());
    ended.removeAll(replicas.keySet());
    remove(admin, ended);

    Map<String, Integer> needed = new HashMap<>();
    new LayoutReader(admin)
        .topicConfigs(
            replicas.keySet(),
            (topic, config) -> {
              int copies = recorded.getOrDefault(topic, replicas.getOrDefault(topic, 1));
              if (!config.overrides().containsKey(MIN_ISR) && config.minIsr() > copies) {
                needed.put(topic, copies);
              }
            });
    if (!needed.isEmpty()) {
      recorded.putAll(needed);
      record(admin, needed.keySet(), "true");
      setMinimum(admin, needed.keySet(), topic -> String.valueOf(needed.get(topic)));
    }
  }

  private void remove(Admin admin, Set<String> topics) {
    if (topics.isEmpty()) {
      return;
    }
    Set<String> ours = new HashSet<>();
    new LayoutReader(admin)
        .topicConfigs(
            topics,
            (topic, config) -> {
              String minimum = config.overrides().get(MIN_ISR);
              // The broker that answers may not have the override yet; another value is someone's
              // own.
              if (minimum == null || minimum.equals(String.valueOf(recorded.get(topic)))) {
                ours.add(topic);
              }
            });
    setMinimum(admin, ours, topic -> null);
    record(admin, topics, null);
    recorded.keySet().removeAll(topics);
  }

  private static void setMinimum(
      Admin admin, Set<String> topics, Function<String, @Nullable String> value) {
    Map<String, List<AlterConfigOp>> changes = new HashMap<>();
    topics.forEach(t -> changes.put(t, List.of(KafkaAdmin.change(MIN_ISR, value.apply(t)))));
    Map<String, KafkaException> failures = new KafkaAdmin(admin).alterTopics(changes, false);
    if (!failures.isEmpty()) {
      throw failures.values().iterator().next();
    }
  }

  private void record(Admin admin, Set<String> topics, @Nullable String value) {
    new KafkaAdmin(admin)
        .alterClusterDefaults(
            topics.stream()
                .map(topic -> KafkaAdmin.change(PREFIX + recorded.get(topic) + "." + topic, value))
                .toList());
  }
}
