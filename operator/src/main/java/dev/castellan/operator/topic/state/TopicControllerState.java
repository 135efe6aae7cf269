package dev.castellan.operator.topic.state;

import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicBatchPlanner;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicMetadataCache;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.GuardActivityPoller;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.topic.deletion.DeletionContext;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** What the controller of one cluster knows. For the controller's thread only. */
public final class TopicControllerState implements DeletionContext {
  public final ClusterKey key;
  public final TopicMetadataCache snapshot = new TopicMetadataCache();
  public final TopicIndex index = new TopicIndex();
  public final TenancyCache tenancies;

  public final TopicOwnerIndex owners;

  private volatile KafkaCluster cluster;
  private List<Broker> brokers = List.of();
  private BrokerDefaults defaults = BrokerDefaults.UNKNOWN;
  private @Nullable GroupReading groups;

  private final KafkaConnections kafka;
  private final MarkerCache markers;
  private final GuardActivityPoller changes;
  private final StatusWriter writer;
  private final Set<String> changedKeys = new LinkedHashSet<>();

  public TopicControllerState(
      NamespaceCache namespaces,
      StatusWriter writer,
      KafkaConnections kafka,
      KafkaCluster cluster,
      MarkerCache markers,
      TopicOwnerIndex owners) {
    this.owners = owners;
    this.writer = writer;
    this.kafka = kafka;
    this.cluster = cluster;
    key = ClusterKey.of(cluster);
    tenancies = new TenancyCache(namespaces);

    this.markers = markers;

    changes = new GuardActivityPoller(kafka);
  }

  public void update(KafkaCluster newer) {
    KafkaCluster before = cluster;
    cluster = newer;
    if (Annotations.isTrue(before, Annotations.PAUSED)
        != Annotations.isTrue(newer, Annotations.PAUSED)) {
      index.all().forEach(tracked -> tracked.followCluster(newer));
      allChanged();
    }
    if (!Objects.equals(before.spec().tenants(), newer.spec().tenants())) {
      tenancies.forget();
      allChanged();
    }
  }

  public void update(List<Broker> polled, @Nullable BrokerDefaults polledDefaults) {
    if (!polled.equals(brokers)) {
      index.all().forEach(TrackedTopic::forgetRefusal);
    }
    brokers = polled;
    defaults = Objects.requireNonNullElse(polledDefaults, defaults);
  }

  public void update(GroupReading polled) {
    groups = polled;
  }

  /** Notes that what the resources with this key were planned on has changed. */
  public void changed(String collisionKey) {
    changedKeys.add(collisionKey);
  }

  public void allChanged() {
    index.all().forEach(tracked -> changed(tracked.key));
  }

  public List<String> takeChangedKeys() {
    List<String> keys = List.copyOf(changedKeys);
    changedKeys.clear();
    return keys;
  }

  /** The latest status, written yet or not. */
  public KafkaTopicStatus status(TrackedTopic tracked) {
    return Objects.requireNonNullElse(writer.latest(tracked.resource()), KafkaTopicStatus.EMPTY);
  }

  public Optional<Condition> readyCondition(TrackedTopic tracked) {
    return Condition.find(status(tracked).conditions(), Condition.READY);
  }

  public TopicBatchPlanner.ClusterView clusterView() {
    return new PlannerView();
  }

  /** The topics, counted for the cluster's status. */
  public KafkaClusterStatus.TopicCounts counts() {
    List<String> ignored = DeletionRules.of(cluster.spec()).policy().ignore();
    int managed = 0;
    int unmanaged = 0;
    int underReplicated = 0;
    int offline = 0;
    for (TopicState topic : snapshot.topics()) {
      String name = topic.name();
      if (index.withKey(TopicNames.collisionKey(name)).stream()
          .anyMatch(tracked -> tracked.owns(topic))) {
        managed++;
      } else if (!TopicNames.isInternal(name)
          && !Globs.anyMatches(ignored, name)
          && markers.current().closed(name) == null) {
        unmanaged++;
      }
      if (!TopicMetadataCache.awaitsBrokers(topic)) {
        underReplicated += topic.underReplicatedPartitions();
        offline += topic.offlinePartitions();
      }
    }
    return new KafkaClusterStatus.TopicCounts(managed, unmanaged, underReplicated, offline);
  }

  @Override
  public KafkaCluster cluster() {
    return cluster;
  }

  @Override
  public List<DeletionRequest> pendingDeletions() {
    return index.all().stream()
        .filter(tracked -> tracked.phase() == TopicPhase.DELETING)
        .map(tracked -> DeletionRequest.of(tracked.resource()))
        .toList();
  }

  @Override
  public Admin admin() {
    return kafka.admin(cluster);
  }

  @Override
  public List<Broker> brokers() {
    return brokers;
  }

  @Override
  public @Nullable TopicState topic(String name) {
    return snapshot.topic(name);
  }

  /** Empty until groups have been read. */
  public Optional<GroupReading> groups() {
    return Optional.ofNullable(groups);
  }

  @Override
  public MarkerCache markers() {
    return markers;
  }

  @Override
  public GuardActivityPoller changes() {
    return changes;
  }

  @Override
  public boolean hasResource(String namespace, String name) {
    return index.get(namespace + "/" + name) != null;
  }

  @Override
  public boolean isDeclared(String topic) {
    return index.withKey(TopicNames.collisionKey(topic)).stream()
        .anyMatch(tracked -> tracked.asksFor(topic));
  }

  @Override
  public boolean isDeclaredIn(String namespace, String topic) {
    return index.withKey(TopicNames.collisionKey(topic)).stream()
        .filter(tracked -> tracked.namespace().equals(namespace))
        .anyMatch(tracked -> tracked.asksFor(topic));
  }

  @Override
  public void deleted(String topic, String topicId) {
    snapshot.deleted(topic, topicId);
  }

  @Override
  public void altered(String topic, TopicConfig config) {
    snapshot.altered(topic, config);
    changed(TopicNames.collisionKey(topic));
  }

  @Override
  public Map<String, String> defaults() {
    return defaults.settings();
  }

  @Override
  public List<TopicState> managedTopics() {
    return ownedTopics(tracked -> markers.current().closed(tracked.topicName) == null).toList();
  }

  private Stream<TopicState> ownedTopics(Predicate<TrackedTopic> owner) {
    return index.all().stream()
        .filter(owner)
        .flatMap(one -> Stream.ofNullable(topic(one.topicName)).filter(one::owns));
  }

  private final class PlannerView implements TopicBatchPlanner.ClusterView {
    @Override
    public @Nullable String ownerElsewhere(TopicState topic, KafkaTopic asking) {
      return owners.elsewhere(asking, key, topic.id());
    }

    @Override
    public @Nullable TopicState topic(String name) {
      return snapshot.topic(name);
    }

    @Override
    public TopicConfig config(String name) {
      return Objects.requireNonNullElse(snapshot.config(name), TopicConfig.NONE);
    }

    @Override
    public @Nullable String holderOf(String name) {
      return snapshot.holderOf(name);
    }

    @Override
    public MarkerSet markers() {
      return markers.current();
    }

    @Override
    public List<Broker> brokers() {
      return brokers;
    }

    @Override
    public BrokerDefaults defaults() {
      return defaults;
    }

    @Override
    public @Nullable Tenancy tenancy(String namespace) {
      return tenancies.of(cluster, namespace);
    }

    @Override
    public Map<String, Integer> partitionsOf(String namespace) {
      return ownedTopics(tracked -> tracked.namespace().equals(namespace))
          .collect(Collectors.toMap(TopicState::name, t -> t.partitions().size(), (a, b) -> a));
    }
  }
}
