package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.ObjectNames;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.CheckpointPlanner;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.RetentionPlanner;
import dev.castellan.core.backup.WorkerSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the backup's retention to this cluster's archive, and to no other's. Offsets first leave
 * the checkpoints, and their objects follow some time later.
 */
final class RetentionEnforcer {
  private static final Logger LOG = LoggerFactory.getLogger(RetentionEnforcer.class);

  private final WorkerSettings settings;
  private final ClusterArchive archive;
  private final CheckpointWriter checkpoints;
  private final ProgressReader reader;

  /** By archive id, the starts below which objects have been deleted. */
  private final Map<String, List<Long>> cleaned = new HashMap<>();

  RetentionEnforcer(WorkerContext context, CheckpointWriter checkpoints) {
    this.checkpoints = checkpoints;
    settings = context.settings();
    archive = context.archive();
    reader = new ProgressReader(archive);
  }

  void apply(Checkpoint latest) {
    // While no checkpoint can be written, as after a disaster, nothing expires.
    Instant now = latest.unchangedUntil();
    Instant cutoff = now.minus(settings.retention());
    Instant removable = cutoff.minus(settings.removalDelay());
    sweep(latest, removable);
    checkpointAt(cutoff)
        .ifPresent(
            then -> {
              checkpoints.restorableSince(cutoff);
              checkpoints.edit(
                  topics ->
                      topics.replaceAll(
                          (id, topic) -> {
                            ArchivedTopic before = then.topics().get(id);
                            return before == null ? topic : RetentionPlanner.expire(topic, before);
                          }));
            });
    checkpointAt(now.minus(settings.removalDelay()))
        .ifPresent(settled -> settled.topics().values().forEach(this::deleteExpired));
    for (ArchivedTopic topic : latest.topics().values()) {
      if (topic.deletedAt() != null && topic.deletedAt().isBefore(removable)) {
        LOG.info("Removing the archive of {}, which ended at {}.", topic.name(), topic.deletedAt());
        archive.topic(topic.id()).deleteAll();
        checkpoints.edit(topics -> topics.remove(topic.id()));
      }
    }
    cleaned.keySet().retainAll(latest.topics().keySet());
    archive.checkpointTimes(removable).findFirst().ifPresent(archive::deleteCheckpointsBefore);
  }

  /** A damaged checkpoint gives way to an earlier one, by which less has expired. */
  private Optional<Checkpoint> checkpointAt(Instant time) {
    return archive.firstReadable(archive.checkpointTimes(time));
  }

  /** Reads from the oldest object on, until it has met every start that has moved. */
  private void deleteExpired(ArchivedTopic topic) {
    List<Long> starts = topic.partitions().stream().map(ArchivedPartition::start).toList();
    List<Long> before = cleaned.getOrDefault(topic.id(), List.of());
    Set<Integer> moved =
        IntStream.range(0, starts.size())
            .filter(number -> topic.partitions().get(number).lastObject() != null)
            .filter(
                number -> starts.get(number) > (number < before.size() ? before.get(number) : 0))
            .boxed()
            .collect(Collectors.toCollection(HashSet::new));
    if (moved.isEmpty()) {
      return;
    }
    TopicArchive objects = archive.topic(topic.id());
    List<ObjectHeader> expired = new ArrayList<>();
    for (Optional<ObjectHeader> read :
        ParallelRequests.map(
            objects.listing("")::iterator,
            ParallelRequests.REQUESTS,
            object -> reader.header(topic.id(), object.name()))) {
      read.ifPresent(
          header -> {
            if (RetentionPlanner.isExpired(header, topic)) {
              expired.add(header);
            }
            header.ranges().stream()
                .filter(
                    range ->
                        moved.contains(range.partition())
                            && range.to() >= starts.get(range.partition()))
                .forEach(range -> moved.remove(range.partition()));
          });
      if (expired.size() == ParallelRequests.REQUESTS) {
        delete(topic, expired);
      }
      if (moved.isEmpty()) {
        break;
      }
    }
    delete(topic, expired);
    cleaned.put(topic.id(), starts);
  }

  private void delete(ArchivedTopic topic, List<ObjectHeader> expired) {
    ParallelRequests.forEach(expired, header -> archive.topic(topic.id()).delete(header.name()));
    long records = expired.stream().mapToLong(ObjectHeader::records).sum();
    long bytes = expired.stream().mapToLong(ObjectHeader::bodyBytes).sum();
    checkpoints.edit(
        topic.id(),
        now ->
            now.withContent(
                now.partitions(), now.gaps(), now.records() - records, now.bytes() - bytes));
    expired.clear();
  }

  /** Finds objects that no checkpoint lists: of an erased, short-lived or deleted topic. */
  private void sweep(Checkpoint latest, Instant removable) {
    Map<String, Instant> erased = archive.erased();
    for (String id : archive.topicIds()) {
      String topicId = ArchivedTopic.topicId(id);
      if (erased.remove(topicId) != null) {
        archive.erase(topicId);
      } else if (!latest.topics().containsKey(id)) {
        adopt(id, latest.unchangedUntil());
      } else {
        findLateUploads(Objects.requireNonNull(latest.topics().get(id)));
      }
    }
    erased.forEach(
        (topicId, at) -> {
          if (at.isBefore(removable)) {
            archive.forgetErased(topicId);
          }
        });
  }

  /** The next checkpoint makes a gap again of what is still missing. */
  private void findLateUploads(ArchivedTopic topic) {
    if (topic.deletedAt() != null
        && CheckpointPlanner.hasFinalGap(topic)
        && !reader.list(topic).partitions().equals(topic.partitions())) {
      checkpoints.edit(topic.id(), CheckpointPlanner::withoutFinalGaps);
    }
  }

  private void adopt(String id, Instant seenUntil) {
    List<StoredObject> objects = archive.topic(id).objects("");
    // Newer objects are of a topic that the next checkpoint may still find.
    if (objects.isEmpty()
        || ObjectNames.time(objects.get(0).name()).plus(settings.maxLag()).isAfter(seenUntil)) {
      return;
    }
    List<ObjectHeader> headers =
        objects.stream().flatMap(object -> reader.header(id, object.name()).stream()).toList();
    headers.stream()
        .flatMap(header -> header.ranges().stream())
        .mapToInt(ObjectHeader.Range::partition)
        .max()
        .ifPresent(
            last -> {
              ArchivedTopic found =
                  reader.list(
                      CheckpointPlanner.found(
                          id,
                          headers.get(0).topic(),
                          last + 1,
                          ObjectNames.time(headers.get(0).name()),
                          seenUntil));
              checkpoints.edit(topics -> topics.putIfAbsent(id, found));
            });
  }
}
