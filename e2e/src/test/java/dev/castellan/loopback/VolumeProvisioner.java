package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Provisions a directory for each claim of the class "local", keeps the volumes' phases, and
 * carries out their reclaim policy: under Delete, a released volume's files are deleted.
 */
final class VolumeProvisioner {
  private static final String PROTECTION = "kubernetes.io/pv-protection";
  private static final String PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

  private final KubernetesClient client;
  private final Cache cache;
  private final Path directories;

  VolumeProvisioner(KubernetesClient client, Cache cache, Path directories) {
    this.client = client;
    this.cache = cache;
    this.directories = directories;
  }

  void run() {
    cache.each(PersistentVolume.class, this::keep);
  }

  void provision(PersistentVolumeClaim claim) {
    if (!"local".equals(claim.getSpec().getStorageClassName())) {
      return;
    }
    String name = "pvc-" + claim.getMetadata().getUid();
    client
        .resource(
            new PersistentVolumeBuilder()
                .withNewMetadata()
                .withName(name)
                .addToAnnotations(PROVISIONED_BY, "loopback")
                .endMetadata()
                .withNewSpec()
                .withStorageClassName("local")
                .withPersistentVolumeReclaimPolicy("Delete")
                .withClaimRef(ClaimBinder.reference(claim))
                .withAccessModes(claim.getSpec().getAccessModes())
                .withCapacity(claim.getSpec().getResources().getRequests())
                .withNewHostPath(Disk.directory(directories.resolve(name)).toString(), "Directory")
                .endSpec()
                .build())
        .create();
  }

  private void keep(PersistentVolume volume) {
    String phase = phase(volume);
    if (!phase.equals(volume.getStatus().getPhase())) {
      client
          .resource(
              new PersistentVolumeBuilder(volume).editStatus().withPhase(phase).endStatus().build())
          .updateStatus();
    } else if (phase.equals("Released") && isToBeDeleted(volume)) {
      delete(volume);
    } else if (!phase.equals("Bound") && volume.isMarkedForDeletion()) {
      // As with a real disk, the files stay when only the object is deleted.
      client.resource(volume).accept(unused -> unused.removeFinalizer(PROTECTION));
    }
  }

  private String phase(PersistentVolume volume) {
    ObjectReference reference = volume.getSpec().getClaimRef();
    if (reference == null || reference.getUid() == null) {
      return "Available";
    }
    Predicate<PersistentVolumeClaim> meant =
        claim -> claim.getMetadata().getUid().equals(reference.getUid());
    if (cache
        .get(PersistentVolumeClaim.class, reference.getNamespace(), reference.getName())
        .filter(meant)
        .isPresent()) {
      return "Bound";
    }
    // Kubernetes asks the API server before it releases a volume, but not for one that is released.
    boolean gone =
        "Released".equals(volume.getStatus().getPhase())
            || Optional.ofNullable(
                    client
                        .persistentVolumeClaims()
                        .inNamespace(reference.getNamespace())
                        .withName(reference.getName())
                        .get())
                .filter(meant)
                .isEmpty();
    return gone ? "Released" : "Bound";
  }

  private static boolean isToBeDeleted(PersistentVolume volume) {
    return "Delete".equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
        && volume.getMetadata().getAnnotations().containsKey(PROVISIONED_BY);
  }

  private void delete(PersistentVolume cached) {
    PersistentVolume now = client.resource(cached).get();
    if (now == null || !isToBeDeleted(now)) {
      return;
    }
    Disk.delete(directories.resolve(now.getMetadata().getName()));
    if (now.isMarkedForDeletion()) {
      client.resource(now).accept(empty -> empty.removeFinalizer(PROTECTION));
    } else {
      client.resource(now).delete();
    }
  }
}
