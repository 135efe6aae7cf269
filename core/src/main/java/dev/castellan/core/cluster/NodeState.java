package dev.castellan.core.cluster;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.Annotations;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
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
  public boolean ready() {
    return pod != null && new PodDiagnosis(pod).ready();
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
}
