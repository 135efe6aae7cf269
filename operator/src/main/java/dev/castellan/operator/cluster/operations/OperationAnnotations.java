package dev.castellan.operator.cluster.operations;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The restart and rebalance annotations. The value last acted on is recorded beside each, so a
 * value acts once, across restarts of the operator, and removing it does nothing.
 */
public record OperationAnnotations(KubernetesClient client) {
  /** On a pod: it was there when a restart was asked for. Its replacement does not carry it. */
  static final String RESTART_DUE = "castellan.dev/restart-due";

  private static final String RESTART_ACCEPTED = "castellan.dev/restart-accepted";

  static @Nullable String restart(KafkaCluster cluster) {
    return pending(cluster, Annotations.RESTART, RESTART_ACCEPTED);
  }

  static @Nullable String rebalance(KafkaCluster cluster) {
    return pending(cluster, Annotations.REBALANCE, Annotations.REBALANCE_DONE);
  }

  /** Marks the pods first: a crash in between then repeats the marking and loses nothing. */
  void acceptRestart(KafkaCluster cluster, String value) {
    ClusterNodeMapper.list(client, cluster).forEach(pod -> annotate(pod, RESTART_DUE, value));
    annotate(cluster, RESTART_ACCEPTED, value);
  }

  void finishRebalance(KafkaCluster cluster, String value) {
    annotate(cluster, Annotations.REBALANCE_DONE, value);
  }

  private static @Nullable String pending(KafkaCluster cluster, String asked, String answered) {
    String value = Annotations.get(cluster, asked);
    return Objects.equals(value, Annotations.get(cluster, answered)) ? null : value;
  }

  private void annotate(HasMetadata resource, String key, String value) {
    MergePatches.annotate(client, resource, Map.of(key, value));
  }
}
