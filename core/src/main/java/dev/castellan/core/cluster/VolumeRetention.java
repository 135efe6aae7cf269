package dev.castellan.core.cluster;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides the reclaim policy and the record of each bound volume, and which released ones the
 * cluster has moved on from.
 *
 * @param claims the cluster's, by name
 * @param serving the claims whose pods are ready under this cluster id, which proves whose data
 *     their volumes hold
 */
public record VolumeRetention(
    KafkaCluster cluster,
    PersistedClusterState state,
    Map<String, PersistentVolumeClaim> claims,
    Set<String> serving) {

  /** Whether any pool asks for volumes that outlive their claims. */
  public static boolean isWanted(KafkaCluster cluster) {
    return pools(cluster).stream()
        .anyMatch(pool -> !PoolPlanner.isEphemeral(pool) && !asksForDelete(pool));
  }

  /**
   * The volumes that must change, as they should be. The bound ones come first: if the writes are
   * cut short, a claim then has two volumes to choose from and not none.
   */
  public List<PersistentVolume> changes(Collection<PersistentVolume> volumes) {
    List<PersistentVolume> bound = new ArrayList<>();
    List<PersistentVolume> outdated = new ArrayList<>();
    for (PersistentVolume volume : volumes) {
      Optional<PersistentVolumeClaim> claim =
          claims.values().stream().filter(one -> VolumeRecord.isBoundTo(volume, one)).findFirst();
      if (claim.isPresent()) {
        nodeOf(claim.get().getMetadata().getName())
            .map(node -> wanted(volume, claim.get(), node))
            .filter(wanted -> !wanted.equals(volume))
            .ifPresent(bound::add);
      } else if (VolumeRecord.on(volume).filter(this::isOutdated).isPresent()) {
        outdated.add(annotated(volume, VolumeRecord.REUSE, "false"));
      }
    }
    bound.addAll(outdated);
    return bound;
  }

  private PersistentVolume wanted(
      PersistentVolume volume, PersistentVolumeClaim claim, ClusterNode node) {
    PersistentVolume recorded = withRecord(volume, claim, node);
    Optional<Pool> pool =
        pools(cluster).stream().filter(one -> one.name().equals(node.pool())).findFirst();
    if (pool.filter(VolumeRetention::asksForDelete).isPresent()) {
      return withOriginalPolicy(recorded, claim);
    }
    // The spec no longer says what a removed pool asked for, so its volumes keep what they got.
    boolean decided = pool.isEmpty() && VolumeRecord.on(volume).isPresent();
    String policy = volume.getSpec().getPersistentVolumeReclaimPolicy();
    return decided || VolumeRecord.RETAIN.equals(policy)
        ? recorded
        : withPolicy(recorded, VolumeRecord.RETAIN, policy);
  }

  /** A volume that is said to hold another cluster's data keeps saying so until it is disproved. */
  private PersistentVolume withRecord(
      PersistentVolume volume, PersistentVolumeClaim claim, ClusterNode node) {
    if (serving.contains(claim.getMetadata().getName())) {
      return annotated(
          VolumeRecord.written(volume, names(), state, node), VolumeRecord.REUSE, null);
    }
    if (VolumeRecord.asWritten(volume).filter(record -> !isOurs(record)).isPresent()) {
      return volume;
    }
    PersistedClusterState carried =
        PersistedClusterState.on(claim)
            .filter(other -> !other.clusterId().equals(state.clusterId()))
            .orElse(state);
    return VolumeRecord.written(volume, names(), carried, node);
  }

  private PersistentVolume withOriginalPolicy(
      PersistentVolume volume, PersistentVolumeClaim claim) {
    String original = Annotations.get(volume, VolumeRecord.ORIGINAL_POLICY);
    // Under Delete, Kubernetes may delete a volume that it has not yet seen bound again.
    boolean bound =
        volume.getStatus() != null
            && "Bound".equals(volume.getStatus().getPhase())
            && claim.getStatus() != null
            && "Bound".equals(claim.getStatus().getPhase());
    return original != null && bound && !Annotations.isTrue(cluster, Annotations.PAUSED)
        ? withPolicy(volume, original, null)
        : volume;
  }

  private static PersistentVolume withPolicy(
      PersistentVolume volume, String policy, @Nullable String original) {
    PersistentVolume copy = annotated(volume, VolumeRecord.ORIGINAL_POLICY, original);
    copy.getSpec().setPersistentVolumeReclaimPolicy(policy);
    return copy;
  }

  /** A copy with the annotation set, or removed for null. */
  private static PersistentVolume annotated(
      PersistentVolume volume, String key, @Nullable String value) {
    var metadata = new PersistentVolumeBuilder(volume).editMetadata();
    return (value == null
            ? metadata.removeFromAnnotations(key)
            : metadata.addToAnnotations(key, value))
        .endMetadata()
        .build();
  }

  /** Its node runs on another volume, or the cluster runs without that node or under another id. */
  private boolean isOutdated(VolumeRecord record) {
    if (!record.cluster().equals(names()) || !record.reusable() || serving.isEmpty()) {
      return false;
    }
    PersistentVolumeClaim claim = claims.get(record.claim());
    if (claim != null && record.name().equals(claim.getSpec().getVolumeName())) {
      return false;
    }
    return !isOurs(record)
        || (claim != null && serving.contains(record.claim()))
        || state.nodes(names()).stream()
            .noneMatch(node -> ClusterNames.claim(node.pod()).equals(record.claim()));
  }

  private boolean isOurs(VolumeRecord record) {
    return record.cluster().equals(names()) && record.clusterId().equals(state.clusterId());
  }

  /** Also one that was scaled in, whose claim is kept. */
  private Optional<ClusterNode> nodeOf(String claim) {
    String digits = claim.substring(claim.lastIndexOf('-') + 1);
    if (!digits.matches("\\d{1,4}")) {
      return Optional.empty();
    }
    int ordinal = Integer.parseInt(digits);
    return state.pools().entrySet().stream()
        .filter(pool -> ClusterNames.claim(names().pod(pool.getKey(), ordinal)).equals(claim))
        .map(pool -> pool.getValue().nodes(names(), pool.getKey(), ordinal + 1).get(ordinal))
        .findFirst();
  }

  private ClusterNames names() {
    return ClusterNames.of(cluster);
  }

  private static List<Pool> pools(KafkaCluster cluster) {
    return Objects.requireNonNullElse(cluster.spec().pools(), List.of());
  }

  private static boolean asksForDelete(Pool pool) {
    Pool.Storage storage = pool.storage();
    return storage != null && storage.reclaimPolicy() == Pool.ReclaimPolicy.DELETE;
  }
}
