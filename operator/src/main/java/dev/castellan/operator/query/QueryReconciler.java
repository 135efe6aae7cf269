package dev.castellan.operator.query;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.query.KafkaQueryStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.connect.MtlsConnectClients;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.reassignment.LeaderTrafficReader;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.AcceptedBackups;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.PodFinder;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Answers each KafkaQuery once, on threads of its own so that no question delays a reconcile. */
@ControllerConfiguration(name = "queries")
public final class QueryReconciler implements Reconciler<KafkaQuery>, AutoCloseable {
  /** The plugin removes its own queries; this is for one that was interrupted. */
  private static final Duration LIFETIME = Duration.ofMinutes(10);

  private static final int THREADS = 3;

  /** Keeps one tenant's script from starving the person on call. */
  private static final int MOST_PER_NAMESPACE = 8;

  private final KubernetesClient client;
  private final Clock clock;
  private final StatusWriter writer;
  private final QueryDispatcher questions;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, DaemonThreads.daemons("query"));
  private final Map<String, String> namespacesByOpenQuery = new ConcurrentHashMap<>();

  public QueryReconciler(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      StatusWriter writer,
      ClusterCache clusters,
      ResourceCache<KafkaTopic> topics,
      NamespaceCache namespaces,
      PodFinder pods,
      KafkaConnections kafka,
      MarkerCaches markers,
      LagReaderFactory lags,
      ReassignmentService reassignments,
      BackupStore backups) {
    this.client = client;
    this.clock = clock;
    this.writer = writer;
    var resources = new TopicResourceReader(client, settings, clusters, topics);
    var contexts =
        new QueryContextFactory(clusters, namespaces, kafka, markers, resources, pods, clock);
    questions =
        new QueryDispatcher(
            contexts,
            resources,
            lags,
            new BackupsQueryHandler(backups),
            new ClusterQueryHandler(
                topics, reassignments, new LeaderTrafficReader(new GuardClient(kafka))),
            new ClusterPlanQueryHandler(
                clusters,
                kafka,
                new RecentClientReader(kafka, pods, namespaces),
                new AcceptedBackups(client),
                clock),
            new OffsetsQueryHandler(client, new MtlsConnectClients(client, clock)));
  }

  @Override
  public UpdateControl<KafkaQuery> reconcile(KafkaQuery query, Context<KafkaQuery> context) {
    Duration left =
        Duration.between(
            clock.instant(),
            Instant.parse(query.getMetadata().getCreationTimestamp()).plus(LIFETIME));
    if (left.isNegative()) {
      client.resource(query).delete();
      return UpdateControl.noUpdate();
    }
    if (!query.status().answered()) {
      admit(query);
    }
    return UpdateControl.<KafkaQuery>noUpdate().rescheduleAfter(left.plusSeconds(1));
  }

  private synchronized void admit(KafkaQuery query) {
    String uid = query.getMetadata().getUid();
    String namespace = query.getMetadata().getNamespace();
    if (namespacesByOpenQuery.containsKey(uid)) {
      return;
    }
    if (Collections.frequency(namespacesByOpenQuery.values(), namespace) >= MOST_PER_NAMESPACE) {
      reply(
          query,
          new KafkaQueryStatus(
              null,
              "The namespace "
                  + namespace
                  + " has too many open questions. Ask again in a moment."));
      return;
    }
    namespacesByOpenQuery.put(uid, namespace);
    threads.execute(
        () -> {
          try {
            LogContext.run(query, () -> reply(query, questions.answer(query)));
          } finally {
            namespacesByOpenQuery.remove(uid);
          }
        });
  }

  private void reply(KafkaQuery query, KafkaQueryStatus status) {
    writer.write(query, WritePriority.URGENT, status);
    writer.forget(query);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
