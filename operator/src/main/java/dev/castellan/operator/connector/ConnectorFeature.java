package dev.castellan.operator.connector;

import dev.castellan.core.connector.ConnectorBinding;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.connect.ConnectClients;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ReadyGauges;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The KafkaConnector feature. It keeps one {@link ConnectorController} per KafkaConnect, wakes it
 * on a change, and answers for the connectors that have none.
 */
public final class ConnectorFeature implements AutoCloseable {
  private static final String FINALIZER = "castellan.dev/connector";

  private final ConnectorContext context;
  private final Map<String, ConnectorController> controllers = new HashMap<>();
  private final IdleSinkOffsets idleSinks;
  private boolean closed;

  private ConnectorFeature(ConnectorContext context, NamespaceCache namespaces) {
    this.context = context;
    idleSinks = new IdleSinkOffsets(context, namespaces);
  }

  public static ConnectorFeature start(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      LeaderLease leadership,
      InformerFactory informers,
      ClusterCache clusters,
      NamespaceCache namespaces,
      ApiWriteQueue writes,
      StatusWriter status,
      EventRecorder events,
      KafkaConnections kafka,
      ConnectClients rest) {
    var connects = new ResourceCache<>(client, settings, informers, KafkaConnect.class);
    var connectors = new ResourceCache<>(client, settings, informers, KafkaConnector.class);
    var feature =
        new ConnectorFeature(
            new ConnectorContext(
                client,
                clock,
                leadership,
                clusters,
                connects,
                connectors,
                new FinalizerWriter<>(FINALIZER, client, writes, connectors),
                new ConnectorStatusReporter(
                    clock, status, new ReadyGauges(meters, "connector"), connectors),
                events,
                kafka,
                rest,
                new SecretDelivery(client, clock)),
            namespaces);
    connects.onChange(feature::connectChanged);
    connectors.onChange(feature::connectorChanged);
    feature.idleSinks.start();
    return feature;
  }

  private synchronized void connectChanged(KafkaConnect changed) {
    if (closed) {
      return;
    }
    String id = ResourceCache.idOf(changed);
    if (context.connects().get(id).filter(one -> !one.isMarkedForDeletion()).isEmpty()) {
      Optional.ofNullable(controllers.remove(id)).ifPresent(ConnectorController::close);
    } else if (!controllers.containsKey(id)) {
      var controller = new ConnectorController(context, changed);
      controllers.put(id, controller);
      controller.start();
    }
    context.connectorsIn(changed.getMetadata().getNamespace()).forEach(this::route);
  }

  private synchronized void connectorChanged(KafkaConnector changed) {
    Optional<KafkaConnector> current = context.connectors().get(ResourceCache.idOf(changed));
    context.reporter().forgetIfGone(changed);
    if (!closed && current.isPresent()) {
      context.reporter().writer().seen(current.get());
      route(current.get());
    }
  }

  private void route(KafkaConnector connector) {
    ConnectorBinding binding = context.binding(connector);
    Optional<String> connect = binding.connect();
    if (connect.isPresent()) {
      context
          .finalizer()
          .add(connector, failure -> context.reporter().reportUnobserved(connector, failure));
      connect
          .map(name -> controllers.get(connector.getMetadata().getNamespace() + "/" + name))
          .ifPresent(ConnectorController::wake);
    } else if (connector.isMarkedForDeletion()) {
      context.release(connector);
    } else {
      context.reporter().reportWithoutWorkers(connector, binding.whyNone());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    idleSinks.close();
    controllers.values().forEach(ConnectorController::close);
    context.connects().close();
    context.connectors().close();
  }
}
