package dev.castellan.operator.topic;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.LogContext;
import dev.castellan.operator.kube.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats one reading of a cluster on a thread of its own, and sooner after a failure. */
final class Rounds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);
  private static final long MIN_PAUSE_MS = 2_000;
  private static final long RETRY_MS = 500;

  private final KafkaCluster cluster;
  private final ExecutorService thread;
  private final Semaphore hurried = new Semaphore(0);

  Rounds(KafkaCluster cluster) {
    this.cluster = cluster;
    thread =
        Executors.newSingleThreadExecutor(Threads.daemons("observer-" + ClusterKey.of(cluster)));
  }

  /**
   * @param round says whether it succeeded
   * @param pauseMs is asked after each round that did, and counts as two seconds at least
   */
  void start(BooleanSupplier round, LongSupplier pauseMs) {
    thread.execute(() -> LogContext.run(cluster, () -> repeat(round, pauseMs)));
  }

  /** Ends the pause that is under way, or else the next one. */
  void hurry() {
    hurried.release();
  }

  private void repeat(BooleanSupplier round, LongSupplier pauseMs) {
    try {
      while (!thread.isShutdown()) {
        long pause = succeeds(round) ? Math.max(MIN_PAUSE_MS, pauseMs.getAsLong()) : RETRY_MS;
        if (hurried.tryAcquire(pause, TimeUnit.MILLISECONDS)) {
          hurried.drainPermits();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean succeeds(BooleanSupplier round) {
    try {
      return round.getAsBoolean();
    } catch (RuntimeException failure) {
      ClusterLoop.log(LOG, "Could not read the cluster", failure, thread.isShutdown());
      return false;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
