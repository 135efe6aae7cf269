package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Gives each claim of the class "local" a directory, and lets a deleted one go once it is unused.
 */
final class Claims {
  private static final String PROTECTION = "kubernetes.io/pvc-protection";

  private final KubernetesClient client;
  private final Cache cache;
  private final Path directories;

  Claims(KubernetesClient client, Cache cache, Path directories) {
    this.client = client;
    this.cache = cache;
    this.directories = directories;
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

  private void keep(PersistentVolumeClaim claim) {
    if (claim.isMarkedForDeletion()) {
      if (claim.hasFinalizer(PROTECTION) && !isUsed(claim)) {
        client.resource(claim).accept(unused -> unused.removeFinalizer(PROTECTION));
      }
    } else if (claim.getSpec().getVolumeName() == null) {
      if ("local".equals(claim.getSpec().getStorageClassName())) {
        provision(claim);
      }
    } else if (!isBound(claim)) {
      client
          .resource(
              new PersistentVolumeClaimBuilder(claim)
                  .editStatus()
                  .withPhase("Bound")
                  .withAccessModes(claim.getSpec().getAccessModes())
                  .withCapacity(claim.getSpec().getResources().getRequests())
                  .endStatus()
                  .build())
          .updateStatus();
    }
  }

  private boolean isUsed(PersistentVolumeClaim claim) {
    return cache.pods(claim, Map.of()).stream()
        .filter(pod -> pod.getSpec().getNodeName() != null)
        .anyMatch(pod -> of(pod).contains(claim.getMetadata().getName()));
  }

  private void provision(PersistentVolumeClaim claim) {
    String name = "pvc-" + claim.getMetadata().getUid();
    Path directory = directories.resolve(name);
    Disk.directory(directory);
    PersistentVolume volume =
        new PersistentVolumeBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .withNewSpec()
            .withStorageClassName("local")
            .withAccessModes(claim.getSpec().getAccessModes())
            .withCapacity(claim.getSpec().getResources().getRequests())
            .withNewHostPath(directory.toString(), "Directory")
            .endSpec()
            .build();
    client.resource(volume).serverSideApply();
    client
        .resource(
            new PersistentVolumeClaimBuilder(claim)
                .editSpec()
                .withVolumeName(name)
                .endSpec()
                .build())
        .update();
  }
}
