package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinity;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinityBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.Map;

/**
 * The storage driver of the default class. A volume is a directory, bound to the zone of the Node
 * that the scheduler chose. Under the policy Delete, a released volume's files are deleted.
 */
record VolumeProvisioner(KubernetesClient client, Cache cache, Path directories) {
  private static final String NAME = "loopback.castellan.dev/directory";
  private static final String PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

  void register() {
    client
        .resource(
            new StorageClassBuilder()
                .withNewMetadata()
                .withName("local")
                .addToAnnotations("storageclass.kubernetes.io/is-default-class", "true")
                .endMetadata()
                .withProvisioner(NAME)
                .withVolumeBindingMode("WaitForFirstConsumer")
                .withAllowVolumeExpansion(true)
                .build())
        .create();
  }

  void run() {
    cache.each(PersistentVolumeClaim.class, this::provision);
    cache.each(PersistentVolume.class, this::reclaim);
  }

  private void provision(PersistentVolumeClaim claim) {
    Map<String, String> annotations = claim.getMetadata().getAnnotations();
    String name = "pvc-" + claim.getMetadata().getUid();
    String node = annotations.get("volume.kubernetes.io/selected-node");
    if (!NAME.equals(annotations.get("volume.kubernetes.io/storage-provisioner"))
        || node == null
        || claim.getSpec().getVolumeName() != null
        || cache.get(PersistentVolume.class, null, name).isPresent()) {
      return;
    }
    client
        .resource(
            new PersistentVolumeBuilder()
                .withNewMetadata()
                .withName(name)
                .addToAnnotations(PROVISIONED_BY, NAME)
                .endMetadata()
                .withNewSpec()
                .withStorageClassName(claim.getSpec().getStorageClassName())
                .withPersistentVolumeReclaimPolicy("Delete")
                .withClaimRef(
                    new ObjectReferenceBuilder()
                        .withApiVersion("v1")
                        .withKind("PersistentVolumeClaim")
                        .withNamespace(claim.getMetadata().getNamespace())
                        .withName(claim.getMetadata().getName())
                        .withUid(claim.getMetadata().getUid())
                        .build())
                .withAccessModes(claim.getSpec().getAccessModes())
                .withCapacity(claim.getSpec().getResources().getRequests())
                .withNodeAffinity(zoneOf(cache.get(Node.class, null, node).orElseThrow()))
                .withNewHostPath(Disk.directory(directories.resolve(name)).toString(), "Directory")
                .endSpec()
                .build())
        .create();
  }

  private static VolumeNodeAffinity zoneOf(Node node) {
    return new VolumeNodeAffinityBuilder()
        .withNewRequired()
        .addNewNodeSelectorTerm()
        .addNewMatchExpression()
        .withKey(Machine.ZONE_LABEL)
        .withOperator("In")
        .withValues(node.getMetadata().getLabels().get(Machine.ZONE_LABEL))
        .endMatchExpression()
        .endNodeSelectorTerm()
        .endRequired()
        .build();
  }

  private void reclaim(PersistentVolume cached) {
    if (isToBeDeleted(cached) && isToBeDeleted(client.resource(cached).get())) {
      Disk.delete(directories.resolve(cached.getMetadata().getName()));
      client.resource(cached).delete();
    }
  }

  private static boolean isToBeDeleted(PersistentVolume volume) {
    return volume != null
        && "Released".equals(volume.getStatus().getPhase())
        && "Delete".equals(volume.getSpec().getPersistentVolumeReclaimPolicy())
        && NAME.equals(volume.getMetadata().getAnnotations().get(PROVISIONED_BY));
  }
}
