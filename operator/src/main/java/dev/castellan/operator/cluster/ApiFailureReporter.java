package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Puts the API server's failures into one cluster's status. It counts the reconciles in a row that
 * had one, so that an error that passes within seconds does not show.
 */
final class ApiFailureReporter {
  static final String ACTION = "read or write the cluster's objects";

  private static final int ERRORS = 3;

  /** These are retried far sooner, and are usual while pods start. */
  private static final int CONFLICTS = 50;

  private int earlier;
  private boolean failed;

  /**
   * A policy or a broken webhook can fail a step for days, and the rest must go on meanwhile. Empty
   * when the step failed, which status then shows.
   */
  <T> Optional<T> attempt(NotReadyReasons findings, Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (KubernetesClientException failure) {
      report(failure, findings);
    }
    return Optional.empty();
  }

  void run(NotReadyReasons findings, Runnable step) {
    attempt(
        findings,
        () -> {
          step.run();
          return true;
        });
  }

  /** Throws what may pass by the next reconcile, since going on would call off a scale-in. */
  void report(KubernetesClientException failure, NotReadyReasons findings) {
    if (!lasts(failure)) {
      throw failure;
    }
    findings.add(ApiFailures.condition(ACTION, failure));
  }

  /** Notes a failure, and returns whether status should show it. */
  boolean lasts(KubernetesClientException failure) {
    failed = true;
    return !namespaceIsGoing(failure)
        && (ApiFailures.isRefusal(failure)
            || earlier >= (ApiFailures.isConflict(failure) ? CONFLICTS : ERRORS));
  }

  void reconcileEnded() {
    earlier = failed ? earlier + 1 : 0;
    failed = false;
  }

  /** And the cluster's resource with it. */
  static boolean namespaceIsGoing(KubernetesClientException failure) {
    return ApiFailures.isRefusal(failure)
        && ApiFailures.cause(failure).contains("is being terminated");
  }
}
