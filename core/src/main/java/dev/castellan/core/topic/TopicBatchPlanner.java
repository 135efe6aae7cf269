package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Settles who holds each name and what each tenant has used, and plans every resource on that
 * footing. One instance plans one batch, and counts its own plans towards the tenants' limits.
 */
public final class TopicBatchPlanner {
  /** What is known of a cluster. */
  public interface Facts {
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

  private final Facts facts;
  private final Map<String, Map<String, Integer>> usageByNamespace = new HashMap<>();

  public TopicBatchPlanner(Facts facts) {
    this.facts = facts;
  }

  /**
   * A name stays with the resource that has it. A free one goes to the oldest resource that can
   * take it.
   *
   * @param rivals all of the cluster's resources whose names have one collision key
   */
  public List<Planned> plan(List<TopicRequest> rivals) {
    List<TopicRequest> ranked =
        rivals.stream()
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
    TopicState topic = facts.topic(request.desired().name());
    return id == null ? 3 : topic != null && topic.id().equals(id) ? 1 : 2;
  }

  private Planned plan(TopicRequest request, @Nullable TopicRequest holder) {
    DesiredTopic desired = request.desired();
    String name = desired.name();
    TopicState topic = facts.topic(name);
    Marker.Owner owner = owner(name);
    Marker.Closed closed = facts.markers().closed(name);
    Tenancy tenancy = facts.tenancy(desired.namespace());
    boolean marked = request.isNamedBy(owner);
    String elsewhere = topic == null ? null : facts.ownerElsewhere(topic, request.resource());
    TopicPlanningInput observed =
        new TopicPlanningInput(
            topic,
            topic == null
                ? facts.config(name)
                : TemporarySettings.withRetention(
                    topic, facts.config(name), facts.markers(), facts.defaults().settings()),
            elsewhere != null
                ? new TopicPlanningInput.Rival(name, elsewhere, true)
                : rival(name, marked ? null : owner, holder),
            closed != null && topic != null && closed.covers(topic.id()) ? closed : null,
            facts.brokers(),
            facts.defaults(),
            tenancy,
            tenancy == null || tenancy.maxPartitions() == null ? 0 : partitionsElsewhere(desired));
    TopicOwnership ownership = request.ownership().with(marked ? owner : null, request.isEdited());
    return new Planned(
        request, ownership, observed, TopicPlanner.plan(desired, ownership, observed));
  }

  /**
   * A closed topic keeps the marker of its deleted resource, which no longer stands in anyone's
   * way.
   */
  private Marker.@Nullable Owner owner(String name) {
    return facts.markers().closed(name) != null ? null : facts.markers().owner(name);
  }

  private TopicPlanningInput.@Nullable Rival rival(
      String name, Marker.@Nullable Owner other, @Nullable TopicRequest holder) {
    if (other != null) {
      return new TopicPlanningInput.Rival(name, other.namespace() + "/" + other.name());
    }
    if (holder != null) {
      return new TopicPlanningInput.Rival(
          holder.desired().name(),
          holder.desired().namespace() + "/" + holder.resource().getMetadata().getName());
    }
    String twin = facts.holderOf(name);
    return twin == null || facts.topic(name) != null
        ? null
        : new TopicPlanningInput.Rival(twin, null);
  }

  private int partitionsElsewhere(DesiredTopic desired) {
    Map<String, Integer> usage =
        usageByNamespace.computeIfAbsent(
            desired.namespace(), namespace -> new HashMap<>(facts.partitionsOf(namespace)));
    return usage.values().stream().mapToInt(Integer::intValue).sum()
        - usage.getOrDefault(desired.name(), 0);
  }
}
