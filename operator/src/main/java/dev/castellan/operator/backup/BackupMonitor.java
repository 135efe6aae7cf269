package dev.castellan.operator.backup;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.LogContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link BackupStatusReporter} for each cluster with a backup, none waiting for another. */
final class BackupMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BackupMonitor.class);

  private final ClusterCache clusters;
  private final Function<KafkaCluster, BackupStatusReporter> newReporter;
  private final Executor threads;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("backup-timer"));

  // Both by the KafkaCluster's uid, and only for the timer's thread.
  private final Map<String, BackupStatusReporter> reporters = new HashMap<>();
  private final Map<String, CompletableFuture<?>> running = new HashMap<>();

  BackupMonitor(
      ClusterCache clusters,
      Function<KafkaCluster, BackupStatusReporter> newReporter,
      Executor threads) {
    this.clusters = clusters;
    this.newReporter = newReporter;
    this.threads = threads;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void start(Duration interval) {
    timer.scheduleWithFixedDelay(
        this::poll, interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void poll() {
    Map<String, KafkaCluster> wanted = new HashMap<>();
    clusters.all().stream()
        .filter(cluster -> cluster.spec().backup() != null && !cluster.isMarkedForDeletion())
        .forEach(cluster -> wanted.put(cluster.getMetadata().getUid(), cluster));
    running.values().removeIf(CompletableFuture::isDone);
    // First, since a new cluster of the same name has the same metrics.
    for (String uid : List.copyOf(reporters.keySet())) {
      if (!wanted.containsKey(uid)) {
        Objects.requireNonNull(reporters.remove(uid)).close();
      }
    }
    wanted.forEach(
        (uid, cluster) -> {
          BackupStatusReporter reporter =
              reporters.computeIfAbsent(uid, absent -> newReporter.apply(cluster));
          running.computeIfAbsent(
              uid,
              idle ->
                  CompletableFuture.runAsync(
                      () -> LogContext.run(cluster, () -> report(reporter, cluster)), threads));
        });
  }

  private static void report(BackupStatusReporter reporter, KafkaCluster cluster) {
    try {
      reporter.report(cluster);
    } catch (RuntimeException failure) {
      LOG.warn("Could not report on the backup", failure);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
