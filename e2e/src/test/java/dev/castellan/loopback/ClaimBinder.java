package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Binds claims to volumes by the rules of Kubernetes' volume controller, and lets a deleted claim
 * go once it is unused. Every class binds at once: none waits for its first consumer.
 */
final class ClaimBinder {
  private static final String PROTECTION = "kubernetes.io/pvc-protection";

  private final KubernetesClient client;
  private final Cache cache;
  private final VolumeProvisioner volumes;

  ClaimBinder(KubernetesClient client, Cache cache, VolumeProvisioner volumes) {
    this.client = client;
    this.cache = cache;
    this.volumes = volumes;
  }

  void run() {
    cache.each(PersistentVolumeClaim.class, this::keep);
  }

  static List<String> of(Pod pod) {
    return pod.getSpec().getVolumes().stream()
        .map(Volume::getPersistentVolumeClaim)
        .filter(Objects::nonNull)
        .map(source -> source.getClaimName())
        .toList();
  }

  static boolean isBound(PersistentVolumeClaim claim) {
    return "Bound".equals(claim.getStatus().getPhase());
  }

  static ObjectReference reference(PersistentVolumeClaim claim) {
    return new ObjectReferenceBuilder()
        .withApiVersion("v1")
        .withKind("PersistentVolumeClaim")
        .withNamespace(claim.getMetadata().getNamespace())
        .withName(claim.getMetadata().getName())
        .withUid(claim.getMetadata().getUid())
        .build();
  }

  private void keep(PersistentVolumeClaim claim) {
    if (claim.isMarkedForDeletion()) {
      if (claim.hasFinalizer(PROTECTION) && !isUsed(claim)) {
        client.resource(claim).accept(unused -> unused.removeFinalizer(PROTECTION));
      }
    } else if (claim.getSpec().getVolumeName() == null) {
      match(claim).ifPresentOrElse(volume -> bind(claim, volume), () -> volumes.provision(claim));
    } else if (!isBound(claim)) {
      cache
          .get(PersistentVolume.class, null, claim.getSpec().getVolumeName())
          .filter(volume -> isReservedFor(volume, claim) || isFreeFor(volume, claim))
          .ifPresent(volume -> bind(claim, volume));
    }
  }

  private boolean isUsed(PersistentVolumeClaim claim) {
    return cache.pods(claim, Map.of()).stream()
        .filter(pod -> pod.getSpec().getNodeName() != null)
        .anyMatch(pod -> of(pod).contains(claim.getMetadata().getName()));
  }

  /** A reserved volume comes first. It may be of any class, but not too small. */
  private Optional<PersistentVolume> match(PersistentVolumeClaim claim) {
    List<PersistentVolume> all = cache.all(PersistentVolume.class);
    return all.stream()
        .filter(volume -> isReservedFor(volume, claim) && holds(volume, claim))
        .findFirst()
        .or(() -> all.stream().filter(volume -> isFreeFor(volume, claim)).findFirst());
  }

  /** A volume that names an earlier claim of this name, by its uid, is not. */
  private static boolean isReservedFor(PersistentVolume volume, PersistentVolumeClaim claim) {
    ObjectReference reference = volume.getSpec().getClaimRef();
    return reference != null
        && claim.getMetadata().getNamespace().equals(reference.getNamespace())
        && claim.getMetadata().getName().equals(reference.getName())
        && (reference.getUid() == null || reference.getUid().equals(claim.getMetadata().getUid()));
  }

  private static boolean isFreeFor(PersistentVolume volume, PersistentVolumeClaim claim) {
    return volume.getSpec().getClaimRef() == null
        && holds(volume, claim)
        && Objects.toString(volume.getSpec().getStorageClassName(), "")
            .equals(Objects.toString(claim.getSpec().getStorageClassName(), ""))
        && volume.getSpec().getAccessModes().containsAll(claim.getSpec().getAccessModes());
  }

  private static boolean holds(PersistentVolume volume, PersistentVolumeClaim claim) {
    var requested = claim.getSpec().getResources().getRequests().get("storage");
    return !volume.isMarkedForDeletion()
        && volume.getSpec().getCapacity().get("storage").compareTo(requested) >= 0;
  }

  /** One write at a time, the volume's first. */
  private void bind(PersistentVolumeClaim claim, PersistentVolume volume) {
    ObjectReference reference = volume.getSpec().getClaimRef();
    if (reference == null || reference.getUid() == null) {
      client
          .resource(
              new PersistentVolumeBuilder(volume)
                  .editSpec()
                  .withClaimRef(reference(claim))
                  .endSpec()
                  .build())
          .update();
    } else if (claim.getSpec().getVolumeName() == null) {
      client
          .resource(
              new PersistentVolumeClaimBuilder(claim)
                  .editSpec()
                  .withVolumeName(volume.getMetadata().getName())
                  .endSpec()
                  .build())
          .update();
    } else if ("Bound".equals(volume.getStatus().getPhase())) {
      client
          .resource(
              new PersistentVolumeClaimBuilder(claim)
                  .editStatus()
                  .withPhase("Bound")
                  .withAccessModes(volume.getSpec().getAccessModes())
                  .withCapacity(volume.getSpec().getCapacity())
                  .endStatus()
                  .build())
          .updateStatus();
    }
  }
}
