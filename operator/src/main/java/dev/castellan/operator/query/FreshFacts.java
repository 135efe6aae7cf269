package dev.castellan.operator.query;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.BatchPlanner;
import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kube.ClusterKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.jspecify.annotations.Nullable;

/**
 * What the topic planner needs to know of a cluster, read now rather than from the loop's snapshot.
 */
final class FreshFacts implements BatchPlanner.Facts {
  private final Inquiry inquiry;
  private final TopicReading reading;
  private final BrokerDefaults defaults;
  private final Map<String, String> namesByCollisionKey = new HashMap<>();
  private final Map<String, Integer> partitionsOfNamespace = new HashMap<>();
  private final Map<String, String> ownersElsewhere;
  private @Nullable Set<String> settingKeys;

  /**
   * Reads every topic, and the settings of those to plan.
   *
   * @param existing the KafkaTopics of the namespace that asks
   */
  FreshFacts(Inquiry inquiry, Set<String> planned, Collection<Holding> existing) {
    this.inquiry = inquiry;
    ownersElsewhere = ownersElsewhere(inquiry);
    reading = new TopicReader(inquiry.admin()).readAll(Map.of(), planned);
    defaults =
        new BrokerReader(inquiry.admin())
            .defaults(inquiry.brokers())
            .orElse(BrokerDefaults.UNKNOWN);
    reading
        .topics()
        .keySet()
        .forEach(name -> namesByCollisionKey.put(TopicNames.collisionKey(name), name));
    for (Holding holding : existing) {
      TopicState topic = reading.topics().get(holding.topic());
      if (topic != null && topic.id().equals(holding.claim().topicId())) {
        partitionsOfNamespace.put(topic.name(), topic.partitions().size());
      }
    }
  }

  /**
   * Whether an external cluster takes a setting that our Kafka lacks. Any of its topics lists them
   * all.
   */
  boolean knows(String key) {
    if (inquiry.rules.guarded() || reading.topics().isEmpty()) {
      return !inquiry.rules.guarded();
    }
    if (settingKeys == null) {
      settingKeys =
          inquiry.settings(reading.topics().keySet().iterator().next()).stream()
              .map(ConfigEntry::name)
              .collect(Collectors.toSet());
    }
    return settingKeys.contains(key);
  }

  @Override
  public @Nullable TopicState topic(String name) {
    return reading.topics().get(name);
  }

  @Override
  public TopicConfig config(String name) {
    return reading.configs().getOrDefault(name, TopicConfig.NONE);
  }

  @Override
  public @Nullable String holderOf(String name) {
    return namesByCollisionKey.get(TopicNames.collisionKey(name));
  }

  @Override
  public @Nullable String ownerElsewhere(TopicState topic, KafkaTopic asking) {
    return ownersElsewhere.get(topic.id());
  }

  /** By topic id, the resources of the other KafkaClusters that reach this Kafka. */
  private static Map<String, String> ownersElsewhere(Inquiry inquiry) {
    KafkaCluster own = inquiry.cluster;
    Set<ClusterKey> others =
        inquiry.kube.clusters().all().stream()
            .filter(other -> other.spec().external() != null || own.spec().external() != null)
            .filter(other -> Objects.equals(other.status().clusterId(), own.status().clusterId()))
            .map(ClusterKey::of)
            .filter(key -> !key.equals(ClusterKey.of(own)))
            .collect(Collectors.toSet());
    Map<String, String> owners = new HashMap<>();
    for (Holding holding :
        others.isEmpty() ? List.<Holding>of() : Holding.list(inquiry.kube, null)) {
      if (others.contains(holding.cluster())) {
        owners.put(holding.claim().topicId(), holding.resource());
      }
    }
    return owners;
  }

  @Override
  public MarkerSet markers() {
    return inquiry.markers();
  }

  @Override
  public List<Broker> brokers() {
    return inquiry.brokers();
  }

  @Override
  public BrokerDefaults defaults() {
    return defaults;
  }

  @Override
  public Tenancy tenancy(String namespace) {
    return inquiry.tenancy;
  }

  @Override
  public Map<String, Integer> partitionsOf(String namespace) {
    return partitionsOfNamespace;
  }
}
