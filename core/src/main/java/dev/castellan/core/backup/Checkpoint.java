package dev.castellan.core.backup;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cluster and its archive at one time. It lists deleted topics too, until retention removes them.
 *
 * @param time every record written before this lies below its partition's {@code end}
 * @param readUntil no record written after this does
 * @param previous the time of the checkpoint before this one; null for the first
 * @param changedAfter that one was still true at this time
 * @param unchangedUntil this one was still true then; later than {@code time} only for the latest
 * @param exclude the globs in force
 * @param topics by id
 */
public record Checkpoint(
    Instant time,
    Instant readUntil,
    @Nullable Instant previous,
    Instant changedAfter,
    Instant unchangedUntil,
    List<String> exclude,
    Map<String, ArchivedTopic> topics) {

  /** Every record of the topic that was written before this is archived, or in a gap. */
  public Optional<Instant> recoverableUntil(ArchivedTopic topic) {
    return known(completeUntil(topic));
  }

  /** Likewise for all topics that exist. Empty during a first copy. */
  public Optional<Instant> recoverableUntil() {
    return known(
        topics.values().stream()
            .filter(topic -> topic.deletedAt() == null)
            .map(this::completeUntil)
            .min(Comparator.naturalOrder())
            .orElse(unchangedUntil));
  }

  public Checkpoint withUnchangedUntil(Instant until) {
    return new Checkpoint(time, readUntil, previous, changedAfter, until, exclude, topics);
  }

  public Checkpoint withTopics(Map<String, ArchivedTopic> other) {
    return new Checkpoint(time, readUntil, previous, changedAfter, unchangedUntil, exclude, other);
  }

  private Instant completeUntil(ArchivedTopic topic) {
    return Objects.requireNonNullElse(topic.completeUntil(), unchangedUntil);
  }

  private static Optional<Instant> known(Instant time) {
    return time.equals(ArchivedTopic.NEVER) ? Optional.empty() : Optional.of(time);
  }
}
