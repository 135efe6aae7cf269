package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicPlanningInput.NameConflict;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which resource gets each name and what each tenant has used, and plans every resource
 * accordingly. One instance plans one batch, and counts its own plans towards the tenants' limits.
 */
public final class TopicBatchPlanner {
  /** What is known of a cluster. */
  public interface ClusterView {
    @Nullable TopicState topic(String name);

    TopicConfig config(String name);

    /** The existing topic that has this name's {@link TopicNames#collisionKey}. */
    @Nullable String holderOf(String name);

    MarkerSet markers();

    /** The KafkaTopic, as namespace/name, that owns this topic through another KafkaCluster. */
    @Nullable String ownerElsewhere(TopicState topic, KafkaTopic asking);

    List<Broker> brokers();

    BrokerDefaults defaults();

    /** Null when the cluster does not admit the namespace. */
    @Nullable Tenancy tenancy(String namespace);

    /** The number of partitions of each topic that the namespace's resources own. */
    Map<String, Integer> partitionsOf(String namespace);
  }

  /** A decision, and what it was based on. */
  public record Planned(
      TopicRequest request,
      TopicOwnership ownership,
      TopicPlanningInput observed,
      TopicDecision decision) {}

  private final ClusterView cluster;
  private final Map<String, Map<String, Integer>> usageByNamespace = new HashMap<>();

  public TopicBatchPlanner(ClusterView cluster) {
    this.cluster = cluster;
  }

  /**
   * A name stays with the resource that has it. A free one goes to the oldest resource that can
   * take it.
   *
   * @param requests all of the cluster's resources whose names have one collision key
   */
  public List<Planned> plan(List<TopicRequest> requests) {
    List<TopicRequest> ranked =
        requests.stream()
            .sorted(
                Comparator.comparingInt(this::rank)
                    .thenComparing(TopicRequest::createdAt)
                    .thenComparingLong(TopicRequest::arrival))
            .toList();
    List<Planned> plans = new ArrayList<>();
    TopicRequest holder = null;
    for (TopicRequest request : ranked) {
      Planned plan = plan(request, holder);
      plans.add(plan);
      boolean has = plan.ownership().marked() || plan.ownership().topicId() != null;
      boolean takes =
          !(plan.decision() instanceof TopicDecision.Refuse)
              && !request.resource().isMarkedForDeletion()
              && !request.resource().onlyRequests();
      if (holder == null && (has || takes)) {
        holder = request;
      }
      Map<String, Integer> usage = usageByNamespace.get(request.desired().namespace());
      if (usage != null && takes) {
        usage.put(
            request.desired().name(), TopicPlanner.partitions(request.desired(), plan.observed()));
      }
    }
    return plans;
  }

  private int rank(TopicRequest request) {
    if (request.isNamedBy(owner(request.desired().name()))) {
      return 0;
    }
    String id = request.ownership().topicId();
    TopicState topic = cluster.topic(request.desired().name());
    return id == null ? 3 : topic != null && topic.id().equals(id) ? 1 : 2;
  }

  private Planned plan(TopicRequest request, @Nullable TopicRequest holder) {
    DesiredTopic desired = request.desired();
    String name = desired.name();
    TopicState topic = cluster.topic(name);
    Marker.Owner owner = owner(name);
    Marker.Closed closed = cluster.markers().closed(name);
    Tenancy tenancy = cluster.tenancy(desired.namespace());
    boolean marked = request.isNamedBy(owner);
    String elsewhere = topic == null ? null : cluster.ownerElsewhere(topic, request.resource());
    TopicPlanningInput observed =
        new TopicPlanningInput(
            topic,
            topic == null
                ? cluster.config(name)
                : TemporarySettings.withRetention(
                    topic, cluster.config(name), cluster.markers(), cluster.defaults().settings()),
            elsewhere != null
                ? new NameConflict(name, elsewhere, true)
                : conflict(name, marked ? null : owner, holder),
            closed != null && topic != null && closed.covers(topic.id()) ? closed : null,
            cluster.brokers(),
            cluster.defaults(),
            tenancy,
            tenancy == null || tenancy.maxPartitions() == null ? 0 : partitionsElsewhere(desired));
    TopicOwnership ownership = request.ownership().with(marked ? owner : null, request.isEdited());
    TopicDecision decision = TopicPlanner.plan(desired, ownership, observed);
    Marker.Restoring restore = cluster.markers().restoring(name);
    if (restore != null && !standsDuringRestore(decision)) {
      decision = TopicRefusals.restoring(restore, desired, observed);
    }
    return new Planned(request, ownership, observed, decision);
  }

  /** A topic under restore has other settings than it will have, so nothing is judged by them. */
  private static boolean standsDuringRestore(TopicDecision decision) {
    return decision instanceof TopicDecision.Refuse refusal
        && refusal.reason() != Reason.ADOPTION_NEEDS_APPROVAL;
  }

  /** A closed topic keeps the marker of its deleted resource, which no longer blocks another. */
  private Marker.@Nullable Owner owner(String name) {
    return cluster.markers().closed(name) != null ? null : cluster.markers().owner(name);
  }

  private @Nullable NameConflict conflict(
      String name, Marker.@Nullable Owner other, @Nullable TopicRequest holder) {
    if (other != null) {
      return new NameConflict(name, other.namespace() + "/" + other.name(), false);
    }
    if (holder != null) {
      return new NameConflict(
          holder.desired().name(),
          holder.desired().namespace() + "/" + holder.resource().getMetadata().getName(),
          false);
    }
    String colliding = cluster.holderOf(name);
    return colliding == null || cluster.topic(name) != null
        ? null
        : new NameConflict(colliding, null, false);
  }

  private int partitionsElsewhere(DesiredTopic desired) {
    Map<String, Integer> usage =
        usageByNamespace.computeIfAbsent(
            desired.namespace(), namespace -> new HashMap<>(cluster.partitionsOf(namespace)));
    return usage.values().stream().mapToInt(Integer::intValue).sum()
        - usage.getOrDefault(desired.name(), 0);
  }
}
