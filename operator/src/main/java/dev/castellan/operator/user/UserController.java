package dev.castellan.operator.user;

import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LogContext;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the passes for one cluster, one at a time, on a thread of its own, so that a dead cluster
 * holds up no other.
 */
final class UserController {
  private static final Logger LOG = LoggerFactory.getLogger(UserController.class);

  /** Between passes, so that a burst of changes shares one. */
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final ClusterKey cluster;
  private final Callable<Boolean> pass;
  private final ExecutorService threads;
  private boolean wanted;
  private boolean running;

  /**
   * @param pass returns whether another should follow
   */
  UserController(ClusterKey cluster, ExecutorService threads, Callable<Boolean> pass) {
    this.cluster = cluster;
    this.threads = threads;
    this.pass = pass;
  }

  synchronized void wake() {
    wanted = true;
    if (!running && !threads.isShutdown()) {
      running = true;
      threads.execute(
          () -> LogContext.run("KafkaCluster", cluster.namespace(), cluster.name(), this::work));
    }
  }

  synchronized boolean isIdle() {
    return !running;
  }

  private void work() {
    while (take()) {
      try {
        if (pass.call()) {
          wake();
        }
        Thread.sleep(PAUSE.toMillis());
      } catch (InterruptedException | InterruptException stopping) {
        return;
      } catch (Exception failure) {
        LOG.warn("A pass over the users failed, and will be repeated", failure);
      }
    }
  }

  private synchronized boolean take() {
    running = wanted && !threads.isShutdown();
    wanted = false;
    return running;
  }
}
