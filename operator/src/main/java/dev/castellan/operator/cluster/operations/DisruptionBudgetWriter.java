package dev.castellan.operator.cluster.operations;

import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.jspecify.annotations.Nullable;

/**
 * Writes a cluster's PodDisruptionBudget, with a whole number in minAvailable: for maxUnavailable
 * or a percentage, Kubernetes adds up the StatefulSets' replicas, and so overlooks pods that have
 * no owner. It allows as many evictions as there are ready pods above that number, so the number
 * must rise before pods are added.
 */
public record DisruptionBudgetWriter(KubernetesClient client, EventRecorder events) {

  /**
   * @param pods how many exist or are about to
   */
  public void write(KafkaCluster cluster, int pods, boolean allowsEviction) {
    apply(cluster, allowsEviction ? Math.max(0, pods - 1) : pods, null);
  }

  /** Makes the budget, if there is one, allow no eviction among this many pods. */
  public void close(KafkaCluster cluster, int pods) {
    PodDisruptionBudget live = read(cluster);
    if (live != null && minAvailable(live) < pods) {
      apply(cluster, pods, live);
    }
  }

  /**
   * Whether none of this many pods can be evicted, or is about to be. Asks the API server, since
   * the write that should have closed the budget may have failed.
   */
  boolean isClosed(KafkaCluster cluster, int pods) {
    PodDisruptionBudget live = read(cluster);
    return live != null
        && minAvailable(live) >= pods
        && (live.getStatus() == null || live.getStatus().getDisruptedPods().isEmpty());
  }

  private @Nullable PodDisruptionBudget read(KafkaCluster cluster) {
    return client
        .resources(PodDisruptionBudget.class)
        .inNamespace(cluster.getMetadata().getNamespace())
        .withName(ClusterResourceBuilder.disruptionBudgetName(cluster))
        .get();
  }

  private static int minAvailable(PodDisruptionBudget budget) {
    IntOrString minimum = budget.getSpec().getMinAvailable();
    return minimum == null || minimum.getIntVal() == null ? 0 : minimum.getIntVal();
  }

  /**
   * It selects the very pods that the operator counts. One that is not ready may always be evicted:
   * it serves no one, and would otherwise block a drain for ever.
   */
  private void apply(KafkaCluster cluster, int minAvailable, @Nullable PodDisruptionBudget live) {
    var owner = ClusterResourceBuilder.owner(cluster);
    PodDisruptionBudget wanted =
        new PodDisruptionBudgetBuilder()
            .withMetadata(
                owner.metadata(ClusterResourceBuilder.disruptionBudgetName(cluster)).build())
            .withNewSpec()
            .withMinAvailable(new IntOrString(minAvailable))
            .withUnhealthyPodEvictionPolicy("AlwaysAllow")
            .withNewSelector()
            .addToMatchLabels(Labels.CLUSTER, cluster.getMetadata().getName())
            .addNewMatchExpression()
            .withKey(Labels.POOL)
            .withOperator("Exists")
            .endMatchExpression()
            .endSelector()
            .endSpec()
            .build();
    new OwnedResourceWriter(client, events, owner).apply(wanted, live);
  }
}
