package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.BindingBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;

/** Binds a pod to the node, unless a cordon, a node selector or a claim is in the way. */
final class Scheduler {
  private final KubernetesClient client;
  private final Cache cache;

  Scheduler(KubernetesClient client, Cache cache) {
    this.client = client;
    this.cache = cache;
  }

  void run() {
    cache.each(Pod.class, this::place);
  }

  private void place(Pod pod) {
    if (pod.getSpec().getNodeName() != null) {
      return;
    }
    Optional<String> obstacle = obstacle(pod);
    if (obstacle.isEmpty()) {
      client
          .resource(
              new BindingBuilder()
                  .withNewMetadata()
                  .withNamespace(pod.getMetadata().getNamespace())
                  .withName(pod.getMetadata().getName())
                  .withUid(pod.getMetadata().getUid())
                  .endMetadata()
                  .withNewTarget()
                  .withName(LoopbackMain.NODE)
                  .endTarget()
                  .build())
          .create();
      return;
    }
    var conditions =
        List.of(
            new PodConditionBuilder()
                .withType("PodScheduled")
                .withStatus("False")
                .withReason("Unschedulable")
                .withMessage("0/1 nodes are available: " + obstacle.get() + ".")
                .build());
    if (!conditions.equals(pod.getStatus().getConditions())) {
      client
          .resource(new PodBuilder(pod).editStatus().withConditions(conditions).endStatus().build())
          .updateStatus();
    }
  }

  /** Worded as Kubernetes words it, since the operator reads that. */
  private Optional<String> obstacle(Pod pod) {
    for (String name : ClaimBinder.of(pod)) {
      if (cache
          .get(PersistentVolumeClaim.class, pod.getMetadata().getNamespace(), name)
          .filter(claim -> ClaimBinder.isBound(claim) && !claim.isMarkedForDeletion())
          .isEmpty()) {
        return Optional.of("pod has unbound immediate PersistentVolumeClaims");
      }
    }
    Node node = cache.get(Node.class, null, LoopbackMain.NODE).orElseThrow();
    if (Boolean.TRUE.equals(node.getSpec().getUnschedulable())) {
      return Optional.of("1 node(s) were unschedulable");
    }
    var selector = pod.getSpec().getNodeSelector().entrySet();
    return node.getMetadata().getLabels().entrySet().containsAll(selector)
        ? Optional.empty()
        : Optional.of("1 node(s) didn't match Pod's node affinity/selector");
  }
}
