package dev.castellan.operator.query;

import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.core.placement.ThrottleRate;
import dev.castellan.core.report.ClusterReport;
import dev.castellan.core.report.ClusterReport.Load;
import dev.castellan.core.report.ClusterReport.UnhealthyPartition;
import dev.castellan.core.report.ClusterReport.Voter;
import dev.castellan.core.report.ClusterReport.WaitingTopic;
import dev.castellan.core.report.RebalanceReport;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import dev.castellan.operator.kafka.reassignment.LeaderTrafficReader;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.ResourceCache;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The answers about a cluster as a whole. */
record ClusterQueryHandler(
    ResourceCache<KafkaTopic> resources,
    ReassignmentService reassignments,
    LeaderTrafficReader traffic) {
  private static final int MOST_UNHEALTHY = 50;
  private static final int MOST_WAITING = 100;
  private static final List<String> WORST_FIRST =
      List.of("offline", "under min ISR", "under-replicated");

  ClusterReport status(QueryContext context) {
    ClusterReport last = ClusterReport.fromStatus(context.cluster, List.of());
    ReplicaLayout layout = layout(context);
    List<PlacementPartition> partitions =
        layout.partitions().stream().filter(partition -> context.sees(partition.topic())).toList();
    List<UnhealthyPartition> unhealthy = unhealthy(context, partitions);
    QuorumInfo quorum = quorum(context);
    boolean home = context.tenancy.home();
    List<WaitingTopic> waiting = home ? waitingElsewhere(context) : List.of();
    return new ClusterReport(
        last.cluster(),
        last.version(),
        home
            ? last.conditions()
            : last.conditions().stream().map(ClusterQueryHandler::withoutMessage).toList(),
        last.nodes(),
        quorum == null ? last.activeController() : Integer.valueOf(quorum.leaderId()),
        quorum == null ? List.of() : voters(quorum),
        layout.brokers().stream()
            .sorted(Comparator.comparingInt(PlacementBroker::id))
            .map(broker -> load(broker, partitions))
            .toList(),
        unhealthy.stream().limit(MOST_UNHEALTHY).toList(),
        unhealthy.size(),
        home ? last.hold() : null,
        last.pendingRestart(),
        waiting.stream().limit(MOST_WAITING).toList(),
        waiting.size(),
        context.gaps());
  }

  /** The cluster's owner may have no right to list the KafkaTopics of its tenants. */
  private List<WaitingTopic> waitingElsewhere(QueryContext context) {
    return WaitingTopic.among(
        resources.all().stream()
            .filter(topic -> !topic.getMetadata().getNamespace().equals(context.namespace)),
        context.reference());
  }

  RebalanceReport rebalance(QueryContext context) {
    if (!context.tenancy.home()) {
      throw new QueryFailedException(
          "A rebalance moves every tenant's topics. Ask from the cluster's own namespace.");
    }
    if (context.cluster.spec().external() != null) {
      throw new QueryFailedException(
          "Castellan does not rebalance an external cluster. Use spec.assignment for a topic that must move.");
    }
    Set<String> pinned =
        reassignments
            .assignments(context.cluster)
            .orElseThrow(
                () ->
                    new QueryFailedException(
                        "The operator is still reading the cluster's KafkaTopics. Ask again in a moment."))
            .keySet();
    Optional<String> badThrottle = ThrottleRate.problem(context.cluster);
    if (badThrottle.isPresent()) {
      throw new QueryFailedException(badThrottle.get());
    }
    ReplicaLayout sizes = layout(context);
    Optional<Map<TopicPartition, Long>> rates =
        traffic.read(context.cluster, sizes, reassignments.recentTraffic(context.cluster));
    ReplicaLayout layout = rates.map(sizes::withTraffic).orElse(sizes);
    PlacementPlan plan = PlacementPlanner.plan(layout, PlacementRequest.rebalance(pinned));
    if (plan.rebalanceBlockedBy() != null) {
      throw new QueryFailedException(plan.rebalanceBlockedBy());
    }
    return RebalanceReport.of(
        context.reference(), layout, plan, ThrottleRate.of(context.cluster), rates.isPresent());
  }

  private static ReplicaLayout layout(QueryContext context) {
    LayoutReader reader = new LayoutReader(context.admin());
    return reader.layout(reader.topics().values());
  }

  private static List<UnhealthyPartition> unhealthy(
      QueryContext context, List<PlacementPartition> partitions) {
    List<PlacementPartition> unhealthy =
        partitions.stream()
            .filter(p -> p.state().offline() || p.state().underReplicated())
            .toList();
    Set<String> topics =
        unhealthy.stream().map(PlacementPartition::topic).collect(Collectors.toSet());
    Map<String, TopicConfig> configs =
        new TopicReader(context.admin()).read(topics, topics).configs();
    return unhealthy.stream()
        .map(
            p -> {
              int minIsr =
                  Math.min(
                      configs.getOrDefault(p.topic(), TopicConfig.NONE).minIsr(),
                      p.replicas().size());
              int rank = p.state().offline() ? 0 : p.state().isr().size() < minIsr ? 1 : 2;
              return new UnhealthyPartition(
                  p.topic(),
                  p.id().partition(),
                  WORST_FIRST.get(rank),
                  p.replicas(),
                  p.state().isr());
            })
        .sorted(
            Comparator.<UnhealthyPartition>comparingInt(p -> WORST_FIRST.indexOf(p.problem()))
                .thenComparing(UnhealthyPartition::topic)
                .thenComparingInt(UnhealthyPartition::partition))
        .toList();
  }

  /**
   * Null where there is none to see: under ZooKeeper, on many hosted clusters, and during an
   * election.
   */
  private static @Nullable QuorumInfo quorum(QueryContext context) {
    KafkaResult<QuorumInfo> answer =
        KafkaResult.to(new KafkaAdmin(context.admin(), KafkaAdmin.TIMEOUT_MS / 2).describeQuorum());
    if (answer.failure() != null && !answer.isDeniedOrUnsupported()) {
      context.gap("the quorum, which did not answer.");
    }
    return answer.value();
  }

  private static List<Voter> voters(QuorumInfo quorum) {
    long end =
        quorum.voters().stream().mapToLong(QuorumInfo.ReplicaState::logEndOffset).max().orElse(0);
    return quorum.voters().stream()
        .map(voter -> new Voter(voter.replicaId(), end - Math.max(0, voter.logEndOffset())))
        .toList();
  }

  private static Load load(PlacementBroker broker, List<PlacementPartition> partitions) {
    List<PlacementPartition> held =
        partitions.stream()
            .filter(partition -> partition.replicas().contains(broker.id()))
            .toList();
    return new Load(
        broker.id(),
        broker.state().alive(),
        held.size(),
        (int) held.stream().filter(partition -> partition.state().isLedBy(broker.id())).count(),
        broker.state().alive() ? held.stream().mapToLong(PlacementPartition::bytes).sum() : null);
  }

  /** A cluster's message can name any tenant's topics. */
  private static Condition withoutMessage(Condition condition) {
    return new Condition(
        condition.type(),
        condition.status(),
        condition.reason(),
        "The cluster's owner sees the details.",
        condition.lastTransitionTime(),
        condition.observedGeneration());
  }
}
