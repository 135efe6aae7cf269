package dev.castellan.backup.archive;

import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Checkpoint;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checkpoint as it is stored.
 *
 * @param base the checkpoint that supplies the topics which this one lacks; null if it has them all
 * @param removed the ids of the base's topics that no longer count
 */
record StoredCheckpoint(
    Instant time,
    Instant readUntil,
    @Nullable Instant previous,
    Instant changedAfter,
    List<String> exclude,
    @Nullable Instant base,
    List<ArchivedTopic> topics,
    List<String> removed) {

  static StoredCheckpoint of(Checkpoint checkpoint, @Nullable Checkpoint base) {
    Map<String, ArchivedTopic> known = base == null ? Map.of() : base.topics();
    return new StoredCheckpoint(
        checkpoint.time(),
        checkpoint.readUntil(),
        checkpoint.previous(),
        checkpoint.changedAfter(),
        checkpoint.exclude(),
        base == null ? null : base.time(),
        checkpoint.topics().values().stream()
            .filter(topic -> !topic.equals(known.get(topic.id())))
            .toList(),
        known.keySet().stream().filter(id -> !checkpoint.topics().containsKey(id)).toList());
  }

  Checkpoint over(List<ArchivedTopic> baseTopics) {
    Map<String, ArchivedTopic> all = new HashMap<>();
    baseTopics.forEach(topic -> all.put(topic.id(), topic));
    removed.forEach(all::remove);
    topics.forEach(topic -> all.put(topic.id(), topic));
    return new Checkpoint(time, readUntil, previous, changedAfter, time, exclude, all);
  }
}
