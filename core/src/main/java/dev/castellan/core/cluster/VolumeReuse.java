package dev.castellan.core.cluster;

import dev.castellan.core.text.NameList;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which released volumes go back to a cluster's nodes. A pool that is running gets none:
 * there, deleting a claim is how a person asks for an empty volume.
 *
 * @param known the state stored on the resource and its claims; null if it has none
 * @param runningPools those with a StatefulSet, or a pod that is not being deleted
 * @param claims the cluster's, by name
 */
public record VolumeReuse(
    ClusterNames names,
    @Nullable PersistedClusterState known,
    Set<String> runningPools,
    Map<String, PersistentVolumeClaim> claims) {

  private static final int MOST_NAMED = 12;

  /** A volume to bind to a node's claim, which may not exist yet, and the state to store on it. */
  public record Binding(
      PersistentVolume volume, ClusterNode node, PersistedClusterState persisted) {}

  /**
   * What is still to be bound. After any part of it is done, the rest is planned alike.
   *
   * @throws SpecRefusedException if it is not certain which volumes are the cluster's, or if an old
   *     claim has yet to go
   */
  public List<Binding> bindings(Collection<PersistentVolume> volumes) {
    List<VolumeRecord> reusable =
        volumes.stream()
            .flatMap(volume -> VolumeRecord.on(volume).stream())
            .filter(record -> record.cluster().equals(names) && record.reusable())
            .sorted(Comparator.comparing(VolumeRecord::name))
            .toList();
    if (reusable.isEmpty()) {
      return List.of();
    }
    List<VolumeRecord> own = ofThisCluster(reusable);
    PersistedClusterState state =
        Stream.concat(
                Stream.ofNullable(known),
                own.stream().flatMap(record -> record.storedState().stream()))
            .max(Comparator.comparingLong(PersistedClusterState::serial))
            .orElseThrow(
                () ->
                    ambiguous(
                        "The annotation %s cannot be read on any of this cluster's volumes"
                            .formatted(PersistedClusterState.ANNOTATION),
                        own));
    List<Binding> bindings = new ArrayList<>();
    for (ClusterNode node : state.nodes(names)) {
      String claim = ClusterNames.claim(node.pod());
      choose(node, own.stream().filter(record -> record.claim().equals(claim)).toList())
          .ifPresent(record -> bindings.add(new Binding(record.volume(), node, state)));
    }
    return bindings;
  }

  private List<VolumeRecord> ofThisCluster(List<VolumeRecord> reusable) {
    if (known == null) {
      if (reusable.stream().map(VolumeRecord::clusterId).distinct().count() > 1) {
        throw ambiguous("Several clusters of this name have left volumes", reusable);
      }
      return reusable;
    }
    String id = known.clusterId();
    List<VolumeRecord> own =
        reusable.stream().filter(record -> record.clusterId().equals(id)).toList();
    if (own.isEmpty() && claims.isEmpty() && runningPools.isEmpty()) {
      throw ambiguous(
          "The annotation %s names cluster %s, and must be removed to use the volumes that another cluster of this name has left"
              .formatted(PersistedClusterState.ANNOTATION, id),
          reusable);
    }
    return own;
  }

  private Optional<VolumeRecord> choose(ClusterNode node, List<VolumeRecord> candidates) {
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    String name = ClusterNames.claim(node.pod());
    PersistentVolumeClaim claim = claims.get(name);
    if (claim == null || claim.isMarkedForDeletion()) {
      if (runningPools.contains(node.pool())) {
        return Optional.empty();
      }
      if (claim != null) {
        throw new SpecRefusedException(
            Reason.CLAIM_UNBOUND,
            "The claim %s is being deleted. Once it is gone, its volume is bound to a new one."
                .formatted(name));
      }
      if (candidates.size() > 1) {
        throw ambiguous("The claim " + name + " has had several volumes", candidates);
      }
      return Optional.of(candidates.get(0));
    }
    Optional<VolumeRecord> named =
        candidates.stream()
            .filter(record -> record.name().equals(claim.getSpec().getVolumeName()))
            .findFirst();
    if (named.isEmpty() && known == null) {
      throw ambiguous(
          "The claim %s was created again, and must be deleted for its node to get back the volume that it had"
              .formatted(name),
          candidates);
    }
    return named.filter(record -> known == null || !VolumeRecord.isBoundTo(record.volume(), claim));
  }

  private static SpecRefusedException ambiguous(String cause, List<VolumeRecord> records) {
    return new SpecRefusedException(
        Reason.VOLUME_REFUSED,
        "%s: %s. No node is started on a guess. Rule out each volume that is not wanted, which deletes nothing: kubectl annotate pv NAME %s=false"
            .formatted(
                cause,
                NameList.some(records, MOST_NAMED, VolumeReuse::describe),
                VolumeRecord.REUSE));
  }

  private static String describe(VolumeRecord record) {
    String created =
        Objects.toString(record.volume().getMetadata().getCreationTimestamp(), "earlier");
    return "%s (claim %s of cluster %s, created %s)"
        .formatted(record.name(), record.claim(), record.clusterId(), created);
  }
}
