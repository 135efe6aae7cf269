package dev.castellan.operator.backup;

import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetUpdateStrategy;
import java.util.List;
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
    if (live == null || (deferred.windowIsOpen() && !annotator.changesUnasked(wanted, live))) {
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

  private static List<String> names(List<Pod> pods) {
    return pods.stream().map(pod -> pod.getMetadata().getName()).toList();
  }

  private static boolean isUpToDate(Pod pod, StatefulSet wanted, StatefulSet live) {
    return !DeferredRestarts.isDeferrable(pod, wanted)
        && DeferredRestartAnnotator.hasLatestRevision(pod, live);
  }
}
