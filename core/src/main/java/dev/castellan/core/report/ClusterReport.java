package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's health.
 *
 * @param unhealthy the worst partitions, of {@code unhealthyCount}
 * @param waitingTopics the first of {@code waitingTopicCount} KafkaTopics that are not Ready. The
 *     operator names only those of other namespaces, and only to the cluster's own
 * @param gaps what could not be found out, and why
 */
public record ClusterReport(
    ClusterRef cluster,
    @Nullable String version,
    List<Condition> conditions,
    List<Node> nodes,
    @Nullable Integer activeController,
    List<Voter> quorum,
    List<Load> brokers,
    List<UnhealthyPartition> unhealthy,
    int unhealthyCount,
    KafkaClusterStatus.@Nullable Hold hold,
    KafkaClusterStatus.@Nullable PendingRestart pendingRestart,
    List<WaitingTopic> waitingTopics,
    int waitingTopicCount,
    List<String> gaps) {

  /**
   * A member of the metadata quorum.
   *
   * @param lag the records of the metadata log that it has yet to copy
   */
  public record Voter(int id, long lag) {}

  /** What one broker carries. */
  public record Load(int id, boolean alive, int replicas, int leaders, @Nullable Long bytes) {}

  /** A partition that is offline, under its minimum ISR, or under-replicated. */
  public record UnhealthyPartition(
      String topic, int partition, String problem, List<Integer> replicas, List<Integer> isr) {}

  /**
   * A KafkaTopic that is not Ready.
   *
   * @param resource as namespace/name
   */
  public record WaitingTopic(String resource, String reason, String message) {
    /** Those of the topics that are on this cluster, or ask for it, and are not Ready; by name. */
    public static List<WaitingTopic> among(Stream<KafkaTopic> topics, ClusterRef cluster) {
      return topics
          .filter(topic -> isOn(topic, cluster))
          .flatMap(topic -> of(topic).stream())
          .sorted(Comparator.comparing(WaitingTopic::resource))
          .toList();
    }

    private static boolean isOn(KafkaTopic topic, ClusterRef cluster) {
      String namespace = topic.getMetadata().getNamespace();
      return Optional.ofNullable(topic.status().cluster())
          .or(() -> Optional.ofNullable(topic.spec().cluster()))
          .map(
              own ->
                  new ClusterRef(
                      own.name(), Objects.requireNonNullElse(own.namespace(), namespace)))
          .map(cluster::equals)
          .orElse(namespace.equals(cluster.namespace()));
    }

    private static Optional<WaitingTopic> of(KafkaTopic topic) {
      String name = topic.getMetadata().getNamespace() + "/" + topic.getMetadata().getName();
      Optional<Condition> ready = Condition.find(topic.status().conditions(), Condition.READY);
      if (ready.isEmpty()) {
        return Optional.of(
            new WaitingTopic(name, "Pending", "The operator has not reported on it yet."));
      }
      return ready
          .filter(condition -> !condition.holds())
          .map(condition -> new WaitingTopic(name, condition.reason(), condition.message()));
    }
  }

  /** What the resource alone tells, for when Kafka or the operator does not answer. */
  public static ClusterReport fromStatus(KafkaCluster cluster, List<String> gaps) {
    KafkaClusterStatus status = cluster.status();
    return new ClusterReport(
        new ClusterRef(cluster.getMetadata().getName(), cluster.getMetadata().getNamespace()),
        status.version(),
        Objects.requireNonNullElse(status.conditions(), List.of()),
        Objects.requireNonNullElse(status.nodes(), List.of()),
        status.activeController(),
        List.of(),
        List.of(),
        List.of(),
        0,
        status.hold(),
        status.pendingRestart(),
        List.of(),
        0,
        gaps);
  }

  public ClusterReport withWaitingTopics(List<WaitingTopic> listed, int count) {
    return new ClusterReport(
        cluster,
        version,
        conditions,
        nodes,
        activeController,
        quorum,
        brokers,
        unhealthy,
        unhealthyCount,
        hold,
        pendingRestart,
        listed,
        count,
        gaps);
  }

  /**
   * Whether the cluster is Ready, was seen whole, has no backup that is behind, and has no
   * unhealthy partition, held deletion or KafkaTopic that is not Ready.
   */
  public boolean healthy() {
    return Condition.holding(conditions, Condition.READY).isPresent()
        && Condition.find(conditions, BackupStatus.BACKED_UP).stream().allMatch(Condition::holds)
        && unhealthyCount == 0
        && hold == null
        && waitingTopicCount == 0
        && gaps.isEmpty();
  }
}
