package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.WorkerFailures;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.backup.WorkerApi.Outcome;
import dev.castellan.core.backup.WorkerApi.TopicEnd;
import dev.castellan.core.backup.WorkerSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers at once whether the store holds a topic's records, and finds that out meanwhile. */
final class ArchiveVerifier implements AutoCloseable {
  private static final int THREADS = 3;

  /**
   * A question that is not repeated is forgotten after this long. So are all results once no topic
   * is being read, which lets those of a whole cluster count at the same time.
   */
  private static final Duration LIFETIME = Duration.ofMinutes(2);

  private static final class Verification {
    final Instant firstAskedAt = Instant.now();
    Instant askedAt = firstAskedAt;

    TopicEnd asked;
    String archiveId = "";
    @Nullable Map<Integer, Long> verified;
    boolean running;
    volatile String detail = "Its objects are being verified.";

    Verification(TopicEnd asked) {
      this.asked = asked;
    }
  }

  private final WorkerSettings settings;
  private final CheckpointWriter checkpoints;
  private final TopicVerifier verifier;
  private final Consumer<String> hurry;
  private final ExecutorService threads = Threads.pool("verify", THREADS);
  private final Map<String, Verification> byTopicId = new HashMap<>();
  private Instant lastReadAt = Instant.now();

  /**
   * @param hurry takes a topic whose records and checkpoint are waited for
   */
  ArchiveVerifier(
      WorkerSettings settings,
      CheckpointWriter checkpoints,
      TopicVerifier verifier,
      Consumer<String> hurry) {
    this.settings = settings;
    this.checkpoints = checkpoints;
    this.verifier = verifier;
    this.hurry = hurry;
  }

  synchronized Map<String, Outcome> ask(List<TopicEnd> topics) {
    forgetOld();
    Map<String, ArchivedTopic> archived = archived();
    Map<String, Outcome> outcomes = new HashMap<>();
    for (TopicEnd topic : topics) {
      if (!settings.includes(topic.topic())) {
        outcomes.put(topic.topicId(), Outcome.waiting("spec.backup.exclude leaves the topic out."));
        continue;
      }
      Verification verification =
          byTopicId.computeIfAbsent(topic.topicId(), id -> new Verification(topic));
      verification.asked = topic;
      verification.askedAt = Instant.now();
      outcomes.put(topic.topicId(), advance(verification, archived.get(topic.topicId()), true));
    }
    return outcomes;
  }

  /** Starts those that a new checkpoint has made possible. */
  synchronized void advanceAll() {
    forgetOld();
    if (!byTopicId.isEmpty()) {
      Map<String, ArchivedTopic> archived = archived();
      byTopicId.forEach((id, verification) -> advance(verification, archived.get(id), false));
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private Outcome advance(Verification verification, @Nullable ArchivedTopic topic, boolean asked) {
    Map<Integer, Long> ends = verification.asked.endOffsets();
    if (topic != null
        && verification.verified != null
        && lacking(topic, verification.verified) > 0) {
      // The store has lost objects since.
      verification.verified = null;
    }
    long lacking = topic == null ? 0 : lacking(topic, ends);
    Checkpoint latest = checkpoints.latest();
    // The checkpoint must be newer than the question, to have the groups' last offsets.
    if (topic == null
        || lacking > 0
        || latest == null
        || latest.unchangedUntil().isBefore(verification.firstAskedAt)) {
      if (asked) {
        hurry.accept(verification.asked.topic());
      }
      return Outcome.waiting(
          lacking > 0
              ? "The store still lacks " + lacking + " of its offsets."
              : "The backup has yet to write a checkpoint of it.");
    }
    Map<Integer, Long> verified =
        topic.id().equals(verification.archiveId) ? verification.verified : null;
    if (verified != null
        && ends.entrySet().stream()
            .allMatch(end -> end.getValue() <= verified.getOrDefault(end.getKey(), 0L))) {
      return Outcome.DONE;
    }
    if (!verification.running) {
      verification.running = true;
      threads.execute(() -> run(verification, topic, verified == null ? Map.of() : verified));
    }
    return Outcome.waiting(verification.detail);
  }

  /** Verifies all that is archived, so that a topic which is still written to can catch up. */
  private void run(Verification verification, ArchivedTopic topic, Map<Integer, Long> verified) {
    Map<Integer, Long> reached = new HashMap<>();
    List<OffsetRange> wanted = new ArrayList<>();
    for (ArchivedPartition partition : topic.partitions()) {
      int number = wanted.size();
      wanted.add(
          new OffsetRange(
              number,
              Math.max(partition.start(), verified.getOrDefault(number, 0L)),
              partition.archived()));
      reached.put(number, partition.archived());
    }
    try {
      verifier.verify(topic, wanted, progress -> verification.detail = progress);
      synchronized (this) {
        verification.archiveId = topic.id();
        verification.verified = reached;
        lastReadAt = Instant.now();
      }
    } catch (RuntimeException failure) {
      verification.detail = WorkerFailures.describe("verify it", failure);
    } finally {
      synchronized (this) {
        verification.running = false;
      }
    }
  }

  private void forgetOld() {
    Instant limit = Instant.now().minus(LIFETIME);
    boolean outdated =
        lastReadAt.isBefore(limit) && byTopicId.values().stream().noneMatch(one -> one.running);
    byTopicId
        .values()
        .removeIf(
            old ->
                !old.running
                    && (old.askedAt.isBefore(limit) || (outdated && old.verified != null)));
  }

  /** By Kafka's topic id, its latest archive. */
  private Map<String, ArchivedTopic> archived() {
    Checkpoint latest = checkpoints.latest();
    Map<String, ArchivedTopic> archived = new HashMap<>();
    if (latest != null) {
      latest.topics().values().stream()
          .filter(topic -> topic.deletedAt() == null)
          .forEach(topic -> archived.put(ArchivedTopic.topicId(topic.id()), topic));
    }
    return archived;
  }

  private static long lacking(ArchivedTopic topic, Map<Integer, Long> ends) {
    List<ArchivedPartition> partitions = topic.partitions();
    return ends.entrySet().stream()
        .mapToLong(
            end ->
                Math.max(
                    0,
                    end.getValue()
                        - (end.getKey() < partitions.size()
                            ? partitions.get(end.getKey()).archived()
                            : 0)))
        .sum();
  }
}
