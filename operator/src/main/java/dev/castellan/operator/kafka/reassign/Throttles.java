package dev.castellan.operator.kafka.reassign;

import dev.castellan.core.placement.Partition;
import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Sets and removes one cluster's replication throttles. Ours are signed in Kafka itself, so that
 * they are found after a crash and another tool's are left alone: the brokers carry {@link #MARK}
 * from before the first topic is throttled until after the last is cleared, and each list of
 * replicas ends in {@link #SIGNATURE}.
 */
final class Throttles {
  static final String MARK = "castellan.throttle.active";

  /** A partition that no topic can have. */
  static final String SIGNATURE = Integer.MAX_VALUE + ":0";

  private static final String LEADERS = "leader.replication.throttled.replicas";
  private static final String FOLLOWERS = "follower.replication.throttled.replicas";
  private static final List<String> RATES =
      List.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");
  private static final ConfigResource ALL_BROKERS =
      new ConfigResource(ConfigResource.Type.BROKER, "");
  private static final int TOPICS_PER_REQUEST = 250;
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
      marked = brokerDefaults(admin).get(MARK) != null;
    } catch (AuthorizationException neverAllowedToSetIt) {
      marked = false;
    }
    if (marked) {
      read(
          admin,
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
  Map<String, KafkaException> apply(Admin admin, List<Partition> moving, long bytesPerSecond) {
    Map<String, Map<String, String>> wanted = new HashMap<>();
    moving.stream()
        .filter(partition -> !partition.adding().isEmpty())
        .collect(Collectors.groupingBy(Partition::topic))
        .forEach(
            (topic, partitions) ->
                wanted.put(
                    topic,
                    Map.of(
                        LEADERS,
                        list(partitions, Partition::origin),
                        FOLLOWERS,
                        list(partitions, Partition::adding))));
    if (!wanted.isEmpty() && rate != bytesPerSecond) {
      setRate(admin, bytesPerSecond);
    }
    Set<String> changed = new HashSet<>(topics.keySet());
    changed.addAll(wanted.keySet());
    changed.removeIf(topic -> Objects.equals(topics.get(topic), wanted.get(topic)));
    Map<String, KafkaException> failures =
        changed.isEmpty() ? Map.of() : write(admin, changed, wanted);
    if (marked && topics.isEmpty()) {
      rate = UNKNOWN_RATE;
      alterBrokers(
          admin,
          Stream.concat(RATES.stream(), Stream.of(MARK)).map(key -> change(key, null)).toList());
      marked = false;
    }
    return failures;
  }

  private void setRate(Admin admin, long bytesPerSecond) {
    Config defaults = brokerDefaults(admin);
    if (!marked
        && defaults.get(MARK) == null
        && RATES.stream().anyMatch(key -> defaults.get(key) != null)) {
      throw new KafkaException(
          "another tool has set a replication throttle rate for all brokers; let it finish, or remove "
              + String.join(" and ", RATES));
    }
    List<AlterConfigOp> changes = new ArrayList<>(List.of(change(MARK, "true")));
    RATES.forEach(key -> changes.add(change(key, Long.toString(bytesPerSecond))));
    boolean before = marked;
    marked = true;
    try {
      alterBrokers(admin, changes);
    } catch (AuthorizationException certainlyNotSet) {
      marked = before;
      throw certainlyNotSet;
    }
    rate = bytesPerSecond;
  }

  private Map<String, KafkaException> write(
      Admin admin, Set<String> changed, Map<String, Map<String, String>> wanted) {
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    changed.forEach(topic -> topics.put(topic, Map.of()));
    read(
        admin,
        changed,
        (topic, config) -> {
          List<AlterConfigOp> ours =
              Stream.of(LEADERS, FOLLOWERS)
                  .filter(
                      key -> value(config, key).isEmpty() || value(config, key).endsWith(SIGNATURE))
                  .map(key -> change(key, wanted.getOrDefault(topic, Map.of()).get(key)))
                  .toList();
          if (!ours.isEmpty()) {
            changes.put(resource(topic), ours);
          }
        });
    Map<String, KafkaException> failures = new HashMap<>();
    Answers.failures(admin.incrementalAlterConfigs(changes, alterOptions()).values())
        .forEach((resource, failure) -> failures.put(resource.name(), failure));
    for (String topic : changed) {
      if (!failures.containsKey(topic)) {
        topics.compute(topic, (name, uncertain) -> wanted.get(name));
      }
    }
    return failures;
  }

  private static void read(Admin admin, Set<String> names, BiConsumer<String, Config> each) {
    List<ConfigResource> all = names.stream().map(Throttles::resource).toList();
    for (List<ConfigResource> batch : Batches.of(all, TOPICS_PER_REQUEST)) {
      for (var answer : admin.describeConfigs(batch, describeOptions()).values().entrySet()) {
        try {
          each.accept(answer.getKey().name(), Answers.await(answer.getValue()));
        } catch (UnknownTopicOrPartitionException | AuthorizationException goneOrNotOurs) {
          continue;
        }
      }
    }
  }

  private static String list(
      List<Partition> partitions, Function<Partition, List<Integer>> brokers) {
    return Stream.concat(
            partitions.stream()
                .flatMap(p -> brokers.apply(p).stream().map(b -> p.id().partition() + ":" + b))
                .sorted(),
            Stream.of(SIGNATURE))
        .collect(Collectors.joining(","));
  }

  private static Config brokerDefaults(Admin admin) {
    return Objects.requireNonNull(
        Answers.await(admin.describeConfigs(List.of(ALL_BROKERS), describeOptions()).all())
            .get(ALL_BROKERS));
  }

  private static void alterBrokers(Admin admin, List<AlterConfigOp> changes) {
    Answers.await(
        admin.incrementalAlterConfigs(Map.of(ALL_BROKERS, changes), alterOptions()).all());
  }

  private static String value(Config config, String key) {
    ConfigEntry entry = config.get(key);
    return entry == null || entry.value() == null ? "" : entry.value();
  }

  private static AlterConfigOp change(String key, @Nullable String value) {
    return new AlterConfigOp(
        new ConfigEntry(key, value),
        value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
  }

  private static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  private static DescribeConfigsOptions describeOptions() {
    return new DescribeConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS);
  }

  private static AlterConfigsOptions alterOptions() {
    return new AlterConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS);
  }
}
