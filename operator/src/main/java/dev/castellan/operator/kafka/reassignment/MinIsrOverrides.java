package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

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
  private static final String MIN_ISR = TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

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
              ConfigEntry minimum = config.get(MIN_ISR);
              int copies = recorded.getOrDefault(topic, replicas.getOrDefault(topic, 1));
              if (minimum != null
                  && !isOverride(minimum)
                  && Integer.parseInt(minimum.value()) > copies) {
                needed.put(topic, copies);
              }
            });
    if (!needed.isEmpty()) {
      recorded.putAll(needed);
      new KafkaAdmin(admin)
          .alterClusterDefaults(
              needed.keySet().stream().map(t -> KafkaAdmin.change(key(t), "true")).toList());
      Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
      needed.forEach(
          (topic, copies) ->
              changes.put(
                  KafkaAdmin.topic(topic), List.of(KafkaAdmin.change(MIN_ISR, copies.toString()))));
      KafkaFutures.await(new KafkaAdmin(admin).alterConfigs(changes, false).all());
    }
  }

  private void remove(Admin admin, Set<String> topics) {
    if (topics.isEmpty()) {
      return;
    }
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    new LayoutReader(admin)
        .topicConfigs(
            topics,
            (topic, config) -> {
              ConfigEntry minimum = config.get(MIN_ISR);
              // The broker that answers may not have the override yet; another value is someone's
              // own.
              if (minimum == null
                  || !isOverride(minimum)
                  || minimum.value().equals(String.valueOf(recorded.get(topic)))) {
                changes.put(KafkaAdmin.topic(topic), List.of(KafkaAdmin.change(MIN_ISR, null)));
              }
            });
    KafkaFutures.await(new KafkaAdmin(admin).alterConfigs(changes, false).all());
    List<AlterConfigOp> records = new ArrayList<>();
    topics.forEach(topic -> records.add(KafkaAdmin.change(key(topic), null)));
    new KafkaAdmin(admin).alterClusterDefaults(records);
    recorded.keySet().removeAll(topics);
  }

  private String key(String topic) {
    return PREFIX + recorded.get(topic) + "." + topic;
  }

  private static boolean isOverride(ConfigEntry entry) {
    return entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
  }
}
