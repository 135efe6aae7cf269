package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.core.report.ConnectReport;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import java.util.List;
import java.util.stream.Stream;

/** Finds the KafkaConnects and KafkaConnectors that status shows. */
final class ConnectStatus {
  private ConnectStatus() {}

  /**
   * @param clusters those that status is about
   */
  static List<ConnectReport> of(TargetResolver scope, List<ClusterRef> clusters) {
    return Stream.concat(
            scope.boundTo(clusters, KafkaConnect.class, one -> one.status().cluster()).stream()
                .map(ConnectReport::of),
            scope.boundTo(clusters, KafkaConnector.class, one -> one.status().cluster()).stream()
                .map(ConnectReport::of))
        .toList();
  }
}
