package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Tells running pods what they may not ask Kubernetes for themselves. */
public record PodAnnotator(KubernetesClient client) {
  private static final String AGAIN = "-again";

  /**
   * Gives each scheduled pod that waits for a rack its node's label.
   *
   * @return a pod whose node has no such label
   */
  public Optional<ReadyCondition> assignRacks(Collection<Pod> pods) {
    Optional<ReadyCondition> problem = Optional.empty();
    for (Pod pod : pods) {
      String key = Annotations.get(pod, PodAnnotations.RACK_KEY);
      String nodeName = pod.getSpec().getNodeName();
      if (key == null || nodeName == null || Annotations.get(pod, PodAnnotations.RACK) != null) {
        continue;
      }
      Node node = client.nodes().withName(nodeName).get();
      String rack = node == null ? "" : node.getMetadata().getLabels().getOrDefault(key, "");
      if (rack.isEmpty()) {
        problem =
            Optional.of(
                new ReadyCondition(
                    Reason.RACK_UNKNOWN,
                    "Pod %s waits for its rack, but its node %s has no label %s. Label the node, or change spec.rack.topologyKey."
                        .formatted(pod.getMetadata().getName(), nodeName, key)));
      } else {
        annotate(pod, PodAnnotations.RACK, rack);
      }
    }
    return problem;
  }

  /**
   * Makes the kubelet refresh a pod's files. The kubelet may see the pod's change before the
   * ConfigMap's, so a launcher that still waits is told twice.
   */
  public void refreshFiles(NodeState state, ConfigMap files) {
    Pod pod = state.pod();
    if (pod == null) {
      return;
    }
    String digest = Digest.of(new TreeMap<>(files.getData()).toString());
    String told = String.valueOf(state.annotation(PodAnnotations.FILES));
    if (!told.startsWith(digest)) {
      annotate(pod, PodAnnotations.FILES, digest);
    } else if (told.equals(digest) && state.isIn(NodeReport.Phase.WAITING_FOR_SETTINGS)) {
      annotate(pod, PodAnnotations.FILES, digest + AGAIN);
    }
  }

  /**
   * Deletes the pods of a cluster whose loss was acknowledged, before they can join the one that
   * replaces it.
   */
  public void deleteReplaced(PersistedClusterState persisted, Collection<Pod> pods) {
    pods.stream()
        .filter(
            pod ->
                persisted.replaces() != null
                    && persisted.replaces().equals(Annotations.get(pod, PodAnnotations.CLUSTER_ID))
                    && !pod.isMarkedForDeletion())
        .forEach(pod -> client.resource(pod).delete());
  }

  private void annotate(Pod pod, String annotation, String value) {
    try {
      // The uid keeps the patch off a successor of the same name, which may be on another node.
      MergePatches.metadata(
          client,
          pod,
          Map.of("uid", pod.getMetadata().getUid(), "annotations", Map.of(annotation, value)));
    } catch (KubernetesClientException failure) {
      if (!Set.of(
              HttpURLConnection.HTTP_NOT_FOUND,
              HttpURLConnection.HTTP_CONFLICT,
              MergePatches.UNPROCESSABLE)
          .contains(failure.getCode())) {
        throw failure;
      }
    }
  }
}
