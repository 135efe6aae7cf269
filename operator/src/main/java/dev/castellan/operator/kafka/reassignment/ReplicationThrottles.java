package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.KafkaAdmin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaException;

/**
 * Sets and removes one cluster's replication throttles. Ours are signed in Kafka itself, so that
 * they are found after a crash and another tool's are left alone: the brokers carry {@link #MARK}
 * from before the first topic is throttled until after the last is cleared, and each list of
 * replicas ends in {@link #SIGNATURE}.
 */
final class ReplicationThrottles {
  static final String MARK = "castellan.throttle.active";

  /** A partition that no topic can have. */
  static final String SIGNATURE = Integer.MAX_VALUE + ":0";

  private static final String LEADERS = "leader.replication.throttled.replicas";
  private static final String FOLLOWERS = "follower.replication.throttled.replicas";
  private static final List<String> RATES =
      List.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");
  private static final long UNKNOWN_RATE = -1;

  /** What each throttled topic holds; an empty map when that is not certain. */
  private final Map<String, Map<String, String>> topics = new HashMap<>();

  private boolean recovered;
  private boolean marked;
  private long rate = UNKNOWN_RATE;

  /** Whether Kafka is known to hold no throttle of ours. */
  boolean isClear() {
    return recovered && !marked;
  }

  boolean covers(String topic) {
    return topics.containsKey(topic);
  }

  /** Finds, once, the throttles that an earlier process set. */
  void recover(Admin admin) {
    if (recovered) {
      return;
    }
    try {
      marked = new KafkaAdmin(admin).clusterDefaults().get(MARK) != null;
    } catch (KafkaException failure) {
      if (!RefusedReassignments.isFinal(failure)) {
        throw failure;
      }
      // Then the operator was never able to set it.
      marked = false;
    }
    if (marked) {
      new LayoutReader(admin)
          .topicConfigs(
              new LayoutReader(admin).topics().keySet(),
              (topic, config) -> {
                if (Stream.of(LEADERS, FOLLOWERS)
                    .anyMatch(key -> value(config, key).endsWith(SIGNATURE))) {
                  topics.put(topic, Map.of());
                }
              });
    }
    recovered = true;
  }

  /**
   * Makes the throttles cover these moves and no others.
   *
   * @return why a topic's throttle could not be set or removed
   */
  Map<String, KafkaException> apply(
      Admin admin, List<PlacementPartition> moving, long bytesPerSecond) {
    Map<String, Map<String, String>> wanted = new HashMap<>();
    moving.stream()
        .filter(partition -> !partition.state().adding().isEmpty())
        .collect(Collectors.groupingBy(PlacementPartition::topic))
        .forEach(
            (topic, partitions) ->
                wanted.put(
                    topic,
                    Map.of(
                        LEADERS,
                        list(partitions, PlacementPartition::origin),
                        FOLLOWERS,
                        list(partitions, p -> p.state().adding()))));
    if (!wanted.isEmpty() && rate != bytesPerSecond) {
      try {
        setRate(admin, bytesPerSecond);
      } catch (KafkaException failure) {
        if (!RefusedReassignments.isFinal(failure)) {
          throw failure;
        }
        return wanted.keySet().stream().collect(Collectors.toMap(topic -> topic, topic -> failure));
      }
    }
    Set<String> changed = new HashSet<>(topics.keySet());
    changed.addAll(wanted.keySet());
    changed.removeIf(topic -> Objects.equals(topics.get(topic), wanted.get(topic)));
    Map<String, KafkaException> failures =
        changed.isEmpty() ? Map.of() : write(admin, changed, wanted);
    if (marked && topics.isEmpty()) {
      rate = UNKNOWN_RATE;
      new KafkaAdmin(admin)
          .alterClusterDefaults(
              Stream.concat(RATES.stream(), Stream.of(MARK))
                  .map(key -> KafkaAdmin.change(key, null))
                  .toList());
      marked = false;
    }
    return failures;
  }

  private void setRate(Admin admin, long bytesPerSecond) {
    Config defaults = new KafkaAdmin(admin).clusterDefaults();
    if (!marked
        && defaults.get(MARK) == null
        && RATES.stream().anyMatch(key -> defaults.get(key) != null)) {
      throw new KafkaException(
          "another tool has set a replication throttle rate for all brokers; let it finish, or remove "
              + String.join(" and ", RATES));
    }
    List<AlterConfigOp> changes = new ArrayList<>(List.of(KafkaAdmin.change(MARK, "true")));
    RATES.forEach(key -> changes.add(KafkaAdmin.change(key, Long.toString(bytesPerSecond))));
    boolean before = marked;
    marked = true;
    try {
      new KafkaAdmin(admin).alterClusterDefaults(changes);
    } catch (KafkaException failure) {
      marked = before || !RefusedReassignments.isFinal(failure);
      throw failure;
    }
    rate = bytesPerSecond;
  }

  private Map<String, KafkaException> write(
      Admin admin, Set<String> changed, Map<String, Map<String, String>> wanted) {
    Map<String, List<AlterConfigOp>> changes = new HashMap<>();
    Set<String> throttled = Set.copyOf(topics.keySet());
    changed.forEach(topic -> topics.put(topic, Map.of()));
    Map<String, KafkaException> failures =
        new LayoutReader(admin)
            .topicConfigs(
                changed,
                (topic, config) -> {
                  for (String key : List.of(LEADERS, FOLLOWERS)) {
                    if (value(config, key).isEmpty() || value(config, key).endsWith(SIGNATURE)) {
                      String replicas = wanted.getOrDefault(topic, Map.of()).get(key);
                      changes
                          .computeIfAbsent(topic, any -> new ArrayList<>())
                          .add(KafkaAdmin.change(key, replicas));
                    }
                  }
                });
    // A topic that the operator may no longer see is not its own to clear.
    failures.keySet().retainAll(wanted.keySet());
    failures.putAll(new KafkaAdmin(admin).alterTopics(changes, false));
    for (String topic : changed) {
      KafkaException failure = failures.get(topic);
      if (failure == null) {
        topics.compute(topic, (name, uncertain) -> wanted.get(name));
      } else if (RefusedReassignments.isFinal(failure) && !throttled.contains(topic)) {
        topics.remove(topic);
      }
    }
    return failures;
  }

  private static String list(
      List<PlacementPartition> partitions, Function<PlacementPartition, List<Integer>> brokers) {
    return Stream.concat(
            partitions.stream()
                .flatMap(p -> brokers.apply(p).stream().map(b -> p.id().partition() + ":" + b))
                .sorted(),
            Stream.of(SIGNATURE))
        .collect(Collectors.joining(","));
  }

  private static String value(TopicConfig config, String key) {
    return config.overrides().getOrDefault(key, "");
  }
}
