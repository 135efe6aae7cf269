package dev.castellan.operator.backup;

import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatus;
import io.fabric8.kubernetes.api.model.apps.StatefulSetUpdateStrategy;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the workers' StatefulSet. Kubernetes rolls it, except while its pods wait for the
 * maintenance window.
 */
record WorkerStatefulSetWriter(
    OwnedResourceWriter objects, DeferredRestartAnnotator annotator, DeferredRestarts deferred) {

  /** Returns the pods that wait. */
  List<String> apply(StatefulSet rendered, @Nullable StatefulSet live) {
    StatefulSet wanted = annotator.annotated(rendered);
    if (live == null || !mayWait(wanted, live)) {
      objects.apply(wanted, live);
      return List.of();
    }
    // Not from the cache, where a pod may still lack its mark.
    List<Pod> pods =
        annotator.mark(wanted, live, objects.list(Pod.class)).stream()
            .filter(pod -> !pod.isMarkedForDeletion())
            .toList();
    List<Pod> held = pods.stream().filter(pod -> deferred.holds(pod, wanted)).toList();
    boolean waits =
        !held.isEmpty()
            && pods.stream().allMatch(pod -> held.contains(pod) || isUpToDate(pod, wanted, live));
    if (waits) {
      wanted.getSpec().setUpdateStrategy(new StatefulSetUpdateStrategy(null, "OnDelete"));
    }
    objects.apply(wanted, live);
    if (deferred.renewalWaits()) {
      return names(pods);
    }
    return waits ? names(held) : List.of();
  }

  /** Whether a pod could have to wait, now or for a window that is added later. */
  private boolean mayWait(StatefulSet wanted, StatefulSet live) {
    return deferred.windowIsOpen()
        ? annotator.changesUnasked(wanted, live)
        : deferred.renewalWaits() || !isRolledOut(wanted, live);
  }

  private static boolean isRolledOut(StatefulSet wanted, StatefulSet live) {
    StatefulSetStatus status = live.getStatus();
    return status != null
        && Objects.equals(
            Annotations.get(wanted, DeferredRestarts.TEMPLATE),
            Annotations.get(live, DeferredRestarts.TEMPLATE))
        && Objects.equals(status.getObservedGeneration(), live.getMetadata().getGeneration())
        && live.getSpec().getReplicas().equals(status.getUpdatedReplicas())
        && live.getSpec().getReplicas().equals(status.getReplicas());
  }

  private static List<String> names(List<Pod> pods) {
    return pods.stream().map(pod -> pod.getMetadata().getName()).toList();
  }

  private static boolean isUpToDate(Pod pod, StatefulSet wanted, StatefulSet live) {
    return !DeferredRestarts.isDeferrable(pod, wanted)
        && DeferredRestartAnnotator.hasLatestRevision(pod, live);
  }
}
