package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.worker.copy.ObjectUploader;
import dev.castellan.backup.worker.copy.RangeCopier;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.WorkerApi.ExternalTopics;
import dev.castellan.core.backup.WorkerApi.Outcome;
import dev.castellan.core.backup.WorkerApi.Outcomes;
import dev.castellan.core.backup.WorkerApi.State;
import dev.castellan.core.backup.WorkerApi.TopicEnd;
import dev.castellan.core.backup.WorkerStates;
import dev.castellan.core.thread.DaemonThreads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Builds and schedules what worker 0 does besides copying. */
public final class FirstWorker implements AutoCloseable {
  /** While a deletion waits, checkpoints come this many times as often. */
  private static final int HURRY = 10;

  private final WorkerContext context;
  private final SettingsReader settings;
  private final ArchiveFollower follower;
  private final CheckpointWriter checkpoints;
  private final ArchiveVerifier verifications;
  private final ArchiveEraser erasures;
  private final RetentionEnforcer retention;
  private final long interval;
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, DaemonThreads.daemons("checkpoint"));
  private volatile long hurryUntil = System.nanoTime();
  private long dueAt = System.nanoTime();
  private long retentionDueAt = System.nanoTime();

  /**
   * @param urgent takes the topics whose records should not wait in memory
   */
  public FirstWorker(
      WorkerContext context, Archives archives, ObjectUploader uploader, Set<String> urgent) {
    this.context = context;
    interval = context.settings().checkpointInterval().toNanos();
    RangeCopier copier = new RangeCopier(context, uploader);
    settings = new SettingsReader(context);
    follower = new ArchiveFollower(context, copier);
    checkpoints = new CheckpointWriter(context, new ClusterSampler(context, settings), follower);
    erasures = new ArchiveEraser(context, archives, checkpoints);
    verifications =
        new ArchiveVerifier(
            context.settings(),
            checkpoints,
            new TopicVerifier(context.archive(), copier, checkpoints),
            topic -> {
              urgent.add(topic);
              hurryUntil = System.nanoTime() + interval / 2;
            });
    retention = new RetentionEnforcer(context, checkpoints);
    threads.scheduleWithFixedDelay(this::writeIfDue, 0, interval / HURRY, TimeUnit.NANOSECONDS);
    threads.scheduleWithFixedDelay(this::expireIfDue, interval, interval, TimeUnit.NANOSECONDS);
  }

  public State state(@Nullable ExternalTopics external) {
    if (external != null) {
      settings.external(external);
    }
    Checkpoint latest = checkpoints.latest();
    List<String> problems = context.problems().sentences();
    return latest == null ? State.of(problems) : WorkerStates.of(latest, problems);
  }

  public Outcomes verify(List<TopicEnd> topics) {
    Map<String, Outcome> outcomes = verifications.ask(topics);
    context.problems().sentences().stream()
        .findFirst()
        .ifPresent(
            problem ->
                outcomes.replaceAll(
                    (id, outcome) ->
                        outcome.done()
                            ? outcome
                            : Outcome.waiting(outcome.detail() + " " + problem)));
    return new Outcomes(outcomes);
  }

  public Outcomes erase(List<String> topicIds) {
    Map<String, Outcome> outcomes = new HashMap<>();
    topicIds.forEach(id -> outcomes.put(id, erasures.ask(id)));
    return new Outcomes(outcomes);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    verifications.close();
    erasures.close();
    follower.close();
  }

  /** After a failure it stays due. */
  private void expireIfDue() {
    Checkpoint latest = checkpoints.latest();
    if (latest != null
        && System.nanoTime() - retentionDueAt >= 0
        && context.problems().attempt("apply the retention", () -> retention.apply(latest))) {
      retentionDueAt = System.nanoTime() + context.settings().retentionInterval().toNanos();
    }
  }

  private void writeIfDue() {
    long now = System.nanoTime();
    if (now - dueAt >= 0 || now - hurryUntil < 0) {
      dueAt = now + interval;
      context
          .problems()
          .attempt(
              "write a checkpoint",
              () -> {
                checkpoints.write();
                verifications.advanceAll();
              });
    }
  }
}
