package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.workload.MergePatches;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each pool's ConfigMap and StatefulSet, and its claims' size. None of it needs a running
 * Kafka.
 */
public record StatefulSetReconciler(
    KubernetesClient client, EventRecorder events, KafkaCluster cluster) {
  /**
   * A pool after its objects were applied.
   *
   * @param statefulSet null while it is being made anew
   * @param problem what could not be done, and holds up nothing else
   */
  public record Applied(
      ConfigMap configMap, @Nullable StatefulSet statefulSet, @Nullable ReadyCondition problem) {}

  /**
   * @param beforeOrphaning runs before the StatefulSet is deleted around its pods
   */
  public Applied apply(PoolResources wanted, ClusterResources seen, Runnable beforeOrphaning) {
    String name = wanted.statefulSet().getMetadata().getName();
    ConfigMap files = seen.configMaps().get(name);
    StatefulSet live = seen.statefulSets().get(name);
    if (wanted.pool().leaving() && files != null && live != null) {
      // The spec no longer says what its pods are like, so they stay as they are while they drain.
      return new Applied(files, scale(live, wanted.pool().persisted().replicas()), null);
    }
    if (files == null) {
      files = writer().apply(wanted.configMap(), null);
    }
    Optional<ReadyCondition> cannotGrow =
        wanted.pool().leaving()
            ? Optional.empty()
            : new VolumeClaimReconciler(client, events, cluster).grow(wanted.pool(), seen);
    // The StatefulSet goes first: if it is refused, its pods must still find their own settings.
    StatefulSet applied = applyStatefulSet(wanted, live, cannotGrow.isEmpty(), beforeOrphaning);
    return new Applied(writer().apply(wanted.configMap(), files), applied, cannotGrow.orElse(null));
  }

  /** Sets a pool's replicas to what the scaling planner decided. */
  public void scale(PoolResources wanted, StatefulSet live, int replicas) {
    if (wanted.pool().leaving()) {
      scale(live, replicas);
    } else {
      writer()
          .apply(
              new StatefulSetBuilder(withClaimsOf(live, wanted.statefulSet()))
                  .editSpec()
                  .withReplicas(replicas)
                  .endSpec()
                  .build(),
              live);
    }
  }

  /** Deletes the objects of every pool but these, once it has no replicas. Its claims stay. */
  public void removeOthers(Set<String> pools, ClusterResources seen) {
    for (StatefulSet set : seen.statefulSets().values()) {
      String pool = ClusterResources.poolOf(set);
      if (!pools.contains(pool) && set.getSpec().getReplicas() == 0) {
        client.resource(set).delete();
        events.normal(
            cluster, "Deleted", "Removed the drained pool " + pool + ". Its claims are kept.");
      }
    }
    seen.configMaps().values().stream()
        .filter(
            map ->
                !pools.contains(ClusterResources.poolOf(map))
                    && !seen.statefulSets().containsKey(map.getMetadata().getName()))
        .forEach(map -> client.resource(map).delete());
  }

  private @Nullable StatefulSet applyStatefulSet(
      PoolResources wanted,
      @Nullable StatefulSet live,
      boolean claimsFit,
      Runnable beforeOrphaning) {
    if (live == null) {
      return writer().apply(wanted.statefulSet(), null);
    }
    if (live.isMarkedForDeletion()) {
      return null;
    }
    // Applied even if it is to be replaced, so that one which Kubernetes would refuse is found out
    // while the old one stands.
    StatefulSet applied = writer().apply(withClaimsOf(live, wanted.statefulSet()), live);
    if (!claimsFit
        || wanted.pool().leaving()
        || live.getSpec().getVolumeClaimTemplates().stream()
            .allMatch(claim -> describes(claim, wanted.pool()))) {
      return applied;
    }
    beforeOrphaning.run();
    // Claim templates cannot change. The pods run on, and the next StatefulSet adopts them.
    client.resource(applied).withPropagationPolicy(DeletionPropagation.ORPHAN).delete();
    events.normal(
        cluster,
        "Updated",
        "Making StatefulSet "
            + live.getMetadata().getName()
            + " anew for its changed storage. No pod restarts.");
    return null;
  }

  private OwnedResourceWriter writer() {
    return new OwnedResourceWriter(client, events, ClusterResourceBuilder.owner(cluster));
  }

  private StatefulSet scale(StatefulSet live, int replicas) {
    return live.getSpec().getReplicas() == replicas
        ? live
        : MergePatches.merge(client, live, Map.of("spec", Map.of("replicas", replicas)));
  }

  private static StatefulSet withClaimsOf(StatefulSet live, StatefulSet wanted) {
    return new StatefulSetBuilder(wanted)
        .editSpec()
        .withVolumeClaimTemplates(live.getSpec().getVolumeClaimTemplates())
        .endSpec()
        .build();
  }

  private static boolean describes(PersistentVolumeClaim template, PoolPlan pool) {
    return VolumeClaimReconciler.requested(template).compareTo(pool.size()) == 0
        && Objects.equals(template.getSpec().getStorageClassName(), pool.storageClass());
  }
}
