package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.cluster.VolumeRecord;
import dev.castellan.core.cluster.VolumeRetention;
import dev.castellan.core.cluster.VolumeReuse;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cluster's PersistentVolumes beyond their claims, and binds released ones again. It never
 * deletes one.
 */
public record PersistentVolumeReconciler(
    KubernetesClient client,
    EventRecorder events,
    Clock clock,
    KafkaCluster cluster,
    VolumeCheckCache checks) {
  /**
   * What was done.
   *
   * @param claimsChanged whether volumes were bound again, so that the inventory is out of date
   * @param unprotected why the volumes may go with their claims against the spec, if they may
   */
  public record Result(boolean claimsChanged, @Nullable String unprotected) {}

  /** What RBAC, an admission webhook and an admission policy answer. */
  private static final Set<Integer> REFUSALS =
      Set.of(
          HttpURLConnection.HTTP_FORBIDDEN,
          HttpURLConnection.HTTP_BAD_REQUEST,
          MergePatches.UNPROCESSABLE);

  /**
   * Must return before a StatefulSet is made, which would give each missing claim an empty volume.
   *
   * @param persisted as stored; null for a cluster that seems new
   * @throws SpecRefusedException if no StatefulSet may be made yet
   */
  public Result reconcile(ClusterResources seen, @Nullable PersistedClusterState persisted) {
    if (persisted != null && persisted.keepsNoData()) {
      return new Result(false, null);
    }
    Set<String> serving = persisted == null ? Set.of() : seen.servingClaims(persisted, names());
    Object inputs = inputs(seen, persisted, serving);
    Optional<Result> recent = checks.recent(uid(), inputs, clock.instant());
    if (recent.isPresent()) {
      return recent.get();
    }
    Collection<PersistentVolume> volumes;
    try {
      volumes = read(seen);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw failure;
      }
      return unprotected(failure, inputs);
    }
    boolean claimsChanged = false;
    if (!isPaused()) {
      for (VolumeReuse.Binding binding :
          new VolumeReuse(names(), persisted, seen.runningPools(), seen.claims())
              .bindings(volumes)) {
        bind(binding, seen);
        claimsChanged = true;
      }
    }
    if (claimsChanged) {
      return new Result(true, null);
    }
    try {
      if (persisted != null) {
        new VolumeRetention(cluster, persisted, seen.claims(), serving)
            .changes(volumes)
            .forEach(this::write);
      }
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_CONFLICT
          || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        throw failure;
      }
      return unprotected(failure, inputs);
    }
    return remembered(new Result(false, null), inputs);
  }

  /** Those with the cluster's labels, and those of its claims that lack them. */
  private Collection<PersistentVolume> read(ClusterResources seen) {
    Map<String, PersistentVolume> volumes = new TreeMap<>();
    client
        .persistentVolumes()
        .withLabels(VolumeRecord.labels(names()))
        .list()
        .getItems()
        .forEach(volume -> volumes.put(volume.getMetadata().getName(), volume));
    for (PersistentVolumeClaim claim : seen.claims().values()) {
      String name = claim.getSpec().getVolumeName();
      if (name != null && !name.isEmpty()) {
        volumes.computeIfAbsent(name, key -> client.persistentVolumes().withName(key).get());
      }
    }
    return volumes.values();
  }

  /**
   * The claim comes first and names the volume, so it can get no other. The volume then goes from
   * the old claim's uid straight to the new one's, and is never free for anyone else.
   */
  private void bind(VolumeReuse.Binding binding, ClusterResources seen) {
    PersistentVolumeClaim claim = seen.claims().get(ClusterNames.claim(binding.node().pod()));
    if (claim == null) {
      claim = create(ClusterResourceBuilder.claimFor(names(), binding));
    } else if (PersistedClusterState.on(claim).isEmpty()) {
      MergePatches.annotate(
          client, claim, Map.of(PersistedClusterState.ANNOTATION, binding.persisted().toJson()));
    }
    if (VolumeRecord.isBoundTo(binding.volume(), claim)) {
      return;
    }
    write(
        new PersistentVolumeBuilder(binding.volume())
            .editSpec()
            .withNewClaimRef()
            .withApiVersion(claim.getApiVersion())
            .withKind(claim.getKind())
            .withNamespace(names().namespace())
            .withName(claim.getMetadata().getName())
            .withUid(claim.getMetadata().getUid())
            .endClaimRef()
            .endSpec()
            .build());
    events.normal(
        cluster,
        "Restored",
        "Bound the released volume %s, which holds the data of node %d, to the claim %s."
            .formatted(
                binding.volume().getMetadata().getName(),
                binding.node().id(),
                claim.getMetadata().getName()));
  }

  private PersistentVolumeClaim create(PersistentVolumeClaim claim) {
    try {
      return client.resource(claim).create();
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_CONFLICT
          || client.resource(claim).get() == null) {
        throw failure;
      }
      throw new SpecRefusedException(
          Reason.NAME_CONFLICT,
          "The claim %s exists and is not this cluster's, so its node cannot get the volume %s back. Ask its owner to move its data to a claim of another name; deleting a claim can destroy what it holds."
              .formatted(claim.getMetadata().getName(), claim.getSpec().getVolumeName()));
    }
  }

  /** Fails with a conflict if the volume has changed since it was read. */
  private void write(PersistentVolume wanted) {
    Map<String, Object> values = new TreeMap<>();
    values.put("/metadata/resourceVersion", wanted.getMetadata().getResourceVersion());
    values.put("/metadata/labels", wanted.getMetadata().getLabels());
    values.put("/metadata/annotations", wanted.getMetadata().getAnnotations());
    values.put(
        "/spec/persistentVolumeReclaimPolicy", wanted.getSpec().getPersistentVolumeReclaimPolicy());
    if (wanted.getSpec().getClaimRef() != null) {
      values.put("/spec/claimRef", wanted.getSpec().getClaimRef());
    }
    MergePatches.set(client, wanted, values);
  }

  /** A refusal will last, while any other failure is worth another try at the next pass. */
  private Result unprotected(KubernetesClientException failure, Object inputs) {
    Result result =
        new Result(
            false,
            VolumeRetention.isWanted(cluster)
                ? "The volumes are not protected: deleting the namespace or a claim may delete their records. The operator could not check or set their reclaim policy: %s. It needs get, list and patch on persistentvolumes, as the chart grants. Only if the records do not matter, set storage.reclaimPolicy to Delete in each pool."
                    .formatted(MergePatches.cause(failure))
                : null);
    return REFUSALS.contains(failure.getCode()) ? remembered(result, inputs) : result;
  }

  private Result remembered(Result result, Object inputs) {
    checks.remember(uid(), inputs, result, clock.instant());
    return result;
  }

  /** All that the decisions depend on, apart from the volumes themselves. */
  private Object inputs(
      ClusterResources seen, @Nullable PersistedClusterState persisted, Set<String> serving) {
    return Arrays.asList(
        cluster.getMetadata().getGeneration(),
        isPaused(),
        persisted,
        serving,
        seen.runningPools(),
        seen.claims().values().stream()
            .map(claim -> claim.getMetadata().getResourceVersion())
            .toList());
  }

  private boolean isPaused() {
    return Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  private ClusterNames names() {
    return ClusterNames.of(cluster);
  }

  private String uid() {
    return cluster.getMetadata().getUid();
  }
}
