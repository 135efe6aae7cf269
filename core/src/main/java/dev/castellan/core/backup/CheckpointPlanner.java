package dev.castellan.core.backup;

import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.ArchivedTopic.Settings;
import dev.castellan.core.settings.Globs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Carries the topics of a checkpoint over to the next one. */
public final class CheckpointPlanner {
  private CheckpointPlanner() {}

  /**
   * The topics with what Kafka now says of them. Each has the {@code completeUntil} that it had
   * reached before, for {@link CompletionTracker} to move on.
   *
   * @param previous null if the store has no checkpoint of this cluster
   */
  public static Map<String, ArchivedTopic> observe(
      @Nullable Checkpoint previous, ClusterSample sample) {
    Map<String, ArchivedTopic> known = new HashMap<>();
    if (previous != null) {
      for (ArchivedTopic topic : previous.topics().values()) {
        Instant complete = previous.recoverableUntil(topic).orElse(ArchivedTopic.NEVER);
        known.put(
            topic.id(),
            topic.withTimes(
                Objects.requireNonNullElse(topic.deletedAt(), sample.time()), complete));
      }
    }
    for (ClusterSample.Topic topic : sample.topics()) {
      ArchivedTopic before = known.get(topic.id());
      known.put(
          topic.id(),
          updated(
              before == null ? added(topic, previous, sample.time()) : before,
              topic,
              sample.allGroups()));
    }
    return known;
  }

  /** For when the store has lost objects: the topic as if nothing were known to be archived. */
  public static ArchivedTopic unarchived(ArchivedTopic topic) {
    return topic
        .withContent(
            topic.partitions().stream().map(p -> p.withArchived(p.start(), null)).toList(),
            List.of(),
            0,
            0)
        .withTimes(topic.deletedAt(), ArchivedTopic.NEVER);
  }

  /** What a deleted topic's archive still lacks can no longer be copied. */
  public static ArchivedTopic withFinalGaps(ArchivedTopic topic, boolean lost, Instant now) {
    List<Gap> gaps = new ArrayList<>(topic.gaps());
    List<ArchivedPartition> partitions = new ArrayList<>();
    for (ArchivedPartition partition : topic.partitions()) {
      if (lost && partition.lag() > 0) {
        gaps.add(new Gap(partitions.size(), partition.archived(), partition.end(), now));
      }
      partitions.add(
          partition.withLog(partition.logStart(), Math.min(partition.end(), partition.archived())));
    }
    return topic.withContent(partitions, gaps, topic.records(), topic.bytes());
  }

  /** Whether a deleted topic has a gap at its end, which an upload that lands late could fill. */
  public static boolean hasFinalGap(ArchivedTopic topic) {
    return topic.gaps().stream()
        .anyMatch(gap -> gap.to() > topic.partitions().get(gap.partition()).archived());
  }

  /** Undoes {@link #withFinalGaps}. */
  public static ArchivedTopic withoutFinalGaps(ArchivedTopic topic) {
    List<ArchivedPartition> partitions = new ArrayList<>(topic.partitions());
    List<Gap> gaps = new ArrayList<>();
    for (Gap gap : topic.gaps()) {
      ArchivedPartition partition = partitions.get(gap.partition());
      gap.within(0, partition.archived()).ifPresent(gaps::add);
      partitions.set(
          gap.partition(),
          partition.withLog(partition.logStart(), Math.max(partition.end(), gap.to())));
    }
    return topic.withContent(partitions, gaps, topic.records(), topic.bytes());
  }

  /** A topic that was copied, but deleted before a checkpoint could list it. */
  public static ArchivedTopic found(
      String id, String name, int partitions, Instant firstSeen, Instant now) {
    return new ArchivedTopic(
        id,
        name,
        Settings.UNKNOWN,
        firstSeen,
        now,
        ArchivedTopic.NEVER,
        true,
        Collections.nCopies(partitions, ArchivedPartition.startingAt(0)),
        Map.of(),
        List.of(),
        0,
        0);
  }

  /** What a topic lost before its backup began is no gap. A topic created since is owed whole. */
  private static ArchivedTopic added(
      ClusterSample.Topic topic, @Nullable Checkpoint previous, Instant now) {
    Instant complete =
        previous == null
                || Globs.anyMatches(previous.exclude(), topic.name())
                || !topic.id().equals(ArchivedTopic.topicId(topic.id()))
            ? ArchivedTopic.NEVER
            : previous.unchangedUntil();
    List<ArchivedPartition> partitions = new ArrayList<>();
    for (int number = 0; number < topic.partitions(); number++) {
      OffsetRange log = topic.logs().get(number);
      partitions.add(
          ArchivedPartition.startingAt(
              log != null && complete.equals(ArchivedTopic.NEVER) ? log.from() : 0));
    }
    return new ArchivedTopic(
        topic.id(),
        topic.name(),
        Settings.UNKNOWN,
        now,
        null,
        complete,
        true,
        partitions,
        Map.of(),
        List.of(),
        0,
        0);
  }

  private static ArchivedTopic updated(
      ArchivedTopic before, ClusterSample.Topic now, boolean allGroups) {
    List<ArchivedPartition> partitions = new ArrayList<>(before.partitions());
    while (partitions.size() < now.partitions()) {
      partitions.add(ArchivedPartition.startingAt(0));
    }
    now.logs()
        .forEach(
            (number, log) ->
                partitions.set(number, partitions.get(number).withLog(log.from(), log.to())));
    boolean stale = now.logs().isEmpty() || now.logs().size() < partitions.size();
    // Kafka drops the groups' offsets with the topic, perhaps in the middle of a reading.
    Map<String, Map<Integer, Committed>> groups =
        new HashMap<>(stale || !allGroups ? before.groups() : Map.of());
    groups.putAll(now.groups());
    return new ArchivedTopic(
        before.id(),
        before.name(),
        settings(before.settings(), now.settings()),
        before.firstSeen(),
        null,
        before.completeUntil(),
        stale,
        partitions,
        Map.copyOf(groups),
        before.gaps(),
        before.records(),
        before.bytes());
  }

  private static Settings settings(Settings before, @Nullable Settings now) {
    if (now == null) {
      return before;
    }
    return now.owner() != null
        ? now
        : new Settings(
            before.owner(),
            now.replicationFactor(),
            now.overrides(),
            now.inherited(),
            now.restoring(),
            now.closed());
  }
}
