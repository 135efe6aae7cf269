package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's health.
 *
 * @param unhealthy the worst partitions, of {@code unhealthyCount}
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
        gaps);
  }

  /**
   * Whether the cluster is Ready, was seen whole, and has no unhealthy partition or held deletion.
   */
  public boolean healthy() {
    return Condition.holding(conditions, Condition.READY).isPresent()
        && unhealthyCount == 0
        && hold == null
        && gaps.isEmpty();
  }
}
