package dev.castellan.operator.cluster;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kube.Conditions;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.Priority;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The warning that a cluster's volumes may go with their claims. It is absent when all is well. */
record VolumesCondition(Kube kube, KafkaCluster cluster) {
  static final String TYPE = "VolumesUnprotected";

  /** Comes after {@link StatusReport#outcome}, which writes the conditions that it started from. */
  void report(@Nullable String problem) {
    KafkaClusterStatus before =
        Objects.requireNonNullElse(kube.status().latest(cluster), KafkaClusterStatus.EMPTY);
    boolean warned = Condition.find(before.conditions(), TYPE).isPresent();
    if (problem == null && !warned) {
      return;
    }
    if (problem != null && !warned) {
      kube.events().warning(cluster, TYPE, problem);
    }
    kube.status()
        .update(cluster, Priority.READINESS, KafkaClusterStatus.EMPTY, now -> with(now, problem));
  }

  private KafkaClusterStatus with(KafkaClusterStatus status, @Nullable String problem) {
    List<Condition> conditions = Objects.requireNonNullElse(status.conditions(), List.of());
    return new KafkaClusterStatus(
        problem == null
            ? Conditions.without(conditions, TYPE)
            : Conditions.with(
                conditions,
                TYPE,
                true,
                "ReclaimPolicyNotSet",
                problem,
                Objects.requireNonNullElse(cluster.getMetadata().getGeneration(), 0L),
                kube.clock().instant()),
        status.observedGeneration(),
        status.clusterId(),
        status.version(),
        status.metadataVersion(),
        status.activeController(),
        status.nodes(),
        status.listeners(),
        status.topics(),
        status.hold(),
        status.tombstones(),
        status.limitations(),
        status.pendingChange(),
        status.approvedChange());
  }
}
