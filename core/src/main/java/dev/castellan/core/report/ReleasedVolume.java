package dev.castellan.core.report;

import dev.castellan.core.cluster.VolumeRecord;
import dev.castellan.crds.ClusterRef;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeStatus;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A volume that holds a node's data and has no claim.
 *
 * @param reuse whether it goes back to its node when the cluster is applied again
 */
public record ReleasedVolume(
    String name,
    ClusterRef cluster,
    String clusterId,
    String claim,
    String size,
    @Nullable String releasedAt,
    boolean reuse) {

  /** Empty for a volume that is bound, or no cluster's. */
  public static Optional<ReleasedVolume> of(PersistentVolume volume) {
    PersistentVolumeStatus status = volume.getStatus();
    if (status == null || "Bound".equals(status.getPhase())) {
      return Optional.empty();
    }
    return VolumeRecord.on(volume)
        .map(
            record ->
                new ReleasedVolume(
                    record.name(),
                    new ClusterRef(record.cluster().cluster(), record.cluster().namespace()),
                    record.clusterId(),
                    record.claim(),
                    String.valueOf(volume.getSpec().getCapacity().get("storage")),
                    status.getLastPhaseTransitionTime(),
                    record.reusable()));
  }
}
