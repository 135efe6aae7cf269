package dev.castellan.backup.restore;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.pod.Threads;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreProgress.Phase;
import dev.castellan.core.restore.RestoreRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the restore that the operator's requests describe, on a thread of its own. */
public final class Restore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Restore.class);

  /** The work for one choice of checkpoints. */
  private record Run(
      RestoreRequest request,
      ProgressTracker progress,
      CompletableFuture<Void> prepared,
      Future<?> task) {
    boolean follows(String point) {
      return point.equals(request.point()) || point.equals(progress.report().point());
    }
  }

  private final ExecutorService thread = Threads.pool("restore", 1);
  private final Supplier<Archives> store;
  private final Map<String, String> kafka;
  private @Nullable Run run;

  /**
   * @param store is called on the restore's thread, so that a bad setting shows in the status
   * @param kafka the settings with which Kafka's clients connect
   */
  public Restore(Supplier<Archives> store, Map<String, String> kafka) {
    this.store = store;
    this.kafka = kafka;
  }

  /** Answers at once. */
  public synchronized RestoreProgress handle(RestoreRequest request) {
    String point = request.point();
    if (run != null && point != null && !run.follows(point)) {
      // The operator has stored the point of another pod of this Job.
      run.task().cancel(true);
      run = null;
    }
    if (run == null) {
      ProgressTracker progress = new ProgressTracker();
      CompletableFuture<Void> prepared = new CompletableFuture<>();
      run =
          new Run(
              request, progress, prepared, thread.submit(() -> run(request, progress, prepared)));
    }
    if (point != null && request.prepared()) {
      run.prepared().complete(null);
    }
    return run.progress().report();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void run(RestoreRequest request, ProgressTracker progress, Future<Void> prepared) {
    RestoreRetrier retries = new RestoreRetrier(progress);
    try (TargetCluster target = retries.untilDone(() -> new TargetCluster(kafka))) {
      RestorePlanner planner = new RestorePlanner(retries.untilDone(store), target, request);
      RestorePlan plan = retries.untilDone(planner::plan);
      progress.planned(plan);
      LOG.info("Restoring {} topics from {}", plan.topics().size(), plan.point());
      if (!prepared.isDone()) {
        WarmUp.copying(plan, target);
      }
      Threads.await(prepared);
      AtomicBoolean repeated = new AtomicBoolean();
      List<RestoreProgress.Group> groups =
          retries.untilDone(
              () -> {
                RestorePlan current = repeated.getAndSet(true) ? plan.withCurrentObjects() : plan;
                progress.reading(current);
                List<RestoredTopic> topics =
                    new RecordRestorer(request.id(), target, progress).copy(current);
                progress.enter(Phase.VERIFYING);
                retries.whileKafkaFails(() -> new RestoreVerifier(target).verify(topics));
                return retries.untilDone(() -> new GroupRestorer(target).restore(topics));
              });
      progress.completed(groups);
      LOG.info("Restored and verified {} records", progress.report().records());
    } catch (CancellationException stopped) {
      LOG.debug("The restore was stopped", stopped);
    } catch (Error fatal) {
      LOG.error("The restore's thread has ended", fatal);
      progress.failed("The restore failed: " + fatal + ". Delete its pod to go on.", true);
    }
  }
}
