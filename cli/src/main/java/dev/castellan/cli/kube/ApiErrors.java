package dev.castellan.cli.kube;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.util.Objects;

/** Says in one line why Kubernetes did not do what was asked. */
public final class ApiErrors {
  private ApiErrors() {}

  public static String explain(KubernetesClientException failure, String server) {
    Status status = failure.getStatus();
    String said =
        status == null || status.getMessage() == null
            ? "HTTP " + failure.getCode()
            : status.getMessage();
    return switch (failure.getCode()) {
      case HttpURLConnection.HTTP_UNAUTHORIZED ->
          "Kubernetes at " + server + " does not accept your credentials. Log in again.";
      case HttpURLConnection.HTTP_FORBIDDEN ->
          "No permission: " + said + ". Ask for it, or use -n with a namespace of yours.";
      case HttpURLConnection.HTTP_NOT_FOUND ->
          "Not found ("
              + said.strip()
              + "). Check the namespace, and that Castellan is installed: kubectl get crd kafkaqueries.castellan.dev";
      case KubectlProxy.FAILED_DEPENDENCY ->
          said.contains("getting credentials")
              ? "Cannot log in to Kubernetes at " + server + " (" + said + ")."
              : unreachable(server, said);
      default ->
          failure.getCode() > 0
              ? "Kubernetes refused: " + said
              : unreachable(server, rootCause(failure));
    };
  }

  private static String unreachable(String server, String cause) {
    return "Cannot reach Kubernetes at %s (%s). Check --context and your network."
        .formatted(server, cause);
  }

  private static String rootCause(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !(cause instanceof ConnectException)) {
      cause = cause.getCause();
    }
    return Objects.requireNonNullElse(cause.getMessage(), "no connection");
  }
}
