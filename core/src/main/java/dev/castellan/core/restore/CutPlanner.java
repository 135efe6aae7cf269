package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.restore.RestoreRequest.Tenant;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a restore ends. Producers choose timestamps freely, so these count only between the
 * two checkpoints around {@code until}: what the earlier one has was written in time, and what the
 * later one lacks was not.
 */
public record CutPlanner(RestoreRequest request) {

  /**
   * For a request without {@code until}. Groups get their offsets of the time that all the topics
   * reach: at later ones, an application would skip the input whose output the backup lacks.
   *
   * @param sources of one cluster
   * @param checkpointAt gives the last checkpoint at or before a time; empty means the latest
   */
  public List<TopicCut> whole(
      List<SourceTopic> sources, Function<Instant, Optional<Checkpoint>> checkpointAt) {
    Map<String, ArchivedTopic> reached =
        sources.stream()
            .filter(source -> !source.deleted())
            .flatMap(source -> source.cluster().latest().recoverableUntil(source.topic()).stream())
            .min(Comparator.naturalOrder())
            .flatMap(checkpointAt)
            .map(Checkpoint::topics)
            .orElse(Map.of());
    return sources.stream()
        .map(source -> whole(source, source.deleted() ? null : reached.get(source.topic().id())))
        .toList();
  }

  private TopicCut whole(SourceTopic source, @Nullable ArchivedTopic reached) {
    ArchivedTopic topic = source.topic();
    Instant time = source.cluster().latest().recoverableUntil(topic).orElse(null);
    // Otherwise, what the archive lacks was written after the time that it is known to reach.
    boolean unfinished = time == null || source.deleted();
    List<PartitionCut> partitions = new ArrayList<>();
    List<OffsetRange> uncopied = new ArrayList<>();
    for (ArchivedPartition one : topic.partitions()) {
      long end = writtenEnd(topic, partitions.size());
      if (unfinished && end > one.archived()) {
        uncopied.add(new OffsetRange(partitions.size(), one.archived(), end));
      }
      partitions.add(new PartitionCut(one.start(), one.archived(), one.archived(), 0));
    }
    Map<String, Map<Integer, Committed>> groups = groups(topic);
    if (reached != null) {
      groups.replaceAll(
          (name, latest) -> {
            Map<Integer, Committed> offsets = new HashMap<>(latest);
            offsets.putAll(reached.groups().getOrDefault(name, Map.of()));
            return offsets;
          });
    }
    return new TopicCut(
        source,
        earlier(Objects.requireNonNullElse(time, topic.firstSeen()), source.lastSeen()),
        topic.settings(),
        partitions,
        groups,
        Set.of(),
        uncopied);
  }

  /**
   * @param sources of one cluster
   * @param earlier its checkpoints at or before {@code until}, the latest first
   * @param later the others, the earliest first. Both are read only as far as needed.
   */
  public List<TopicCut> until(
      Instant until,
      List<SourceTopic> sources,
      Iterator<Checkpoint> earlier,
      Iterator<Checkpoint> later) {
    Map<String, ArchivedTopic> before = new HashMap<>();
    Map<String, ArchivedTopic> after = new HashMap<>();
    Set<String> needBefore = ids(sources);
    Set<String> needAfter = ids(sources);
    Checkpoint last = earlier.hasNext() ? earlier.next() : null;
    Checkpoint next = later.hasNext() ? later.next() : null;
    if (last != null && (next == null || !next.changedAfter().isBefore(until))) {
      take(last, needAfter, after);
    }
    while (next != null) {
      take(next, needAfter, after);
      next = !needAfter.isEmpty() && later.hasNext() ? later.next() : null;
    }
    while (last != null) {
      if (!last.readUntil().isAfter(until)) {
        take(last, needBefore, before);
      }
      last = !needBefore.isEmpty() && earlier.hasNext() ? earlier.next() : null;
    }
    return sources.stream()
        .map(
            source -> {
              String id = source.topic().id();
              return between(
                  source,
                  until,
                  before.get(id),
                  needAfter.contains(id) ? source.topic() : after.get(id));
            })
        .toList();
  }

