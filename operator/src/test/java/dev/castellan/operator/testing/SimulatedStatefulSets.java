package dev.castellan.operator.testing;

import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.ContainerStateRunning;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;

/**
 * The StatefulSet controller and the kubelet, which the mock API server lacks. They act only when a
 * test calls them.
 */
public record SimulatedStatefulSets(KubernetesClient client) {

  /** Works out a StatefulSet's revision, and returns it with that status. */
  public StatefulSet observe(StatefulSet set) {
    Long generation = set.getMetadata().getGeneration();
    if (set.getStatus() != null && generation.equals(set.getStatus().getObservedGeneration())) {
      return set;
    }
    return client
        .resource(
            new StatefulSetBuilder(set)
                .withNewStatus()
                .withObservedGeneration(generation)
                .withUpdateRevision(revision(set))
                .endStatus()
                .build())
        .updateStatus();
  }

  /** Replaces a pod from the StatefulSet's template, and binds its claim if there is none. */
  public void createPod(StatefulSet set, int ordinal, boolean running, boolean ready) {
    String namespace = set.getMetadata().getNamespace();
    String name = set.getMetadata().getName() + "-" + ordinal;
    for (PersistentVolumeClaim template : set.getSpec().getVolumeClaimTemplates()) {
      var claim =
          client.resource(
              new PersistentVolumeClaimBuilder(template)
                  .editMetadata()
                  .withNamespace(namespace)
                  .withName(template.getMetadata().getName() + "-" + name)
                  .endMetadata()
                  .withNewStatus()
                  .withPhase("Bound")
                  .endStatus()
                  .build());
      if (claim.get() == null) {
        claim.create();
      }
    }
    client.pods().inNamespace(namespace).withName(name).delete();
    PodTemplateSpec template = set.getSpec().getTemplate();
    client
        .resource(
            new PodBuilder()
                .withNewMetadataLike(template.getMetadata())
                .withNamespace(namespace)
                .withName(name)
                .addToLabels("controller-revision-hash", revision(set))
                .endMetadata()
                .withNewSpecLike(template.getSpec())
                .withNodeName("worker")
                .endSpec()
                .withNewStatus()
                .addNewPodIP("127.0.0.1")
                .withPhase(running ? "Running" : "Pending")
                .addNewCondition()
                .withType("Ready")
                .withStatus(ready ? "True" : "False")
                .endCondition()
                .addNewContainerStatus()
                .withName(ClusterNames.CONTAINER)
                .withRestartCount(0)
                .withNewState()
                .withRunning(running ? new ContainerStateRunning() : null)
                .endState()
                .endContainerStatus()
                .endStatus()
                .build())
        .create();
  }

  private static String revision(StatefulSet set) {
    return Integer.toHexString(set.getSpec().getTemplate().hashCode());
  }
}
