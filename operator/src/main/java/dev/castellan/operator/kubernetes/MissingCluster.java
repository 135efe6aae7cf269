package dev.castellan.operator.kubernetes;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Words the status of a resource for which no KafkaCluster is found. */
public final class MissingCluster {
  private MissingCluster() {}

  /**
   * @param cluster the one that the resource names, if any
   * @param local the names of those in the resource's namespace
   */
  public static ReadyCondition explain(
      OperatorSettings settings,
      String namespace,
      @Nullable ClusterKey cluster,
      List<String> local) {
    Reason reason = Reason.CLUSTER_NOT_FOUND;
    String message;
    if (cluster != null) {
      message =
          settings.watches(cluster.namespace())
              ? "KafkaCluster %s does not exist. Apply it, and this goes ahead by itself, or correct spec.cluster."
                  .formatted(cluster)
              : "KafkaCluster %s is in a namespace that this operator does not watch. Add the namespace to its install, or correct spec.cluster."
                  .formatted(cluster);
    } else if (local.isEmpty()) {
      message =
          "Namespace %s has no KafkaCluster. Apply one, and this goes ahead by itself, or name one elsewhere in spec.cluster."
              .formatted(namespace);
    } else {
      reason = Reason.INVALID_SPEC;
      message =
          "spec.cluster is missing and namespace %s has several KafkaClusters. Set spec.cluster.name to one of %s."
              .formatted(namespace, String.join(", ", local));
    }
    return new ReadyCondition(reason, message);
  }
}
