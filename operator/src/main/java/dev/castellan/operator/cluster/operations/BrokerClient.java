package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.operations.Brokers;
import dev.castellan.core.operations.Node;
import dev.castellan.core.placement.Partition;
import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.Answers;
import dev.castellan.operator.kafka.reassign.LayoutReader;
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
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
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
  private static final int TOPICS_PER_REQUEST = 250;

  private final Set<Integer> cordoned = new HashSet<>();

  /** Brokers taken as cordoned because the metadata version is too old for a real cordon. */
  private final Set<Integer> uncordonable = new HashSet<>();

  private Map<TopicPartition, Integer> lastFactors = Map.of();

  /**
   * @param minIsrTrails whether the cluster's minimum ISR has yet to rise
   */
  Brokers read(Admin admin, List<Node> nodes, boolean minIsrTrails) {
    LayoutReader reader = new LayoutReader(admin);
    Map<Integer, Boolean> registered = new HashMap<>();
    reader.brokers().forEach(broker -> registered.put(broker.id(), !broker.isFenced()));
    List<ConfigResource> serving =
        nodes.stream()
            .filter(n -> n.ready() && registered.getOrDefault(n.id(), false))
            .map(n -> broker(n.id()))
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
    List<Partition> partitions = reader.partitions(reader.topics().values());
    if (nodes.stream().allMatch(Node::wanted)) {
      lastFactors = Map.of();
    } else {
      partitions = steadyFactors(partitions);
    }
    boolean rolling = nodes.stream().anyMatch(Node::outdated);
    Set<String> needed =
        partitions.stream()
            .filter(
                p ->
                    InternalTopic.isOne(p.topic())
                        || (rolling && !p.isr().containsAll(p.replicas())))
            .map(Partition::topic)
            .collect(Collectors.toSet());
    Map<InternalTopic, Integer> creationFactors = new EnumMap<>(InternalTopic.class);
    for (InternalTopic internal : InternalTopic.values()) {
      configs
          .values()
          .forEach(
              config ->
                  creationFactors.merge(internal, number(config, internal.factorKey()), Math::min));
    }
    return new Brokers(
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
    AlterConfigOp change =
        new AlterConfigOp(
            new ConfigEntry(MIN_ISR, Integer.toString(replicas)), AlterConfigOp.OpType.SET);
    Answers.await(
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)),
                new AlterConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS))
            .all());
  }

  void cordon(Admin admin, int id, boolean on) {
    if (uncordonable.remove(id)) {
      return;
    }
    AlterConfigOp change =
        new AlterConfigOp(
            new ConfigEntry(CORDON, "*"),
            on ? AlterConfigOp.OpType.SET : AlterConfigOp.OpType.DELETE);
    try {
      Answers.await(
          admin
              .incrementalAlterConfigs(
                  Map.of(broker(id), List.of(change)),
                  new AlterConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS))
              .all());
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
    Answers.await(
        admin
            .unregisterBroker(id, new UnregisterBrokerOptions().timeoutMs(LayoutReader.TIMEOUT_MS))
            .all());
  }

  /**
   * A short move can begin and end within one read, and then looks like a higher factor, which
   * would call off the very drain that made it. So a rise counts only when it is seen twice.
   */
  private List<Partition> steadyFactors(List<Partition> partitions) {
    Map<TopicPartition, Integer> before = lastFactors;
    lastFactors =
        partitions.stream().collect(Collectors.toMap(Partition::id, p -> p.target().size()));
    return partitions.stream()
        .map(
            p -> {
              int size = p.replicas().size();
              int factor = before.getOrDefault(p.id(), size);
              return p.moving() || factor >= size
                  ? p
                  : new Partition(
                      p.id(),
                      p.replicas(),
                      List.of(),
                      p.replicas().subList(factor, size),
                      p.isr(),
                      p.leader(),
                      0);
            })
        .toList();
  }

  /** The topics with two replicas that do not inherit their minimum ISR. */
  private static Set<String> withOwnMinIsr(Admin admin, List<Partition> partitions) {
    Set<String> own = new HashSet<>();
    describeTopics(
        admin,
        partitions.stream()
            .filter(p -> p.replicas().size() == 2)
            .map(Partition::topic)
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
    List<ConfigResource> all =
        topics.stream().map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic)).toList();
    Batches.of(all, TOPICS_PER_REQUEST).forEach(batch -> describe(admin, batch, each));
  }

  private static void describe(
      Admin admin, List<ConfigResource> resources, BiConsumer<String, Config> each) {
    for (var answer :
        admin
            .describeConfigs(
                resources, new DescribeConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS))
            .values()
            .entrySet()) {
      try {
        each.accept(answer.getKey().name(), Answers.await(answer.getValue()));
      } catch (RetriableException goneOrSilent) {
        continue;
      }
    }
  }

  private static @Nullable String value(Config config, String key) {
    ConfigEntry entry = config.get(key);
    return entry == null ? null : entry.value();
  }

  private static int number(Config config, String key) {
    return Integer.parseInt(Objects.requireNonNullElse(value(config, key), "1"));
  }

  private static ConfigResource broker(int id) {
    return new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
  }
}
