package dev.castellan.operator.topic.observe;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LogContext;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Repeats one reading of a cluster on a thread of its own, and sooner after a failure. */
public final class PollingThread implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PollingThread.class);
  private static final long MIN_PAUSE_MS = 2_000;
  private static final long RETRY_MS = 500;

  private final KafkaCluster cluster;
  private final ExecutorService thread;
  private final Semaphore hurried = new Semaphore(0);

  PollingThread(KafkaCluster cluster) {
    this.cluster = cluster;
    thread =
        Executors.newSingleThreadExecutor(
            DaemonThreads.daemons("observer-" + ClusterKey.of(cluster)));
  }

  /**
   * @param poll says whether it succeeded
   * @param pauseMs is asked after each poll that did, and counts as two seconds at least
   */
  public void start(BooleanSupplier poll, LongSupplier pauseMs) {
    thread.execute(() -> LogContext.run(cluster, () -> repeat(poll, pauseMs)));
  }

  /** Ends the pause that is under way, or else the next one. */
  void hurry() {
    hurried.release();
  }

  private void repeat(BooleanSupplier poll, LongSupplier pauseMs) {
    try {
      while (!thread.isShutdown()) {
        long pause = succeeds(poll) ? Math.max(MIN_PAUSE_MS, pauseMs.getAsLong()) : RETRY_MS;
        if (hurried.tryAcquire(pause, TimeUnit.MILLISECONDS)) {
          hurried.drainPermits();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean succeeds(BooleanSupplier poll) {
    try {
      return poll.getAsBoolean();
    } catch (RuntimeException failure) {
      logFailure(LOG, "Could not read the cluster", failure, thread.isShutdown());
      return false;
    }
  }

  /** An outage of Kafka or the API server shows in status. Anything else is our fault. */
  public static void logFailure(
      Logger log, String message, RuntimeException failure, boolean stopping) {
    boolean expected =
        stopping
            || failure instanceof KafkaException
            || failure instanceof ClusterUnavailableException
            || failure instanceof KubernetesClientException;
    log.atLevel(expected ? Level.DEBUG : Level.ERROR).setCause(failure).log(message);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
