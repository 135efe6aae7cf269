package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds out why one cluster's StatefulSets make no pods. A quota, a webhook or OpenShift's rules
 * refuse the StatefulSet controller's call, not the operator's, and only an Event tells of that.
 */
final class PodCreationFailures {
  private static final int MAX_QUOTED = 2000;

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
        .flatMap(set -> latestFailure(set).stream())
        .findFirst()
        .map(
            failure ->
                new ReadyCondition(
                    Reason.NOT_ALLOWED,
                    "Kubernetes creates no pod: %s It keeps trying; check quotas and admission policies against the pool's resources and podTemplate."
                        .formatted(PodDiagnosis.quote(failure.getMessage(), MAX_QUOTED))));
  }

  /** The controller records each success too, so a failure that it got past does not count. */
  private Optional<Event> latestFailure(StatefulSet set) {
    return client
        .v1()
        .events()
        .inNamespace(set.getMetadata().getNamespace())
        .withField("involvedObject.uid", set.getMetadata().getUid())
        .list()
        .getItems()
        .stream()
        .filter(event -> event.getLastTimestamp() != null)
        .max(
            Comparator.comparing(Event::getLastTimestamp)
                .thenComparing(PodCreationFailures::isFailure))
        .filter(PodCreationFailures::isFailure);
  }

  private static boolean isFailure(Event event) {
    return "FailedCreate".equals(event.getReason());
  }
}
