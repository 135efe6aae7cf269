package dev.castellan.operator.backup;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.RestoreTargets;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Builds the parts that run backups and restores. */
public final class BackupFeature implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private final WorkloadWriter writer;
  private final ClusterCache clusters;
  private final StatusWriter status;
  private final BackupPods pods;
  private final WorkerClient workers;
  private final BackupMonitor monitor;

  /** Each caller has at most one call under way for a pod, which bounds these. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.daemons("backup"));

  /** Starts to report on the backups. */
  public BackupFeature(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      InformerFactory informers,
      ClusterCache clusters,
      ResourceCache<KafkaTopic> topics,
      StatusWriter status,
      EventRecorder events,
      MarkerCaches markers,
      ClusterEndpoints endpoints) {
    this.clusters = clusters;
    this.status = status;
    writer = new WorkloadWriter(client, events, settings, endpoints, clock);
    pods = new BackupPods(client, settings, informers);
    workers = new WorkerClient(pods, threads);
    var topicChanges = new AtomicLong();
    topics.onChange(changed -> topicChanges.incrementAndGet());
    monitor =
        new BackupMonitor(
            clusters,
            cluster ->
                new BackupStatusReporter(
                    writer,
                    workers,
                    new ExternalTopicsReader(client, topics, topicChanges::get, markers),
                    status,
                    new BackupGauges(meters, ClusterKey.of(cluster), clock)),
            threads);
    monitor.start(POLL_INTERVAL);
  }

  public BackupStore store() {
    return workers;
  }

  public BackupProvisioner provisioner() {
    return new WorkerReconciler(writer, pods, status);
  }

  public Reconciler<KafkaRestore> restores(NamespaceCache namespaces, RestoreTargets targets) {
    return new RestoreReconciler(writer, pods, clusters, namespaces, status, targets);
  }

  @Override
  public void close() {
    monitor.close();
    threads.shutdownNow();
    pods.close();
  }
}
