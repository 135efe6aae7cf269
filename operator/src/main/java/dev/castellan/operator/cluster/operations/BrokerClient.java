package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.model.Broker;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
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
    Map<Integer, Boolean> registered =
        new BrokerReader(admin)
            .brokers().stream().collect(Collectors.toMap(Broker::id, Broker::alive));
    List<ConfigResource> serving =
        nodes.stream()
            .filter(n -> n.ready() && registered.getOrDefault(n.id(), false))
            .map(n -> KafkaAdmin.broker(n.id()))
            .toList();
    Map<InternalTopic, Integer> creationFactors = new EnumMap<>(InternalTopic.class);
    describe(
        admin,
        serving,
        (id, config) -> {
          ConfigEntry cordon = config.get(CORDON);
          setCordoned(Integer.parseInt(id), cordon != null && "*".equals(cordon.value()));
          for (InternalTopic internal : InternalTopic.values()) {
            creationFactors.merge(internal, number(config, internal.factorKey()), Math::min);
          }
        });
    LayoutReader reader = new LayoutReader(admin);
    List<PlacementPartition> partitions = reader.partitions(reader.topics().values());
    if (nodes.stream().allMatch(ObservedNode::wanted)) {
      lastFactors = Map.of();
    } else {
      partitions = steadyFactors(partitions);
    }
    boolean rolling = nodes.stream().anyMatch(ObservedNode::outdated);
    Predicate<PlacementPartition> needsMinIsr =
        p ->
            InternalTopic.isOne(p.topic())
                || (rolling && !p.state().isr().containsAll(p.replicas()));
    return new ObservedBrokers(
        registered,
        Stream.concat(cordoned.stream(), uncordonable.stream()).collect(Collectors.toSet()),
        partitions,
        minIsr(admin, partitions.stream().filter(needsMinIsr)),
        minIsrTrails ? withOwnMinIsr(admin, partitions) : Set.of(),
        creationFactors);
  }

  /** Each topic's minimum ISR in force. One that could not be read is left out. */
  static Map<String, Integer> minIsr(Admin admin, Stream<PlacementPartition> partitions) {
    Map<String, Integer> minimums = new HashMap<>();
    describe(
        admin, topics(partitions), (topic, config) -> minimums.put(topic, number(config, MIN_ISR)));
    return minimums;
  }

  void setMinIsr(Admin admin, String topic, int replicas) {
    set(admin, KafkaAdmin.topic(topic), MIN_ISR, Integer.toString(replicas));
  }

  void cordon(Admin admin, int id, boolean on) {
    if (uncordonable.remove(id)) {
      return;
    }
    try {
      set(admin, KafkaAdmin.broker(id), CORDON, on ? "*" : null);
      setCordoned(id, on);
    } catch (InvalidConfigurationException refused) {
      if (!on || !String.valueOf(refused.getMessage()).contains("metadata.version")) {
        throw refused;
      }
      uncordonable.add(id);
    }
  }

  private void setCordoned(int id, boolean on) {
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
    describe(
        admin,
        topics(partitions.stream().filter(p -> p.replicas().size() == 2)),
        (topic, config) -> {
          ConfigEntry entry = config.get(MIN_ISR);
          if (entry != null && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
            own.add(topic);
          }
        });
    return own;
  }

  private static List<ConfigResource> topics(Stream<PlacementPartition> partitions) {
    return partitions.map(PlacementPartition::topic).distinct().map(KafkaAdmin::topic).toList();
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

  private static void set(
      Admin admin, ConfigResource resource, String key, @Nullable String value) {
    KafkaFutures.await(
        new KafkaAdmin(admin).alterConfig(resource, List.of(KafkaAdmin.change(key, value))));
  }

  private static int number(Config config, String key) {
    ConfigEntry entry = config.get(key);
    return entry == null || entry.value() == null ? 1 : Integer.parseInt(entry.value());
  }
}
