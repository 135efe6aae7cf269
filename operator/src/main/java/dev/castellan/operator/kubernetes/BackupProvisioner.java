package dev.castellan.operator.kubernetes;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a cluster's backup workers. It is called at the start of each reconcile of the cluster. */
public interface BackupProvisioner {
  /**
   * Why spec.backup is not in force.
   *
   * @param pending the change, if it only lacks approval
   */
  record Refusal(ReadyCondition ready, @Nullable PendingChange pending) {}

  /** Throws nothing for the API server's failures, which must not hold up the nodes. */
  Optional<Refusal> reconcile(KafkaCluster cluster);

  /** The workers' pods that the last reconcile left to restart in the maintenance window. */
  default List<String> waitingForWindow(KafkaCluster cluster) {
    return List.of();
  }

  /** Whether a worker that starts now would find a broker. */
  static boolean hasBroker(KafkaCluster cluster) {
    return Stream.ofNullable(cluster.status().nodes())
        .flatMap(List::stream)
        .anyMatch(node -> node.ready() && node.roles().contains(Pool.Role.BROKER));
  }
}
