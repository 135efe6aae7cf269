package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.workload.StatefulSetEvents;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds out why one cluster's StatefulSets make no pods. */
final class PodCreationFailures {
  private final KubernetesClient client;
  private Set<String> lackedPods = Set.of();

  PodCreationFailures(KubernetesClient client) {
    this.client = client;
  }

  /** Only for a pod that the last reconcile missed too, since every restart leaves a short gap. */
  Optional<ReadyCondition> find(ClusterObservation seen) {
    Set<String> before = lackedPods;
    ClusterNames names = ClusterNames.of(seen.cluster());
    lackedPods =
        seen.nodes().stream()
            .filter(state -> state.pod() == null)
            .map(NodeState::node)
            .map(node -> names.statefulSet(node.pool()))
            .collect(Collectors.toSet());
    return lackedPods.stream()
        .filter(before::contains)
        .sorted()
        .map(seen.objects().statefulSets()::get)
        .filter(Objects::nonNull)
        .flatMap(set -> StatefulSetEvents.creationFailure(client, set, "the pool's").stream())
        .findFirst();
  }
}
