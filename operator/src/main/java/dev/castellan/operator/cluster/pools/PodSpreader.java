package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.VolumeAffinity;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Exempts a pod whose volume is tied to a zone from the rule that it must spread, which could only
 * keep it from running. A pool has one template, so each pod waits at a scheduling gate for this.
 */
public record PodSpreader(KubernetesClient client, ClusterResources objects) {
  private static final PodSchedulingGate GATE = new PodSchedulingGate(PodAnnotations.SPREAD_GATE);
  private static final Set<Integer> POD_CHANGED =
      Set.of(HttpURLConnection.HTTP_NOT_FOUND, HttpURLConnection.HTTP_CONFLICT);

  /**
   * Hands pods to the scheduler: first those with a volume, so that it counts them for the rest. A
   * failure with one pod is thrown once all have been tried.
   */
  public void openGates() {
    List<KubernetesClientException> failures = new ArrayList<>();
    objects.pods().values().stream()
        .filter(pod -> Annotations.get(pod, PodAnnotations.SPREAD_KEY) != null)
        .filter(pod -> pod.getSpec().getNodeName() == null && !pod.isMarkedForDeletion())
        .sorted(Comparator.comparing(pod -> volumeName(claim(pod)).isEmpty()))
        .forEach(
            pod -> {
              try {
                openGate(pod);
              } catch (KubernetesClientException failure) {
                if (!POD_CHANGED.contains(failure.getCode())) {
                  failures.add(failure);
                }
              }
            });
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  /**
   * Whether the rule could shut a pool's pods out of their Nodes, because it is new to them and a
   * Node may lack the label. Brokers need the label anyway.
   */
  public boolean wouldShutOut(PoolResources wanted, List<NodeState> nodes) {
    String key = spreadKey(wanted.statefulSet());
    StatefulSet live = objects.statefulSets().get(wanted.statefulSet().getMetadata().getName());
    if (key == null
        || wanted.pool().spec().has(Pool.Role.BROKER)
        || (live != null && key.equals(spreadKey(live)))) {
      return false;
    }
    return nodes.stream()
        .filter(state -> state.node().pool().equals(wanted.pool().name()))
        .anyMatch(
            state ->
                Optional.ofNullable(state.pod())
                    .map(pod -> pod.getSpec().getNodeName())
                    .map(node -> !hasLabel(node, key))
                    .orElse(live != null && volumeName(state.claim()).isPresent()));
  }

  private void openGate(Pod pod) {
    Optional<Affinity> restricted =
        volumeName(claim(pod))
            .flatMap(this::volume)
            .flatMap(volume -> VolumeAffinity.restrict(pod.getSpec().getAffinity(), volume));
    List<PodSchedulingGate> gates = pod.getSpec().getSchedulingGates();
    String read = pod.getMetadata().getResourceVersion();
    if (gates.contains(GATE)) {
      Map<String, Object> spec = new HashMap<>();
      spec.put("schedulingGates", gates.stream().filter(gate -> !GATE.equals(gate)).toList());
      restricted.ifPresent(affinity -> spec.put("affinity", affinity));
      MergePatches.merge(
          client, pod, Map.of("metadata", Map.of("resourceVersion", read), "spec", spec));
    } else if (restricted.isPresent() && isUnschedulable(pod)) {
      // Its volume came after the gate, as with immediate binding. Only a new pod can be exempted.
      client.resource(pod).lockResourceVersion(read).delete();
    }
  }

  /** An operator that may not read volumes still lets its pods start, under the rule. */
  private Optional<PersistentVolume> volume(String name) {
    try {
      return Optional.ofNullable(client.persistentVolumes().withName(name).get());
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private boolean hasLabel(String nodeName, String key) {
    Node node = client.nodes().withName(nodeName).get();
    return node != null && node.getMetadata().getLabels().containsKey(key);
  }

  private @Nullable PersistentVolumeClaim claim(Pod pod) {
    return objects.claims().get(ClusterNames.claim(pod.getMetadata().getName()));
  }

  private static Optional<String> volumeName(@Nullable PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim).map(found -> found.getSpec().getVolumeName());
  }

  private static boolean isUnschedulable(Pod pod) {
    return pod.getStatus() != null
        && pod.getStatus().getConditions().stream()
            .anyMatch(condition -> "Unschedulable".equals(condition.getReason()));
  }

  private static @Nullable String spreadKey(StatefulSet set) {
    return set.getSpec()
        .getTemplate()
        .getMetadata()
        .getAnnotations()
        .get(PodAnnotations.SPREAD_KEY);
  }
}
