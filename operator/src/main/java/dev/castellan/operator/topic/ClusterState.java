package dev.castellan.operator.topic;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.BatchPlanner;
import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.Snapshot;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.guard.ChangeFeed;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.topic.deletion.ClusterView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** What the loop of one cluster knows. For the loop's thread only. */
final class ClusterState implements ClusterView {
  final ClusterKey key;
  final Snapshot snapshot = new Snapshot();
  final Roster roster = new Roster();
  final Tenancies tenancies;
  final Ownership ownership;
  final TopicOwners owners;

  /** The observer reads it too, for the markers. */
  volatile KafkaCluster cluster;

  List<Broker> brokers = List.of();
  BrokerDefaults defaults = BrokerDefaults.UNKNOWN;
  @Nullable GroupReading groups;

  private final KafkaConnections kafka;
  private final Markers markers;
  private final ChangeFeed changes;
  private final Consumer<String> wake;

  /**
   * @param wake has the resources of a collision key planned again
   */
  ClusterState(
      Kube kube,
      KafkaConnections kafka,
      KafkaCluster cluster,
      TopicOwners owners,
      Consumer<String> wake) {
    this.owners = owners;
    this.wake = wake;
    this.kafka = kafka;
    this.cluster = cluster;
    key = ClusterKey.of(cluster);
    tenancies = new Tenancies(kube.namespaces());
    boolean guarded = cluster.spec().external() == null;
    markers = guarded ? Markers.inKafka(this::admin) : Markers.inMemory();
    ownership = new Ownership(markers, guarded);
    changes = new ChangeFeed(kafka);
  }

  BatchPlanner.Facts facts() {
    return new PlanningFacts();
  }

  /** The topics, counted for the cluster's status. */
  KafkaClusterStatus.TopicCounts counts() {
    List<String> ignored =
        cluster.spec().topics() == null ? null : cluster.spec().topics().ignore();
    int managed = 0;
    int unmanaged = 0;
    int underReplicated = 0;
    int offline = 0;
    for (TopicState topic : snapshot.topics()) {
      String name = topic.name();
      if (roster.withKey(TopicNames.collisionKey(name)).stream()
          .anyMatch(member -> member.owns(topic))) {
        managed++;
      } else if (!TopicNames.isInternal(name)
          && !Globs.anyMatches(ignored, name)
          && markers.current().closed(name) == null) {
        unmanaged++;
      }
      if (!Snapshot.isSettling(topic)) {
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
  Optional<GroupReading> groups() {
    return Optional.ofNullable(groups);
  }

  @Override
  public Markers markers() {
    return markers;
  }

  @Override
  public ChangeFeed changes() {
    return changes;
  }

  @Override
  public boolean hasResource(String namespace, String name) {
    return roster.get(namespace + "/" + name) != null;
  }

  @Override
  public boolean isDeclared(String topic) {
    return roster.withKey(TopicNames.collisionKey(topic)).stream()
        .anyMatch(member -> member.asksFor(topic));
  }

  @Override
  public boolean isDeclaredIn(String namespace, String topic) {
    return roster.withKey(TopicNames.collisionKey(topic)).stream()
        .filter(member -> member.namespace().equals(namespace))
        .anyMatch(member -> member.asksFor(topic));
  }

  @Override
  public void deleted(String topic, String topicId) {
    snapshot.deleted(topic, topicId);
  }

  @Override
  public void altered(String topic, TopicConfig config) {
    snapshot.altered(topic, config);
    wake.accept(TopicNames.collisionKey(topic));
  }

  @Override
  public Map<String, String> defaults() {
    return defaults.settings();
  }

  @Override
  public List<TopicState> managedTopics() {
    List<TopicState> managed = new ArrayList<>();
    for (Member member : roster.all()) {
      TopicState topic = snapshot.topic(member.topicName);
      if (topic != null && member.owns(topic) && markers.current().closed(topic.name()) == null) {
        managed.add(topic);
      }
    }
    return managed;
  }

  private final class PlanningFacts implements BatchPlanner.Facts {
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
      Map<String, Integer> partitions = new HashMap<>();
      for (Member member : roster.all()) {
        TopicState topic =
            member.namespace().equals(namespace) ? snapshot.topic(member.topicName) : null;
        if (topic != null && member.owns(topic)) {
          partitions.put(topic.name(), topic.partitions().size());
        }
      }
      return partitions;
    }
  }
}