  /** A topic that the checkpoint lacks did not exist yet, which settles it too. */
  private static void take(
      Checkpoint checkpoint, Set<String> needed, Map<String, ArchivedTopic> found) {
    for (String id : List.copyOf(needed)) {
      ArchivedTopic topic = checkpoint.topics().get(id);
      if (topic == null) {
        needed.remove(id);
      } else if (!topic.stale() || topic.deletedAt() != null) {
        needed.remove(id);
        found.put(id, topic);
      }
    }
  }

  private TopicCut between(
      SourceTopic source,
      Instant until,
      @Nullable ArchivedTopic before,
      @Nullable ArchivedTopic after) {
    ArchivedTopic latest = source.topic();
    Instant since = source.cluster().since();
    if (until.isBefore(since) && latest.partitions().stream().anyMatch(one -> one.start() > 0)) {
      throw RestoreException.stalled(
          "spec.until is %s, but the backup of %s begins at %s. Create a KafkaRestore with a later time.",
          until, latest.name(), since);
    }
    // Checkpoints cannot place a time before the topic's first. Whoever names both the topic and
    // such a time means the records' own timestamps.
    boolean byTimestamps = before == null && source.named() && until.isBefore(latest.firstSeen());
    ArchivedTopic upper = byTimestamps && isEmpty(after) ? latest : after;
    ArchivedTopic shape = Objects.requireNonNullElse(upper, latest);
    List<PartitionCut> partitions = new ArrayList<>();
    List<OffsetRange> uncopied = new ArrayList<>();
    for (int i = 0; i < shape.partitions().size(); i++) {
      ArchivedPartition held = latest.partitions().get(i);
      long end = Math.max(held.start(), end(upper, latest, i));
      if (source.deleted() && end > held.archived()) {
        uncopied.add(new OffsetRange(i, held.archived(), end));
      }
      partitions.add(
          new PartitionCut(
              held.start(),
              end(before, latest, i),
              Math.min(end, held.archived()),
              until.toEpochMilli()));
    }
    return new TopicCut(
        source,
        earlier(until, source.lastSeen()),
        Objects.requireNonNullElse(before, shape).settings(),
        partitions,
        // Later offsets could lie beyond records that the group had not read by then.
        before == null ? Map.of() : groups(before),
        before == null && (byTimestamps || until.isBefore(since))
            ? groups(shape).keySet()
            : Set.of(),
        uncopied);
  }

  private Map<String, Map<Integer, Committed>> groups(ArchivedTopic topic) {
    Tenant tenant = request.tenant();
    Map<String, Map<Integer, Committed>> groups = new TreeMap<>(topic.groups());
    groups
        .keySet()
        .removeIf(
            name -> !request.groups() || (tenant != null && !name.startsWith(tenant.prefix())));
    return groups;
  }

  private static boolean isEmpty(@Nullable ArchivedTopic topic) {
    return topic == null
        || topic.partitions().stream().allMatch(one -> one.end() == 0 && one.archived() == 0);
  }

  /** A deleted topic keeps the end that was last seen, and may have had later records. */
  private static long end(@Nullable ArchivedTopic topic, ArchivedTopic latest, int partition) {
    if (topic == null || partition >= topic.partitions().size()) {
      return 0;
    }
    long end = topic.partitions().get(partition).end();
    return topic.deletedAt() == null ? end : Math.max(end, writtenEnd(latest, partition));
  }

  /** What a deleted topic's archive lacks at its end becomes a gap that no object records. */
  private static long writtenEnd(ArchivedTopic topic, int partition) {
    ArchivedPartition held = topic.partitions().get(partition);
    return topic.gaps().stream()
        .filter(gap -> gap.partition() == partition)
        .mapToLong(Gap::to)
        .reduce(Math.max(held.end(), held.archived()), Math::max);
  }

  private static Set<String> ids(List<SourceTopic> sources) {
    return new HashSet<>(sources.stream().map(source -> source.topic().id()).toList());
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }
}
