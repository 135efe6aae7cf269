package dev.castellan.operator.query;

import dev.castellan.core.access.UserOwnership;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.jspecify.annotations.Nullable;

/**
 * One cluster as one namespace may see it, for the length of one question. Reads happen on first
 * use.
 */
final class QueryContext {
  final KafkaCluster cluster;
  final String namespace;
  final Tenancy tenancy;
  final DeletionRules rules;

  final QuerySource source;

  private final KafkaConnections kafka;
  private final TopicResourceReader resources;
  private final PodFinder pods;
  private final Clock clock;
  private final List<String> gaps = new ArrayList<>();
  private @Nullable List<Broker> brokers;
  private @Nullable MarkerSet markers;
  private @Nullable Map<String, TopicOwnerSummary> topicOwners;

  QueryContext(
      KafkaConnections kafka,
      TopicResourceReader resources,
      PodFinder pods,
      Clock clock,
      KafkaCluster cluster,
      String namespace,
      Tenancy tenancy) {
    this.resources = resources;
    this.pods = pods;
    this.clock = clock;
    this.kafka = kafka;
    this.cluster = cluster;
    this.namespace = namespace;
    this.tenancy = tenancy;
    this.rules = DeletionRules.of(cluster.spec());
    source =
        cluster.spec().external() == null
            ? new ManagedQuerySource(this, new GuardClient(kafka))
            : new ExternalQuerySource(this, resources.client());
  }

  Instant now() {
    return clock.instant();
  }

  Optional<String> podAt(String address) {
    return pods.podAt(address);
  }

  @Nullable KafkaTopic resourceOf(Marker.Owner owner) {
    return resources.get(owner.namespace(), owner.name());
  }

  Map<String, String> ownersElsewhere() {
    return resources.ownersElsewhere(cluster);
  }

  ClusterRef reference() {
    return ClusterKey.of(cluster).toRef();
  }

  Admin admin() {
    return kafka.admin(cluster);
  }

  List<Broker> brokers() {
    if (brokers == null) {
      brokers = new BrokerReader(admin()).brokers();
    }
    return brokers;
  }

  MarkerSet markers() {
    if (markers == null) {
      markers = source.markers();
    }
    return markers;
  }

  /** Takes a copy of these markers, which a plan may change, in place of reading them. */
  void useMarkers(MarkerSet known) {
    markers = new MarkerSet();
    known.records().forEach(markers::add);
  }

  /** The resources that have a topic on this cluster, by that topic's name. */
  Map<String, TopicOwnerSummary> topicOwners() {
    if (topicOwners == null) {
      ClusterKey key = ClusterKey.of(cluster);
      topicOwners =
          resources.list(cluster.spec().tenants() == null ? key.namespace() : null).stream()
              .filter(owner -> key.equals(owner.cluster()))
              .collect(
                  Collectors.toMap(
                      TopicOwnerSummary::topic, owner -> owner, (first, second) -> first));
    }
    return topicOwners;
  }

  /** The KafkaUsers that are bound to this cluster. */
  List<KafkaUser> users() {
    ClusterKey key = ClusterKey.of(cluster);
    return resources
        .list(KafkaUser.class, cluster.spec().tenants() == null ? key.namespace() : null)
        .stream()
        .filter(
            user -> {
              ClusterRef bound = user.status().cluster();
              return bound != null
                  && key.equals(ClusterKey.of(bound, user.getMetadata().getNamespace()));
            })
        .toList();
  }

  /** What Castellan has made for users on an external cluster, by principal. */
  Map<String, UserOwnership> userOwnerships() {
    String id = KafkaFutures.await(new KafkaAdmin(admin()).describeCluster().clusterId());
    return new UserOwnershipStore(resources.client(), clock, ClusterKey.of(cluster))
        .read(String.valueOf(id));
  }

  /** Null for an unmanaged topic. A closed one keeps the marker of a resource that is gone. */
  Marker.@Nullable Owner owner(String topic) {
    return markers().closed(topic) == null ? markers().owner(topic) : null;
  }

  Marker.@Nullable Closed closed(TopicState topic) {
    Marker.Closed closed = markers().closed(topic.name());
    return closed != null && closed.topicId().equals(topic.id()) ? closed : null;
  }

  /** Tenants' prefixes can overlap, so a name within this one's may still be another's topic. */
  boolean sees(String topic) {
    if (tenancy.home()) {
      return true;
    }
    if (!tenancy.covers(topic) || TopicNames.isInternal(topic)) {
      return false;
    }
    Marker.Owner owner = owner(topic);
    Marker.Closed closed = markers().closed(topic);
    String holder = owner != null ? owner.namespace() : closed != null ? closed.namespace() : null;
    return holder == null ? !tenancy.overlaps() : holder.equals(namespace);
  }

  /** Fails unless Kafka has the topic, and the namespace may see it. */
  TopicState existingTopic(String name) {
    TopicState topic =
        sees(name)
            ? new TopicReader(admin()).read(Set.of(name), Set.of()).topics().get(name)
            : null;
    if (topic == null) {
      throw noSuchTopic(name);
    }
    return topic;
  }

  /**
   * One message for a topic that does not exist and for another tenant's, so that neither can be
   * told.
   */
  QueryFailedException noSuchTopic(String name) {
    String where = tenancy.home() ? "" : " that the namespace " + namespace + " may use";
    return new QueryFailedException(
        "%s has no topic %s%s. Check the name with: kubectl get ckt"
            .formatted(ClusterKey.of(cluster), ClientText.quote(name), where));
  }

  /** The topics that belong in a list: visible, and not internal, ignored or deleted. */
  List<TopicState> listed() {
    return new TopicReader(admin())
        .readAll(Map.of(), Set.of()).topics().values().stream()
            .filter(
                topic ->
                    !TopicNames.isInternal(topic.name())
                        && !Globs.anyMatches(rules.policy().ignore(), topic.name()))
            .filter(topic -> sees(topic.name()) && closed(topic) == null)
            .sorted(Comparator.comparing(TopicState::name))
            .toList();
  }

  /** Every setting of a topic, the inherited ones too. */
  Collection<ConfigEntry> settings(String topic) {
    return KafkaFutures.await(new KafkaAdmin(admin()).describeConfig(KafkaAdmin.topic(topic)))
        .entries();
  }

  /** Those whose names pass the test. */
  GroupReading groups(Predicate<String> wanted) {
    GroupReading groups = GroupReader.read(admin(), wanted);
    if (!groups.complete()) {
      gap("some groups, whose coordinator did not answer.");
    }
    if (groups.listRefused() || !source.listsAllGroups()) {
      gap("groups that Kafka hides, since the operator lacks Describe on the cluster.");
    }
    if (!groups.undescribed().isEmpty()) {
      gap(
          "the members of some groups, since the operator lacks Describe on them or on a topic that they read.");
    }
    return groups;
  }

  /** Notes something that the answer lacks, in words that follow "Not known:". */
  void gap(String what) {
    gaps.add(what);
  }

  List<String> gaps() {
    return List.copyOf(gaps);
  }

  static @Nullable String text(@Nullable Instant time) {
    return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
