package dev.castellan.operator.kubernetes;

import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts the API server's failures, and words them for a status. */
public final class ApiFailures {
  /** Takes the place of what a message must not show. */
  public static final String HIDDEN = "[hidden]";

  private static final Set<Integer> PASSING = Set.of(401, 404, 408, 409, 410, 429);

  /** An admission webhook's answer can quote a Secret, and more people may read a status. */
  private static final Pattern KEY_MATERIAL =
      Pattern.compile("(?s)-----BEGIN.*?(-----END[A-Z ]*-----|$)|[A-Za-z0-9+/]{40,}={0,2}");

  private ApiFailures() {}

  /** Another writer came first, and the next attempt starts from what it wrote. */
  public static boolean isConflict(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_CONFLICT;
  }

  /** Whether the same call will fail until a person acts. A webhook's denial is often a 400. */
  public static boolean isRefusal(KubernetesClientException failure) {
    int code = failure.getCode();
    return code >= 400 && code < 500 && !PASSING.contains(code);
  }

  /** The API server's own words, or the client's where it got none. */
  public static String cause(KubernetesClientException failure) {
    Status status = failure.getStatus();
    if (status != null && status.getMessage() != null) {
      return status.getMessage();
    }
    return failure.getCode() > 0 ? "HTTP status " + failure.getCode() : "no answer";
  }

  /**
   * @param action what the operator tried, as in "add its finalizer"
   */
  public static ReadyCondition condition(String action, KubernetesClientException failure) {
    String cause =
        PodDiagnosis.quote(KEY_MATERIAL.matcher(cause(failure)).replaceAll(HIDDEN), 2000);
    return isRefusal(failure)
        ? new ReadyCondition(
            Reason.NOT_ALLOWED,
            "Kubernetes does not let the operator %s: %s It keeps trying; check RBAC, quotas and admission policies."
                .formatted(action, cause))
        : new ReadyCondition(
            Reason.API_SERVER_ERROR,
            "The API server fails when the operator tries to %s: %s It keeps trying; check the API server and its admission webhooks."
                .formatted(action, cause));
  }
}
