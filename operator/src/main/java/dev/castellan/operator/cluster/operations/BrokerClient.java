package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.UnregisterBrokerOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Reads one cluster's brokers and partitions, and cordons and unregisters brokers. */
final class BrokerClient {
  private static final String CORDON = "cordoned.log.dirs";

  private static final String MIN_ISR = TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

  private final Set<Integer> cordoned = new HashSet<>();

  /** Brokers taken as cordoned because the metadata version is too old for a real cordon. */
  private final Set<Integer> uncordonable = new HashSet<>();

  private Map<TopicPartition, Integer> lastFactors = Map.of();

  /**
   * @param minIsrTrails whether the cluster's minimum ISR has yet to rise
   */
  ObservedBrokers read(Admin admin, List<ObservedNode> nodes, boolean minIsrTrails) {
    LayoutReader reader = new LayoutReader(admin);
    Map<Integer, Boolean> registered = new HashMap<>();
    reader.brokers().forEach(broker -> registered.put(broker.id(), !broker.isFenced()));
    List<ConfigResource> serving =
        nodes.stream()
            .filter(n -> n.ready() && registered.getOrDefault(n.id(), false))
            .map(n -> KafkaAdmin.broker(n.id()))
            .toList();
    Map<String, Config> configs = new HashMap<>();
    describe(admin, serving, configs::put);
    configs.forEach(
        (id, config) -> {
          if ("*".equals(value(config, CORDON))) {
            cordoned.add(Integer.valueOf(id));
          } else {
            cordoned.remove(Integer.valueOf(id));
          }
        });
    List<PlacementPartition> partitions = reader.partitions(reader.topics().values());
    if (nodes.stream().allMatch(ObservedNode::wanted)) {
      lastFactors = Map.of();
    } else {
      partitions = steadyFactors(partitions);
    }
    boolean rolling = nodes.stream().anyMatch(ObservedNode::outdated);
    Set<String> needed =
        partitions.stream()
            .filter(
                p ->
                    InternalTopic.isOne(p.topic())
                        || (rolling && !p.state().isr().containsAll(p.replicas())))
            .map(PlacementPartition::topic)
            .collect(Collectors.toSet());
    Map<InternalTopic, Integer> creationFactors = new EnumMap<>(InternalTopic.class);
    for (InternalTopic internal : InternalTopic.values()) {
      configs
          .values()
          .forEach(
              config ->
                  creationFactors.merge(internal, number(config, internal.factorKey()), Math::min));
    }
    return new ObservedBrokers(
        registered,
        Stream.concat(cordoned.stream(), uncordonable.stream()).collect(Collectors.toSet()),
        partitions,
        minIsr(admin, needed),
        minIsrTrails ? withOwnMinIsr(admin, partitions) : Set.of(),
        creationFactors);
  }

  /** Each topic's minimum ISR in force. One that could not be read is left out. */
  static Map<String, Integer> minIsr(Admin admin, Set<String> topics) {
    Map<String, Integer> minimums = new HashMap<>();
    describeTopics(admin, topics, (topic, config) -> minimums.put(topic, number(config, MIN_ISR)));
    return minimums;
  }

  void setMinIsr(Admin admin, String topic, int replicas) {
    AlterConfigOp change = KafkaAdmin.change(MIN_ISR, Integer.toString(replicas));
    KafkaFutures.await(new KafkaAdmin(admin).alterConfig(KafkaAdmin.topic(topic), List.of(change)));
  }

  void cordon(Admin admin, int id, boolean on) {
    if (uncordonable.remove(id)) {
      return;
    }
    AlterConfigOp change = KafkaAdmin.change(CORDON, on ? "*" : null);
    try {
      KafkaFutures.await(new KafkaAdmin(admin).alterConfig(KafkaAdmin.broker(id), List.of(change)));
    } catch (InvalidConfigurationException refused) {
      if (!on || !String.valueOf(refused.getMessage()).contains("metadata.version")) {
        throw refused;
      }
      uncordonable.add(id);
      return;
    }
    if (on) {
      cordoned.add(id);
    } else {
      cordoned.remove(id);
    }
  }

  void unregister(Admin admin, int id) {
    KafkaFutures.await(
        admin
            .unregisterBroker(id, new UnregisterBrokerOptions().timeoutMs(KafkaAdmin.TIMEOUT_MS))
            .all());
  }

  /**
   * A short move can begin and end within one read, and then looks like a higher factor, which
   * would call off the very drain that made it. So a rise counts only when it is seen twice.
   */
  private List<PlacementPartition> steadyFactors(List<PlacementPartition> partitions) {
    Map<TopicPartition, Integer> before = lastFactors;
    lastFactors =
        partitions.stream()
            .collect(Collectors.toMap(PlacementPartition::id, p -> p.state().target().size()));
    return partitions.stream()
        .map(
            p -> {
              int size = p.replicas().size();
              int factor = before.getOrDefault(p.id(), size);
              return p.moving() || factor >= size
                  ? p
                  : p.withMove(p.replicas(), List.of(), p.replicas().subList(factor, size));
            })
        .toList();
  }

  /** The topics with two replicas that do not inherit their minimum ISR. */
  private static Set<String> withOwnMinIsr(Admin admin, List<PlacementPartition> partitions) {
    Set<String> own = new HashSet<>();
    describeTopics(
        admin,
        partitions.stream()
            .filter(p -> p.replicas().size() == 2)
            .map(PlacementPartition::topic)
            .collect(Collectors.toSet()),
        (topic, config) -> {
          ConfigEntry entry = config.get(MIN_ISR);
          if (entry != null && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
            own.add(topic);
          }
        });
    return own;
  }

  private static void describeTopics(
      Admin admin, Set<String> topics, BiConsumer<String, Config> each) {
    describe(admin, topics.stream().map(KafkaAdmin::topic).toList(), each);
  }

  /** Skips the resources that are gone or do not answer. */
  private static void describe(
      Admin admin, List<ConfigResource> resources, BiConsumer<String, Config> each) {
    new KafkaAdmin(admin)
        .describeConfigs(
            resources,
            (name, result) -> {
              if (!(result.failure() instanceof RetriableException)) {
                each.accept(name, result.orThrow());
              }
            });
  }

  private static @Nullable String value(Config config, String key) {
    ConfigEntry entry = config.get(key);
    return entry == null ? null : entry.value();
  }

  private static int number(Config config, String key) {
    return Integer.parseInt(Objects.requireNonNullElse(value(config, key), "1"));
  }
}
