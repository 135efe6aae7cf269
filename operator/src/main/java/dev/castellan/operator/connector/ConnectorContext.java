package dev.castellan.operator.connector;

import dev.castellan.core.connector.ConnectorBinding;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.connect.ConnectClients;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.List;

/** What the controllers of all KafkaConnects share. */
record ConnectorContext(
    KubernetesClient client,
    Clock clock,
    LeaderLease lease,
    ClusterCache clusters,
    ResourceCache<KafkaConnect> connects,
    ResourceCache<KafkaConnector> connectors,
    FinalizerWriter<KafkaConnector> finalizer,
    ConnectorStatusReporter reporter,
    EventRecorder events,
    KafkaConnections kafka,
    ConnectClients rest,
    SecretDelivery delivery) {

  /** Leaves out those that are being deleted. */
  List<KafkaConnect> connectsIn(String namespace) {
    return in(namespace, connects).stream().filter(one -> !one.isMarkedForDeletion()).toList();
  }

  List<KafkaConnector> connectorsIn(String namespace) {
    return in(namespace, connectors);
  }

  ConnectorBinding binding(KafkaConnector connector) {
    return new ConnectorBinding(
        connector.getSpec().connect(),
        reporter.latest(connector).connect(),
        connectsIn(connector.getMetadata().getNamespace()).stream()
            .map(one -> one.getMetadata().getName())
            .sorted()
            .toList());
  }

  /** Lets a deleted resource go. */
  void release(KafkaConnector connector) {
    finalizer.remove(connector, failure -> reporter.reportUnobserved(connector, failure));
  }

  private static <R extends HasMetadata> List<R> in(String namespace, ResourceCache<R> cache) {
    return cache.all().stream()
        .filter(one -> namespace.equals(one.getMetadata().getNamespace()))
        .toList();
  }
}
