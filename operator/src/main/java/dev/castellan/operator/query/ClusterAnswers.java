package dev.castellan.operator.query;

import dev.castellan.core.placement.Broker;
import dev.castellan.core.placement.Layout;
import dev.castellan.core.placement.Partition;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.Plan;
import dev.castellan.core.placement.Wishes;
import dev.castellan.core.report.ClusterReport;
import dev.castellan.core.report.ClusterReport.Load;
import dev.castellan.core.report.ClusterReport.UnhealthyPartition;
import dev.castellan.core.report.ClusterReport.Voter;
import dev.castellan.core.report.ClusterReport.WaitingTopic;
import dev.castellan.core.report.RebalanceReport;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.Condition;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.reassign.LayoutReader;
import dev.castellan.operator.kafka.reassign.Reassignments;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.DescribeMetadataQuorumOptions;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.jspecify.annotations.Nullable;

/** The answers about a cluster as a whole. */
final class ClusterAnswers {
  private static final int MOST_UNHEALTHY = 50;
  private static final int MOST_WAITING = 100;
  private static final List<String> WORST_FIRST =
      List.of("offline", "under min ISR", "under-replicated");

  private ClusterAnswers() {}

  static ClusterReport status(Inquiry inquiry) {
    ClusterReport last = ClusterReport.fromStatus(inquiry.cluster, List.of());
    Layout layout = layout(inquiry);
    List<Partition> partitions =
        layout.partitions().stream().filter(partition -> inquiry.sees(partition.topic())).toList();
    List<UnhealthyPartition> unhealthy = unhealthy(inquiry, partitions);
    QuorumInfo quorum = quorum(inquiry);
    boolean home = inquiry.tenancy.home();
    List<WaitingTopic> waiting = home ? waitingElsewhere(inquiry) : List.of();
    return new ClusterReport(
        last.cluster(),
        last.version(),
        home
            ? last.conditions()
            : last.conditions().stream().map(ClusterAnswers::withoutMessage).toList(),
        last.nodes(),
        quorum == null ? last.activeController() : Integer.valueOf(quorum.leaderId()),
        quorum == null ? List.of() : voters(quorum),
        layout.brokers().stream()
            .sorted(Comparator.comparingInt(Broker::id))
            .map(broker -> load(broker, partitions))
            .toList(),
        unhealthy.stream().limit(MOST_UNHEALTHY).toList(),
        unhealthy.size(),
        home ? last.hold() : null,
        waiting.stream().limit(MOST_WAITING).toList(),
        waiting.size(),
        inquiry.gaps());
  }

  /** The cluster's owner may have no right to list the KafkaTopics of its tenants. */
  private static List<WaitingTopic> waitingElsewhere(Inquiry inquiry) {
    return WaitingTopic.among(
        inquiry.kube.topics().all().stream()
            .filter(topic -> !topic.getMetadata().getNamespace().equals(inquiry.namespace)),
        inquiry.reference());
  }

  static RebalanceReport rebalance(Inquiry inquiry, Reassignments reassignments) {
    if (!inquiry.tenancy.home()) {
      throw new UnanswerableException(
          "A rebalance moves every tenant's topics. Ask from the cluster's own namespace.");
    }
    if (!inquiry.rules.guarded()) {
      throw new UnanswerableException(
          "Castellan does not rebalance an external cluster. Use spec.assignment for a topic that must move.");
    }
    Set<String> pinned =
        reassignments
            .assignments(inquiry.cluster)
            .orElseThrow(
                () ->
                    new UnanswerableException(
                        "The operator is still reading the cluster's KafkaTopics. Ask again in a moment."))
            .keySet();
    Layout layout = layout(inquiry);
    Plan plan = PlacementPlanner.plan(layout, Wishes.rebalance(pinned));
    if (plan.rebalanceObstacle() != null) {
      throw new UnanswerableException(plan.rebalanceObstacle());
    }
    return RebalanceReport.of(inquiry.reference(), layout, plan);
  }

  private static Layout layout(Inquiry inquiry) {
    LayoutReader reader = new LayoutReader(inquiry.admin());
    return reader.layout(reader.topics().values());
  }

  private static List<UnhealthyPartition> unhealthy(Inquiry inquiry, List<Partition> partitions) {
    List<Partition> ailing =
        partitions.stream()
            .filter(p -> p.leader() == Partition.NO_LEADER || p.underReplicated())
            .toList();
    Set<String> topics = ailing.stream().map(Partition::topic).collect(Collectors.toSet());
    Map<String, TopicConfig> configs =
        new TopicReader(inquiry.admin()).read(topics, topics).configs();
    return ailing.stream()
        .map(
            p -> {
              int minIsr =
                  Math.min(
                      configs.getOrDefault(p.topic(), TopicConfig.NONE).minIsr(),
                      p.replicas().size());
              int rank = p.leader() == Partition.NO_LEADER ? 0 : p.isr().size() < minIsr ? 1 : 2;
              return new UnhealthyPartition(
                  p.topic(), p.id().partition(), WORST_FIRST.get(rank), p.replicas(), p.isr());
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
  private static @Nullable QuorumInfo quorum(Inquiry inquiry) {
    Answer<QuorumInfo> answer =
        Answer.to(
            inquiry
                .admin()
                .describeMetadataQuorum(
                    new DescribeMetadataQuorumOptions().timeoutMs(LayoutReader.TIMEOUT_MS / 2))
                .quorumInfo());
    if (answer.failure() != null && !answer.withheld()) {
      inquiry.gap("the quorum, which did not answer.");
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

  private static Load load(Broker broker, List<Partition> partitions) {
    List<Partition> held =
        partitions.stream()
            .filter(partition -> partition.replicas().contains(broker.id()))
            .toList();
    return new Load(
        broker.id(),
        broker.live(),
        held.size(),
        (int) held.stream().filter(partition -> partition.leader() == broker.id()).count(),
        broker.live() ? held.stream().mapToLong(Partition::bytes).sum() : null);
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
