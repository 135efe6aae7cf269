package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.CheckpointPlanner;
import dev.castellan.core.backup.ClusterSample;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.backup.CompletionTracker;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a checkpoint whenever the cluster or its archive has changed. One thread calls it. */
final class CheckpointWriter {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointWriter.class);

  private final WorkerContext context;
  private final ClusterArchive archive;
  private final ClusterSampler sampler;
  private final ArchiveFollower follower;
  private final CompletionTracker completion = new CompletionTracker();
  private final ConcurrentLinkedQueue<Consumer<Map<String, ArchivedTopic>>> edits =
      new ConcurrentLinkedQueue<>();
  private final Set<String> erased = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Checkpoint latest;
  private volatile Instant since = Instant.EPOCH;
  private @Nullable Checkpoint base;
  private Instant lookAgainAt = Instant.MAX;
  private boolean loaded;

  /** A write that failed may have reached the store, and then the next must supersede it. */
  private boolean mustWrite;

  CheckpointWriter(WorkerContext context, ClusterSampler sampler, ArchiveFollower follower) {
    this.context = context;
    this.sampler = sampler;
    this.follower = follower;
    archive = context.archive();
  }

  /** The latest that is known to be in the store. */
  @Nullable Checkpoint latest() {
    return latest;
  }

  /** Changes the topics of the next checkpoint. Any thread may call this and the next three. */
  void edit(Consumer<Map<String, ArchivedTopic>> edit) {
    edits.add(edit);
  }

  void edit(String id, UnaryOperator<ArchivedTopic> edit) {
    edit(topics -> topics.computeIfPresent(id, (key, topic) -> edit.apply(topic)));
  }

  void erased(String topicId) {
    erased.add(topicId);
  }

  void restorableSince(Instant time) {
    since = Collections.max(List.of(since, time));
  }

  void write() {
    try {
      archive.requireWriter(context.settings().namespace(), context.settings().cluster());
    } catch (IllegalStateException foreign) {
      // Two that start together both get this far. Without a checkpoint, nothing expires.
      latest = null;
      base = null;
      loaded = false;
      throw foreign;
    }
    if (!loaded) {
      load();
    }
    Checkpoint previous = stillStored();
    ClusterSample sample =
        sampler.sample(previous == null ? List.of() : previous.topics().values());
    if (previous != null && !sample.time().isAfter(previous.unchangedUntil())) {
      throw new IllegalStateException(
          "This node's clock is behind the last checkpoint, of "
              + previous.unchangedUntil()
              + ". Correct it.");
    }
    Map<String, ArchivedTopic> topics = CheckpointPlanner.observe(previous, sample);
    List<Consumer<Map<String, ArchivedTopic>>> applied = List.copyOf(edits);
    applied.forEach(edit -> edit.accept(topics));
    topics.keySet().removeIf(id -> erased.contains(ArchivedTopic.topicId(id)));
    follower.follow(topics, sample.time());
    topics.replaceAll((id, topic) -> completion.advance(topic, sample.time()));

    List<String> exclude = context.settings().exclude();
    Checkpoint next;
    if (previous != null
        && !mustWrite
        && previous.topics().equals(topics)
        && previous.exclude().equals(exclude)) {
      next = previous.withUnchangedUntil(sample.time());
    } else {
      next =
          new Checkpoint(
              sample.time(),
              sample.readUntil(),
              previous == null ? null : previous.time(),
              previous == null ? Instant.EPOCH : previous.unchangedUntil(),
              sample.time(),
              exclude,
              topics);
      store(next);
    }
    archive.write(
        new ClusterSummary(
            context.settings().namespace(),
            context.settings().cluster(),
            since,
            next.time(),
            next.unchangedUntil()));
    mustWrite = false;
    applied.forEach(edit -> edits.remove());
    latest = next;
  }

  private void store(Checkpoint next) {
    mustWrite = true;
    if (base == null
        || base.time().plus(context.settings().retentionInterval()).isBefore(next.time())) {
      base = null;
      archive.write(next, null);
      base = next;
    } else {
      archive.write(next, base);
    }
  }

  /**
   * If a checkpoint has vanished then the objects may have too, so all are looked for again. That
   * is repeated later, because emptying a bucket takes time and starts with the checkpoints.
   */
  private @Nullable Checkpoint stillStored() {
    Checkpoint previous = latest;
    if (previous == null) {
      return null;
    }
    Instant baseTime = base == null ? previous.time() : base.time();
    if (!Stream.of(previous.time(), baseTime).distinct().allMatch(archive::hasCheckpoint)) {
      LOG.warn("A checkpoint is gone from the store. What else is missing will be copied again.");
      lookAgainAt = Instant.now().plus(context.settings().retentionInterval());
    } else if (Instant.now().isAfter(lookAgainAt)) {
      lookAgainAt = Instant.MAX;
    } else {
      return previous;
    }
    Map<String, ArchivedTopic> topics = new HashMap<>(previous.topics());
    topics.replaceAll((id, topic) -> CheckpointPlanner.unarchived(topic));
    base = null;
    mustWrite = true;
    latest = previous.withTopics(topics);
    return latest;
  }

  private void load() {
    erased.addAll(archive.erased().keySet());
    try {
      archive.summary().ifPresent(summary -> restorableSince(summary.since()));
      latest = archive.latest().orElse(null);
    } catch (DamagedArchiveException damaged) {
      LOG.warn("{} The workers go on from an earlier checkpoint.", damaged.getMessage());
      latest = archive.firstReadable(archive.checkpointTimes()).orElse(null);
    }
    mustWrite = true;
    loaded = true;
  }
}
