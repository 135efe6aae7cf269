package dev.castellan.core.workload;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Decides, for one reconcile, which restarts wait for a cluster's maintenance window: those for a
 * change that nobody asked for, of pods that work. Not thread-safe.
 */
public final class DeferredRestarts {
  /** On a StatefulSet: a digest of its pod template. */
  public static final String TEMPLATE = "castellan.dev/template";

  /**
   * On a pod: a digest of a template that differs from the pod's own by nothing that anyone asked
   * for. Any further change to the template ends the wait, and undoing it brings the wait back.
   */
  public static final String DEFERRED_TEMPLATE = "castellan.dev/deferred-template";

  /** Beside it: a digest of the pod's own template, to which a rollback may return. */
  public static final String OWN_TEMPLATE = "castellan.dev/own-template";

  private final MaintenanceSchedule schedule;
  private final Instant now;
  private final boolean open;
  private boolean renewalWaits;

  public DeferredRestarts(KafkaClusterSpec spec, Instant now) {
    this.now = now;
    schedule = MaintenanceSchedule.of(spec);
    open = schedule.isOpen(now);
  }

  /** For what no window holds. */
  public static DeferredRestarts none(Instant now) {
    return new DeferredRestarts(KafkaClusterSpec.EMPTY, now);
  }

  /** Whether a pod lacks this StatefulSet's template, but nothing that was asked for. */
  public static boolean isDeferrable(Pod pod, StatefulSet set) {
    String template = Annotations.get(set, TEMPLATE);
    return template != null
        && template.equals(Annotations.get(pod, DEFERRED_TEMPLATE))
        && !template.equals(Annotations.get(pod, OWN_TEMPLATE));
  }

  public boolean windowIsOpen() {
    return open;
  }

  /** A pod that is not ready never waits, since the new template may be what it needs. */
  public boolean holds(Pod pod, StatefulSet set) {
    return !open
        && isDeferrable(pod, set)
        && !pod.isMarkedForDeletion()
        && new PodDiagnosis(pod).ready();
  }

  /**
   * Whether to renew a certificate that its pods read only at their start. It waits for a window
   * that opens in the first half of the time from when it is due until it expires.
   */
  public boolean renews(Instant due, Instant expires) {
    if (now.isBefore(due)) {
      return false;
    }
    Instant latest = due.plus(Duration.between(due, expires).dividedBy(2));
    boolean waits = !open && nextWindow().orElse(now).isBefore(latest);
    renewalWaits |= waits;
    return !waits;
  }

  /** Whether {@link #renews} has held one back. */
  public boolean renewalWaits() {
    return renewalWaits;
  }

  /** Empty while the window's spec is bad. */
  public Optional<Instant> nextWindow() {
    return schedule.nextOpening(now);
  }

  /** The wait of this many pods, as a sentence for status. */
  public String describe(int pods) {
    return "%s to restart in the KafkaCluster's maintenance window, which %s."
        .formatted(
            pods == 1 ? "1 pod waits" : pods + " pods wait",
            nextWindow().map(next -> "opens at " + next).orElse("is invalid"));
  }
}
