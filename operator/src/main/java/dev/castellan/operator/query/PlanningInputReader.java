package dev.castellan.operator.query;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicBatchPlanner;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicListing;
import org.jspecify.annotations.Nullable;

/**
 * What the topic planner needs to know of a cluster, read now rather than from the controller's
 * cache.
 */
final class PlanningInputReader implements TopicBatchPlanner.ClusterView {
  private final QueryContext context;
  private final Set<String> names;
  private final TopicReading reading;
  private final BrokerDefaults defaults;
  private final Map<String, String> namesByCollisionKey = new HashMap<>();
  private final Map<String, Integer> partitionsOfNamespace = new HashMap<>();
  private final Map<String, String> ownersElsewhere;

  /**
   * Reads every topic's name, the topics to plan, and those that count towards a tenant's limit.
   *
   * @param existing the KafkaTopics of the namespace that asks
   */
  PlanningInputReader(
      QueryContext context, Set<String> planned, Collection<TopicOwnerSummary> existing) {
    this.context = context;
    ownersElsewhere = context.ownersElsewhere();
    TopicReader reader = new TopicReader(context.admin());
    reader.requireTopicIds();
    names =
        KafkaFutures.await(new KafkaAdmin(context.admin()).listTopics()).stream()
            .map(TopicListing::name)
            .collect(Collectors.toSet());
    Set<String> described = new HashSet<>(planned);
    if (context.tenancy.maxPartitions() != null) {
      existing.forEach(owner -> described.add(owner.topic()));
    }
    described.retainAll(names);
    reading = reader.read(described, planned);
    defaults =
        new BrokerReader(context.admin())
            .defaults(context.brokers())
            .orElse(BrokerDefaults.UNKNOWN);
    names.forEach(name -> namesByCollisionKey.put(TopicNames.collisionKey(name), name));
    for (TopicOwnerSummary owner : existing) {
      TopicState topic = reading.topics().get(owner.topic());
      if (topic != null && topic.id().equals(owner.claim().topicId())) {
        partitionsOfNamespace.put(topic.name(), topic.partitions().size());
      }
    }
  }

  boolean takesUnknownSetting(String key) {
    return context.source.takesUnknownSetting(key, names);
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

  @Override
  public MarkerSet markers() {
    return context.markers();
  }

  @Override
  public List<Broker> brokers() {
    return context.brokers();
  }

  @Override
  public BrokerDefaults defaults() {
    return defaults;
  }

  @Override
  public Tenancy tenancy(String namespace) {
    return context.tenancy;
  }

  @Override
  public Map<String, Integer> partitionsOf(String namespace) {
    return partitionsOfNamespace;
  }
}
