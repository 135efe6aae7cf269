package dev.castellan.operator.cluster;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecDigests;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Marks the nodes' pods whose restart may wait for the maintenance window. */
record PoolRestartAnnotator(DeferredRestartAnnotator annotator, ClusterObservation seen) {
  private static final Set<String> NO_RESTART =
      Set.of("spec.logging", "spec.backup", "spec.certificates", "spec.metricsAllowFrom");

  static PoolRestartAnnotator of(
      KubernetesClient client,
      OperatorSettings operator,
      PersistedClusterState persisted,
      ResourcePhase.Rendered rendered,
      ClusterObservation seen) {
    // Stricter defaults come by themselves, some time after an upgrade, unless they need approval.
    boolean oldDefaults = persisted.clientAccess().filter(ClientAccess::oldDefaults).isPresent();
    String approved =
        Optional.ofNullable(persisted.accepted())
            .map(PersistedClusterState.Accepted::approvedChange)
            .orElse("");
    return new PoolRestartAnnotator(
        DeferredRestartAnnotator.of(
            client,
            operator,
            List.of(rendered.rules(), oldDefaults),
            List.of(rendered.access().restartToken(), persisted.clusterId(), approved)),
        seen);
  }

  PoolResources annotated(PoolResources wanted) {
    return new PoolResources(
        wanted.pool(), wanted.configMap(), annotator.annotated(wanted.statefulSet()));
  }

  /** Returns the pool's pods as they are now. */
  List<Pod> mark(PoolResources wanted) {
    String pool = wanted.pool().name();
    StatefulSet set = wanted.statefulSet();
    StatefulSet live = seen.objects().statefulSets().get(set.getMetadata().getName());
    List<Pod> pods =
        seen.objects().pods().values().stream()
            .filter(pod -> ClusterResources.poolOf(pod).equals(pool))
            .toList();
    return wanted.pool().leaving() || !annotator.changesUnasked(set, live) || isEdited(pool)
        ? pods
        : annotator.mark(set, live, pods);
  }

  /** Whether the spec has changed for this pool too, as it can while no operator runs. */
  private boolean isEdited(String pool) {
    Service headless = seen.objects().headless();
    String applied = headless == null ? null : Annotations.get(headless, SpecDigests.ANNOTATION);
    return applied == null
        || SpecDigests.of(seen.cluster().spec()).changedSince(SpecDigests.parse(applied)).stream()
            .filter(field -> !NO_RESTART.contains(field))
            .anyMatch(
                field ->
                    !field.startsWith("spec.pools[") || field.equals("spec.pools[" + pool + "]"));
  }
}
