package dev.castellan.operator.cluster;

import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.client.KubernetesClientException;

/**
 * Counts one cluster's reconciles in a row in which the API server failed, so that an error that
 * passes within seconds does not show in status.
 */
final class ApiFailureCounter {
  private static final int ERRORS = 3;

  /** These are retried far sooner, and are usual while pods start. */
  private static final int CONFLICTS = 50;

  private int earlier;
  private boolean failed;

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
