package dev.castellan.core.cluster;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the labels and annotations of a PersistentVolume say of the node whose data it holds. The
 * volume outlives the namespace, so they are enough to start the cluster again. None is a secret.
 */
public record VolumeRecord(
    PersistentVolume volume, ClusterNames cluster, String clusterId, String claim) {

  public static final String NAMESPACE_LABEL = "castellan.dev/namespace";
  public static final String CLUSTER_ID = "castellan.dev/cluster-id";
  public static final String CLAIM = "castellan.dev/claim";
  public static final String NODE = "castellan.dev/node";

  /** The policy that the operator replaced with Retain. */
  public static final String ORIGINAL_POLICY = "castellan.dev/original-reclaim-policy";

  /** "false" on a released volume that must not go back to its node. People set it too. */
  public static final String REUSE = "castellan.dev/reuse";

  static final String RETAIN = "Retain";

  /** Empty for a volume without a record, and for one that has since gone to another claim. */
  public static Optional<VolumeRecord> on(PersistentVolume volume) {
    return asWritten(volume).filter(VolumeRecord::namesItsClaim);
  }

  static Optional<VolumeRecord> asWritten(PersistentVolume volume) {
    Map<String, String> labels = volume.getMetadata().getLabels();
    String namespace = labels.get(NAMESPACE_LABEL);
    String cluster = labels.get(Labels.CLUSTER);
    String clusterId = Annotations.get(volume, CLUSTER_ID);
    String claim = Annotations.get(volume, CLAIM);
    return namespace == null || cluster == null || clusterId == null || claim == null
        ? Optional.empty()
        : Optional.of(
            new VolumeRecord(volume, new ClusterNames(namespace, cluster), clusterId, claim));
  }

  /** The labels that select a cluster's volumes. */
  public static Map<String, String> labels(ClusterNames cluster) {
    return Map.of(NAMESPACE_LABEL, cluster.namespace(), Labels.CLUSTER, cluster.cluster());
  }

  /** A copy of the volume that carries this node's record. */
  static PersistentVolume written(
      PersistentVolume volume,
      ClusterNames cluster,
      PersistedClusterState state,
      ClusterNode node) {
    return new PersistentVolumeBuilder(volume)
        .editMetadata()
        .addToLabels(labels(cluster))
        .addToAnnotations(CLUSTER_ID, state.clusterId())
        .addToAnnotations(CLAIM, ClusterNames.claim(node.pod()))
        .addToAnnotations(NODE, String.valueOf(node.id()))
        .addToAnnotations(PersistedClusterState.ANNOTATION, state.toJson())
        .endMetadata()
        .build();
  }

  /** By uid, since a volume's phase stays Bound for a while after its claim is gone. */
  public static boolean isBoundTo(PersistentVolume volume, @Nullable PersistentVolumeClaim claim) {
    ObjectReference reference = volume.getSpec().getClaimRef();
    return claim != null
        && reference != null
        && claim.getMetadata().getUid().equals(reference.getUid());
  }

  public String name() {
    return volume.getMetadata().getName();
  }

  /** Whether it may go back to its node: it is not being deleted, and nobody has ruled it out. */
  public boolean reusable() {
    return !volume.isMarkedForDeletion()
        && RETAIN.equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
        && !"false".equalsIgnoreCase(Annotations.get(volume, REUSE));
  }

  /** Empty if it is missing or damaged; the cluster's other volumes hold copies. */
  Optional<PersistedClusterState> storedState() {
    try {
      return PersistedClusterState.on(volume)
          .filter(state -> state.clusterId().equals(clusterId))
          .filter(state -> state.name().equals(cluster.cluster()));
    } catch (SpecRefusedException damaged) {
      return Optional.empty();
    }
  }

  private boolean namesItsClaim() {
    ObjectReference reference = volume.getSpec().getClaimRef();
    return reference == null
        || (cluster.namespace().equals(reference.getNamespace())
            && claim.equals(reference.getName()));
  }
}
