package dev.castellan.core.connect;

import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.Annotations;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides which worker's pod goes next. At most one that serves is down for a roll. */
public final class WorkerRollPlanner {
  /** On a pod: a digest of the template that it was made from. */
  public static final String REVISION = "castellan.dev/revision";

  /** Past its grace period by this much, a pod is on a Node that does not answer. */
  private static final Duration STUCK = Duration.ofMinutes(1);

  /** What to do now. */
  public sealed interface Step {}

  /** Every worker is ready, and up to date. */
  public record Done() implements Step {}

  /** This pod is missing, stopping, or not ready. */
  public record Wait(String pod) implements Step {}

  /** Delete this outdated pod. */
  public record Restart(Pod pod) implements Step {}

  /**
   * Remove this pod without its kubelet, or the StatefulSet never replaces it. A worker has no
   * volume, and its group has long given its tasks to others.
   */
  public record Remove(Pod pod) implements Step {}

  private WorkerRollPlanner() {}

  /**
   * @param wanted the names of the pods that there should be
   */
  public static Step plan(List<String> wanted, List<Pod> pods, String revision, Instant now) {
    List<Pod> sorted =
        pods.stream()
            .sorted(Comparator.comparing((Pod pod) -> wanted.indexOf(name(pod))).reversed())
            .toList();
    Predicate<Pod> outdated = pod -> isOutdated(pod, revision);
    Predicate<Pod> unready = pod -> !new PodDiagnosis(pod).ready();
    Predicate<Pod> leaving = pod -> pod.isMarkedForDeletion() || !wanted.contains(name(pod));
    Set<String> present = pods.stream().map(WorkerRollPlanner::name).collect(Collectors.toSet());
    return first(sorted, pod -> isStuck(pod, now), Remove::new)
        .or(() -> first(sorted, leaving, WorkerRollPlanner::waitFor))
        .or(
            () ->
                wanted.stream().filter(name -> !present.contains(name)).findFirst().map(Wait::new))
        // The new template may be what fails, and then no further pod must get it.
        .or(() -> first(sorted, unready.and(outdated.negate()), WorkerRollPlanner::waitFor))
        // One that does not serve goes first, which is how a corrected spec ends a stopped roll.
        .or(() -> first(sorted, unready, Restart::new))
        .or(() -> first(sorted, outdated, Restart::new))
        .orElseGet(Done::new);
  }

  public static boolean isOutdated(Pod pod, String revision) {
    return !revision.equals(Annotations.get(pod, REVISION));
  }

  private static boolean isStuck(Pod pod, Instant now) {
    // The timestamp is the end of the grace period. With none left, only a finalizer holds it.
    return pod.isMarkedForDeletion()
        && !Long.valueOf(0).equals(pod.getMetadata().getDeletionGracePeriodSeconds())
        && now.isAfter(Instant.parse(pod.getMetadata().getDeletionTimestamp()).plus(STUCK));
  }

  private static Optional<Step> first(
      List<Pod> pods, Predicate<Pod> test, Function<Pod, Step> step) {
    return pods.stream().filter(test).findFirst().map(step);
  }

  private static Step waitFor(Pod pod) {
    return new Wait(name(pod));
  }

  private static String name(Pod pod) {
    return pod.getMetadata().getName();
  }
}
