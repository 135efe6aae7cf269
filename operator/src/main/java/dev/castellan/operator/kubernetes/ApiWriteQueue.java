package dev.castellan.operator.kubernetes;

import static dev.castellan.operator.kubernetes.WritePriority.DETAIL;
import static dev.castellan.operator.kubernetes.WritePriority.INTAKE;
import static dev.castellan.operator.kubernetes.WritePriority.READINESS;
import static dev.castellan.operator.kubernetes.WritePriority.URGENT;

import dev.castellan.core.thread.DaemonThreads;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusDetails;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends writes to the API server, several at a time and by priority. It holds one write per key,
 * the latest, and runs the writes of one key in turn. A write that fails is tried until it succeeds
 * or a newer one replaces it, even if RBAC or a webhook refused it: nothing else would send it
 * again.
 */
public final class ApiWriteQueue implements AutoCloseable {
  /**
   * etcd commits writes that arrive together as one, so fewer make a burst dearer. More cost
   * memory, for a thread and a connection each.
   */
  static final int WORKERS = 16;

  private static final Logger LOG = LoggerFactory.getLogger(ApiWriteQueue.class);
  private static final long LOW_PRIORITY_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** Whose turn it is, so that none starves. A turn that is not used goes by priority. */
  private static final List<WritePriority> TURNS =
      List.of(URGENT, INTAKE, URGENT, READINESS, URGENT, INTAKE, URGENT, DETAIL);

  /** Each urgent write holds Events back this much longer, so that they outwait a burst. */
  private static final long EVENT_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** Longer than the pause between two waves of new topics. */
  private static final long MAX_EVENT_DELAY_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final int PERSISTS_AFTER = 3;
  private static final long MAX_BACKOFF_MILLIS = 5_000;

  /** A refusal usually lasts until a person acts, and may hit every resource at once. */
  private static final long MAX_REFUSED_BACKOFF_MILLIS = 30_000;

  private record Write(
      String namespace,
      String key,
      WritePriority priority,
      Runnable call,
      Consumer<KubernetesClientException> onFailure,
      int failures) {}

  private final Map<String, Write> waiting = new HashMap<>();

  /** Keys whose write is under way or backing off. */
  private final Set<String> busy = new HashSet<>();

  /** Keys, some of whose writes may be done; {@link #waiting} decides. */
  private final Map<WritePriority, FairQueue<String>> lanes = new EnumMap<>(WritePriority.class);

