package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Grows a cluster's claims and keeps its persisted state on them. It never deletes one, and gives
 * none an owner.
 */
public record VolumeClaimReconciler(
    KubernetesClient client, EventRecorder events, KafkaCluster cluster) {

  static Quantity requested(PersistentVolumeClaim claim) {
    return claim.getSpec().getResources().getRequests().getOrDefault("storage", new Quantity("0"));
  }

  /** A node refuses another cluster's volume, so one that is ready proves whose it has. */
  static boolean isServing(NodeState state, PersistedClusterState persisted) {
    return state.ready()
        && persisted.clusterId().equals(state.annotation(PodAnnotations.CLUSTER_ID));
  }

  /**
   * Copies the persisted state to each node's claim. One that names another cluster keeps its own,
   * until a node has started on it and so proved it wrong.
   */
  public void record(PersistedClusterState persisted, List<NodeState> nodes) {
    for (NodeState state : nodes) {
      PersistentVolumeClaim claim = state.claim();
      if (claim == null) {
        continue;
      }
      Optional<PersistedClusterState> carried = PersistedClusterState.on(claim);
      boolean foreign =
          carried.filter(other -> !other.clusterId().equals(persisted.clusterId())).isPresent();
      if (!carried.equals(Optional.of(persisted)) && (!foreign || isServing(state, persisted))) {
        MergePatches.metadata(
            client,
            claim,
            Map.of(
                "annotations",
                Map.of(PersistedClusterState.ANNOTATION, persisted.toJson()),
                "labels",
                ClusterResourceBuilder.claimLabels(persisted.name(), state.node().pool())));
      }
    }
  }

  /**
   * Asks for the pool's size on each of its claims that has less. Only a bound claim can grow.
   *
   * @return why Kubernetes will not, if it will not
   */
  Optional<ReadyCondition> grow(PoolPlan pool, ClusterResources seen) {
    for (ClusterNode node : pool.nodes(ClusterNames.of(cluster))) {
      PersistentVolumeClaim claim = seen.claims().get(ClusterNames.claim(node.pod()));
      if (claim == null
          || claim.getStatus() == null
          || !"Bound".equals(claim.getStatus().getPhase())
          || requested(claim).compareTo(pool.size()) >= 0) {
        continue;
      }
      String name = claim.getMetadata().getName();
      try {
        MergePatches.merge(
            client,
            claim,
            Map.of(
                "spec",
                Map.of(
                    "resources", Map.of("requests", Map.of("storage", pool.size().toString())))));
        events.normal(
            cluster,
            "Updated",
            "Asked for the claim %s to grow from %s to %s."
                .formatted(name, requested(claim), pool.size()));
      } catch (KubernetesClientException failure) {
        if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN
            && failure.getCode() != MergePatches.UNPROCESSABLE) {
          throw failure;
        }
        return Optional.of(
            new ReadyCondition(
                Reason.INVALID_SPEC,
                "spec.pools[%s].storage.size is %s, but the claim %s cannot grow: %s. Allow expansion in its StorageClass, or set the size back to %s."
                    .formatted(
                        pool.name(),
                        pool.size(),
                        name,
                        MergePatches.cause(failure),
                        requested(claim))));
      }
    }
    return Optional.empty();
  }
}
