package dev.castellan.operator;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.backup.BackupFeature;
import dev.castellan.operator.cluster.ClusterFeature;
import dev.castellan.operator.cluster.access.ClusterAccessReconciler;
import dev.castellan.operator.cluster.live.LauncherClient;
import dev.castellan.operator.connect.ConnectReconciler;
import dev.castellan.operator.connector.ConnectorFeature;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.connect.MtlsConnectClients;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.PodFinder;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.SdkOperator;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.query.QueryReconciler;
import dev.castellan.operator.topic.TopicFeature;
import dev.castellan.operator.user.UserFeature;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.InformerWrappingEventSourceHealthIndicator;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the features over their shared parts, and starts and stops them together. */
final class Controllers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Controllers.class);

  private final KubernetesClient client;
  private final OperatorSettings settings;
  private final Clock clock;
  private final PrometheusMeterRegistry meters;
  private final LeaderLease leadership;
  private final InformerFactory informers;
  private final ApiWriteQueue writes;
  private final StatusWriter status;
  private final ClusterCache clusters;
  private final ResourceCache<KafkaTopic> topics;
  private final Operator operator;

  /** Closed last first. */
  private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

  /** Writes nothing, and returns once the caches are filled, so that a standby can take over. */
  Controllers(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      PrometheusMeterRegistry meters,
      LeaderLease leadership,
      InformerFactory informers) {
    this.client = client;
    this.settings = settings;
    this.clock = clock;
    this.meters = meters;
    this.leadership = leadership;
    this.informers = informers;
    writes = closedOnStop(new ApiWriteQueue(meters));
    status = new StatusWriter(client, writes);
    clusters = closedOnStop(new ClusterCache(client, settings, informers));
    clusters.onChange(key -> clusters.get(key).ifPresent(status::seen));
    topics = closedOnStop(new ResourceCache<>(client, settings, informers, KafkaTopic.class));
    operator = SdkOperator.create(client);
  }

  /** For the replica that holds the lease. */
  void start() {
    var namespaces = new NamespaceCache(client, clock);
    var events = new EventRecorder(client, writes, clock);
    var pods = new PodFinder(client, settings, clock);
    ClusterEndpoints endpoints = ClusterEndpoints.IN_CLUSTER;
    var kafka =
        closedOnStop(
            new SecretKafkaConnections(
                client, settings, clock, meters, leadership, clusters, endpoints));
    var reassignments = closedOnStop(new ReassignmentControllers(clock, leadership, kafka));
    var markers = new MarkerCaches(client, clusters, kafka);
    var lags = new LagReaderFactory(kafka, clock);
    var backup =
        closedOnStop(
            new BackupFeature(
                client, settings, clock, meters, informers, clusters, topics, status, events,
                markers, endpoints));
    var topicFeature =
        closedOnStop(
            TopicFeature.start(
                client,
                settings,
                clock,
                meters,
                leadership,
                clusters,
                topics,
                namespaces,
                writes,
                status,
                events,
                pods,
                kafka,
                lags,
                markers,
                reassignments,
                backup.store()));
    SdkOperator.register(operator, settings, backup.restores(namespaces, topicFeature));
    parts.push(
        UserFeature.start(
            client,
            settings,
            clock,
            meters,
            informers,
            clusters,
            topics,
            namespaces,
            writes,
            status,
            events,
            kafka,
            markers));
    var access =
        new ClusterAccessReconciler(
            client, events, clusters, meters, clock, settings.namespace(), endpoints);
    SdkOperator.register(
        operator,
        settings,
        ClusterFeature.reconciler(
            client,
            settings,
            clock,
            meters,
            leadership,
            clusters,
            status,
            events,
            kafka,
            reassignments,
            access,
            backup.provisioner(),
            LauncherClient.overHttp(ClusterNames.HEALTH_PORT),
            new RecentClientReader(kafka, pods, namespaces),
            backup.store()));
    var queries =
        new QueryReconciler(
            client,
            settings,
            clock,
            status,
            clusters,
            topics,
            namespaces,
            pods,
            kafka,
            markers,
            lags,
            reassignments,
            backup.store());
    SdkOperator.register(operator, settings, closedOnStop(queries));
    startConnect(namespaces, events, markers, kafka);
    operator.start();
  }

  private void startConnect(
      NamespaceCache namespaces,
      EventRecorder events,
      MarkerCaches markers,
      SecretKafkaConnections kafka) {
    var connectClients = new MtlsConnectClients(client, clock);
    SdkOperator.register(
        operator,
        settings,
        new ConnectReconciler(
            client,
            settings,
            clock,
            meters,
            leadership,
            clusters,
            namespaces,
            status,
            events,
            connectClients,
            markers.deletedTopics()));
    parts.push(
        ConnectorFeature.start(
            client,
            settings,
            clock,
            meters,
            leadership,
            informers,
            clusters,
            namespaces,
            writes,
            status,
            events,
            kafka,
            connectClients));
  }

  private <P extends AutoCloseable> P closedOnStop(P part) {
    parts.push(part);
    return part;
  }

  ResourceCache<KafkaTopic> topics() {
    return topics;
  }

  /**
   * The SDK's controllers with an informer that has stopped. One that still retries is not among
   * them.
   */
  List<String> stoppedInformers() {
    List<String> stopped = new ArrayList<>();
    operator
        .getRuntimeInfo()
        .unhealthyInformerWrappingEventSourceHealthIndicator()
        .forEach(
            (controller, sources) -> {
              for (InformerWrappingEventSourceHealthIndicator<?> source : sources.values()) {
                if (!source.informerHealthIndicators().values().stream()
                    .allMatch(InformerHealthIndicator::isRunning)) {
                  stopped.add(controller);
                }
              }
            });
    return stopped;
  }

  @Override
  public void close() {
    operator.stop();
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Exception failure) {
        LOG.warn("Could not stop {}", part.getClass().getSimpleName(), failure);
      }
    }
  }
}
