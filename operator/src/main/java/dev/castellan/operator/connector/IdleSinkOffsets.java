package dev.castellan.operator.connector;

import dev.castellan.core.connector.SinkOffsets;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.ResourceCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the offsets of sinks that have failed or lost their workers. Connect starts their tasks
 * again without asking, so what Kafka expires is put back at once, and not through a worker.
 */
final class IdleSinkOffsets implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IdleSinkOffsets.class);

  private final ConnectorContext context;
  private final NamespaceCache namespaces;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("sink-offsets"));

  /** By a KafkaConnect's "namespace/name", also of those that have been deleted since. */
  private final Map<String, String> groupPrefixes = new HashMap<>();

  IdleSinkOffsets(ConnectorContext context, NamespaceCache namespaces) {
    this.context = context;
    this.namespaces = namespaces;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void start() {
    timer.scheduleWithFixedDelay(this::keepAll, 0, 1, TimeUnit.MINUTES);
  }

  void keepAll() {
    Map<String, String> earlier = Map.copyOf(groupPrefixes);
    groupPrefixes.clear();
    for (KafkaConnector connector : context.connectors().all()) {
      try {
        KafkaConnectorStatus status = context.reporter().latest(connector);
        String connect = status.connect();
        ClusterRef cluster = status.cluster();
        if (SinkOffsets.isSink(status) && connect != null && cluster != null) {
          String id = connector.getMetadata().getNamespace() + "/" + connect;
          context
              .connects()
              .get(id)
              .map(workers -> workers.status().sinkGroupPrefix())
              .or(() -> Optional.ofNullable(earlier.get(id)))
              .ifPresent(prefix -> groupPrefixes.put(id, prefix));
          if (SinkOffsets.mayExpire(status) && !context.lease().lapsed()) {
            keep(connector, connect, cluster, groupPrefixes.get(id));
          }
        }
      } catch (RuntimeException failure) {
        LOG.warn(
            "Could not keep the offsets of the sink {}: {}",
            ResourceCache.idOf(connector),
            failure.toString());
      }
    }
  }

  private void keep(
      KafkaConnector sink, String connect, ClusterRef bound, @Nullable String prefix) {
    String namespace = sink.getMetadata().getNamespace();
    KafkaCluster cluster = context.clusters().get(ClusterKey.of(bound, namespace)).orElse(null);
    if (cluster == null || Annotations.isTrue(sink, Annotations.PAUSED)) {
      return;
    }
    var saved = new SavedOffsets(context, namespace, connect, bound, sink.getMetadata().getName());
    String group = SinkOffsets.groupOf(sink, prefix, saved::group).orElse(null);
    // A tenant writes both the spec and the copy, and this runs with the operator's own rights.
    if (group == null
        || Tenancy.of(cluster, namespace, namespaces.labels(namespace))
            .filter(tenancy -> !tenancy.overlaps() && tenancy.covers(group))
            .isEmpty()) {
      return;
    }
    // An edit of the group may never have reached a worker, and the copy may be all that is left.
    if (saved.group().filter(former -> !former.equals(group)).isPresent()) {
      return;
    }
    Admin admin = context.kafka().admin(cluster);
    List<SinkOffsets.Offset> lost = saved.save(group, committed(admin, group));
    if (!lost.isEmpty()) {
      Map<TopicPartition, OffsetAndMetadata> offsets =
          lost.stream()
              .collect(
                  Collectors.toMap(
                      one -> new TopicPartition(one.topic(), one.partition()),
                      one -> new OffsetAndMetadata(one.offset())));
      // Kafka refuses this if the group has members again.
      KafkaFutures.await(admin.alterConsumerGroupOffsets(group, offsets).all());
      saved.reportRestored(sink);
    }
  }

  private static Map<TopicPartition, Long> committed(Admin admin, String group) {
    var result = new KafkaAdmin(admin).listGroupOffsets(List.of(group));
    return GroupReader.committedOffsets(
        KafkaFutures.await(result.partitionsToOffsetAndMetadata(group)));
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
