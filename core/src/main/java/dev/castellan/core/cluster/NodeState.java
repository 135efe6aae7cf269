package dev.castellan.core.cluster;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.crds.Annotations;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Kubernetes and the launcher show of one node.
 *
 * @param report null when the launcher does not answer
 */
public record NodeState(
    ClusterNode node,
    @Nullable Pod pod,
    @Nullable PersistentVolumeClaim claim,
    @Nullable NodeReport report) {
  /** Whether the pod passes its readiness probe and is not being deleted. */
  public boolean ready() {
    return pod != null
        && pod.getMetadata().getDeletionTimestamp() == null
        && condition("Ready").filter(ready -> "True".equals(ready.getStatus())).isPresent();
  }

  /** Whether only its pod keeps its claim from going. */
  boolean holdsDeletedClaim() {
    return claim != null
        && claim.isMarkedForDeletion()
        && pod != null
        && !pod.isMarkedForDeletion()
        && pod.getSpec().getNodeName() != null;
  }

  public boolean isIn(NodeReport.Phase phase) {
    return report != null && report.phase() == phase;
  }

  public @Nullable String annotation(String name) {
    return pod == null ? null : Annotations.get(pod, name);
  }

  Optional<PodCondition> condition(String type) {
    return Optional.ofNullable(pod).map(Pod::getStatus).stream()
        .flatMap(status -> status.getConditions().stream())
        .filter(condition -> type.equals(condition.getType()))
        .findFirst();
  }

  /** Init containers first. */
  List<ContainerStatus> containers() {
    return Optional.ofNullable(pod).map(Pod::getStatus).stream()
        .flatMap(
            status ->
                Stream.concat(
                    status.getInitContainerStatuses().stream(),
                    status.getContainerStatuses().stream()))
        .toList();
  }
}