  private final ExecutorService workers =
      Executors.newFixedThreadPool(WORKERS, DaemonThreads.daemons("api-writes"));
  private final ScheduledExecutorService retries =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("api-retries"));
  private long nextLowPriorityAt = System.nanoTime();
  private long nextEventAt = System.nanoTime();
  private long arrivals;
  private long turns;

  public ApiWriteQueue(MeterRegistry meters) {
    Gauge.builder("castellan.api.writes.waiting", this, ApiWriteQueue::size)
        .description("Writes that wait for the API server")
        .register(meters);
    for (int i = 0; i < WORKERS; i++) {
      workers.execute(this::work);
    }
  }

  /**
   * Queues a call in place of any that waits under the same key, keeping the higher priority. The
   * call must be safe to repeat.
   */
  public void submit(String namespace, String key, WritePriority priority, Runnable call) {
    submit(namespace, key, priority, call, failure -> {});
  }

  /**
   * @param onFailure hears, on a worker's thread, of each refusal and of an error that persists,
   *     but not of a conflict
   */
  synchronized void submit(
      String namespace,
      String key,
      WritePriority priority,
      Runnable call,
      Consumer<KubernetesClientException> onFailure) {
    Write replaced = waiting.get(key);
    WritePriority highest =
        replaced != null && replaced.priority().compareTo(priority) < 0
            ? replaced.priority()
            : priority;
    // Reporting a failure changes the resource, which submits the write again.
    int failures = replaced == null ? 0 : replaced.failures();
    Write write = new Write(namespace, key, highest, call, onFailure, failures);
    waiting.put(key, write);
    if (!busy.contains(key) && (replaced == null || replaced.priority() != highest)) {
      enqueue(write);
    }
  }

  /** The number of writes that are not done. */
  public synchronized int size() {
    return waiting.size() + busy.size();
  }

  synchronized int waiting(WritePriority priority) {
    FairQueue<String> lane = lanes.get(priority);
    return lane == null ? 0 : lane.size();
  }

  private void enqueue(Write write) {
    lanes
        .computeIfAbsent(write.priority(), priority -> new FairQueue<>())
        .add(write.namespace(), arrivals++, write.key());
    notify();
  }

  private void work() {
    try {
      while (true) {
        attempt(take());
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized Write take() throws InterruptedException {
    while (true) {
      WritePriority priority = nextLane();
      if (priority == null) {
        wait();
        continue;
      }
      long early = delay(priority);
      if (early > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, early);
        continue;
      }
      String key = Objects.requireNonNull(lanes.get(priority)).take();
      Write write = busy.contains(key) ? null : waiting.remove(key);
      if (write != null) {
        busy.add(key);
        noteTurn(priority);
        return write;
      }
    }
  }

  private @Nullable WritePriority nextLane() {
    lanes.values().removeIf(FairQueue::isEmpty);
    WritePriority due = TURNS.get(Math.floorMod(turns, TURNS.size()));
    return lanes.containsKey(due) && delay(due) <= 0
        ? due
        : lanes.keySet().stream().findFirst().orElse(null);
  }

  private long delay(WritePriority priority) {
    long now = System.nanoTime();
    return switch (priority) {
      case DETAIL -> nextLowPriorityAt - now;
      case EVENT -> Math.max(nextLowPriorityAt - now, nextEventAt - now);
      default -> 0;
    };
  }

  private void noteTurn(WritePriority priority) {
    long now = System.nanoTime();
    turns++;
    if (priority == DETAIL || priority == WritePriority.EVENT) {
      nextLowPriorityAt = now + LOW_PRIORITY_GAP_NANOS;
    } else {
      long held = Math.max(0, nextEventAt - now);
      nextEventAt = now + Math.min(MAX_EVENT_DELAY_NANOS, held + EVENT_DELAY_NANOS);
    }
  }

  private void attempt(Write write) {
    try {
      write.call().run();
    } catch (RuntimeException failure) {
      if (workers.isShutdown()) {
        return;
      }
      if (failure instanceof KubernetesClientException refusal && isWorthRetry(write, refusal)) {
        waitIfThrottled(refusal);
        retryLater(write, refusal);
        if (isWorthReport(write, refusal)) {
          write.onFailure().accept(refusal);
        }
        return;
      }
      LOG.warn("Could not write {}", write.key(), failure);
    }
    release(write.key());
  }

  /** The client waits between its own retries, but not after the last one. */
  private static void waitIfThrottled(KubernetesClientException failure) {
    if (failure.getCode() != 429) {
      return;
    }
    try {
      TimeUnit.SECONDS.sleep(
          Optional.ofNullable(failure.getStatus())
              .map(Status::getDetails)
              .map(StatusDetails::getRetryAfterSeconds)
              .orElse(1));
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** A refused Event is in the log, and must not take up room for ever. */
  private static boolean isWorthRetry(Write write, KubernetesClientException failure) {
    return mayPass(failure)
        || (write.priority() != WritePriority.EVENT && failure.getCode() != 404);
  }

  /** With no answer at all, the report could not be written either. */
  private static boolean isWorthReport(Write write, KubernetesClientException failure) {
    return ApiFailures.isRefusal(failure)
        || (write.failures() >= PERSISTS_AFTER
            && failure.getCode() > 0
            && !ApiFailures.isConflict(failure));
  }

  private static boolean mayPass(KubernetesClientException failure) {
    int code = failure.getCode();
    return code < 400 || code >= 500 || code == 401 || code == 408 || code == 409 || code == 429;
  }

  private synchronized void retryLater(Write write, KubernetesClientException failure) {
    if (write.failures() == PERSISTS_AFTER) {
      LOG.warn("Cannot write {} yet, and will keep trying: {}", write.key(), failure.getMessage());
    }
    waiting.putIfAbsent(
        write.key(),
        new Write(
            write.namespace(),
            write.key(),
            write.priority(),
            write.call(),
            write.onFailure(),
            write.failures() + 1));
    long longest = mayPass(failure) ? MAX_BACKOFF_MILLIS : MAX_REFUSED_BACKOFF_MILLIS;
    long delay = Math.min(longest, 100L << Math.min(write.failures(), 10));
    retries.schedule(() -> release(write.key()), delay, TimeUnit.MILLISECONDS);
  }

  private synchronized void release(String key) {
    busy.remove(key);
    Write next = waiting.get(key);
    if (next != null) {
      enqueue(next);
    }
  }

  @Override
  public void close() {
    workers.shutdownNow();
    retries.shutdownNow();
  }
}
