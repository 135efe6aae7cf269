package dev.castellan.operator.batch;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LogContext;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that reconciles a cluster's resources of one kind, so that a dead cluster holds up
 * no other. In each turn it runs the messages in its inbox, takes a batch from its work queue, and
 * reconciles that. Other threads only leave it messages, so a subclass needs no locks.
 */
public abstract class BatchController<R, Q extends WorkQueue> implements AutoCloseable {
  protected static final Duration MAX_IDLE = Duration.ofSeconds(1);

  protected final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
  protected final Q queue;
  private final KafkaCluster origin;
  private final Thread thread;
  private volatile boolean closed;

  /**
   * @param name starts the thread's name
   */
  protected BatchController(String name, KafkaCluster cluster, Q queue) {
    this.queue = queue;
    origin = cluster;
    thread =
        DaemonThreads.daemons(name + "-" + ClusterKey.of(cluster))
            .newThread(() -> LogContext.run(cluster, this::run));
  }

  /** A resource of this cluster is new or may have changed. */
  protected abstract void track(R resource);

  /** A resource is gone, or now belongs to another cluster. */
  protected abstract void untrack(R resource);

  protected abstract void clusterChanged(KafkaCluster cluster);

  /** Called in each turn, with an empty batch too. */
  protected abstract void reconcile(List<String> batch) throws InterruptedException;

  /** The turn threw. Its batch has left the queue, and comes back only if this requeues it. */
  protected abstract void failed(List<String> batch, RuntimeException failure);

  /** How long the next turn may wait for a message. */
  protected Duration idleTime() {
    return queue.idleFor(MAX_IDLE);
  }

  protected List<String> nextBatch() {
    return queue.take(Integer.MAX_VALUE);
  }

  /** The router calls this once it has offered every resource of the cluster. */
  protected void start() {
    thread.start();
  }

  /** Runs on the router's thread, and must not block. */
  protected void offer(R resource) {
    inbox.add(() -> track(resource));
  }

  /** Whether this is still the Kafka that the controller was made for. */
  protected final boolean serves(@Nullable KafkaCluster cluster) {
    return cluster != null
        && origin.getMetadata().getUid().equals(cluster.getMetadata().getUid())
        && Objects.equals(origin.spec().external(), cluster.spec().external());
  }

  private void run() {
    while (!closed) {
      List<String> batch = List.of();
      try {
        Runnable message = inbox.poll(idleTime().toNanos(), TimeUnit.NANOSECONDS);
        for (; message != null; message = inbox.poll()) {
          message.run();
        }
        batch = nextBatch();
        reconcile(batch);
      } catch (InterruptedException stopped) {
        return;
      } catch (RuntimeException failure) {
        if (!closed) {
          failed(batch, failure);
        }
      }
    }
  }

  /** Interrupts the thread, and gives it 2 s to end before the next controller may start. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(TimeUnit.SECONDS.toMillis(2));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }
}
