package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.core.report.ConnectReport;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the KafkaConnects and KafkaConnectors that status shows. */
final class ConnectStatus {
  private ConnectStatus() {}

  /**
   * Those that are bound to no cluster yet are always shown, since that may be their fault.
   *
   * @param clusters those that status is about
   */
  static List<ConnectReport> of(TargetResolver scope, List<ClusterRef> clusters) {
    return Stream.concat(
            list(scope, KafkaConnect.class)
                .filter(one -> isAmong(one.status().cluster(), one, clusters))
                .map(ConnectReport::of),
            list(scope, KafkaConnector.class)
                .filter(one -> isAmong(one.status().cluster(), one, clusters))
                .map(ConnectReport::of))
        .toList();
  }

  private static boolean isAmong(
      @Nullable ClusterRef bound, HasMetadata resource, List<ClusterRef> clusters) {
    return bound == null
        || clusters.contains(
            new ClusterRef(
                bound.name(),
                Objects.requireNonNullElse(
                    bound.namespace(), resource.getMetadata().getNamespace())));
  }

  /** A role or an operator that knows nothing of Connect still gets the rest of the status. */
  private static <R extends HasMetadata> Stream<R> list(TargetResolver scope, Class<R> type) {
    try {
      return scope.list(type).stream();
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN
          || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return Stream.empty();
      }
      throw failure;
    }
  }
}
