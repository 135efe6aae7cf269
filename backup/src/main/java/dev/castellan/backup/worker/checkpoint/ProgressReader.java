package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.archive.ObjectNames;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.backup.worker.copy.CopyPosition;
import dev.castellan.core.backup.ArchiveGrowth;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.OffsetCursor;
import dev.castellan.core.backup.OffsetRange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Reads the headers of the objects that a topic's archive has gained, to see how far it reaches.
 */
record ProgressReader(ClusterArchive archive) {
  /** How far the clocks of two workers may differ. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  /**
   * @param missing offsets that were committed, but whose objects the store lacks
   */
  record Progress(ArchivedTopic topic, List<OffsetRange> missing) {}

  /** Follows each partition's objects back from a position, until it meets what is known. */
  Progress follow(ArchivedTopic topic, Map<Integer, CopyPosition> positions) {
    ArchiveGrowth growth = new ArchiveGrowth(topic);
    List<OffsetRange> missing = new ArrayList<>();
    // By object, the offset at which each partition's range in it must end.
    TreeMap<String, Map<Integer, Long>> expected = new TreeMap<>();
    positions.forEach(
        (partition, position) -> {
          if (position.offset() > topic.partitions().get(partition).archived()) {
            expected
                .computeIfAbsent(String.valueOf(position.object()), name -> new HashMap<>())
                .put(partition, position.offset());
          }
        });
    while (!expected.isEmpty()) {
      Map.Entry<String, Map<Integer, Long>> latest = expected.pollLastEntry();
      Map<Integer, Long> ends = latest.getValue();
      header(topic.id(), latest.getKey())
          .ifPresent(
              header -> {
                for (ObjectHeader.Range range : header.ranges()) {
                  int partition = range.partition();
                  if (!ends.remove(partition, range.to())) {
                    continue;
                  }
                  long archived = topic.partitions().get(partition).archived();
                  growth.count(header, range, archived);
                  if (range.from() <= archived) {
                    CopyPosition reached = Objects.requireNonNull(positions.get(partition));
                    growth.reach(partition, reached.offset(), String.valueOf(reached.object()));
                  } else if (range.previous() == null) {
                    ends.put(partition, range.from());
                  } else {
                    expected
                        .computeIfAbsent(range.previous(), name -> new HashMap<>())
                        .put(partition, range.from());
                  }
                }
              });
      ends.forEach(
          (partition, end) ->
              missing.add(
                  new OffsetRange(partition, topic.partitions().get(partition).archived(), end)));
    }
    return new Progress(growth.result(), missing);
  }

  /** Lists the last objects of a deleted topic, for which no offset could be committed. */
  ArchivedTopic list(ArchivedTopic topic) {
    Instant complete = Objects.requireNonNullElse(topic.completeUntil(), ArchivedTopic.NEVER);
    OffsetCursor cursor =
        new OffsetCursor(
            IntStream.range(0, topic.partitions().size())
                .mapToObj(
                    number ->
                        new OffsetRange(
                            number, topic.partitions().get(number).archived(), Long.MAX_VALUE))
                .toList());
    ArchiveGrowth growth = new ArchiveGrowth(topic);
    List<StoredObject> objects =
        archive.topic(topic.id()).objects(ObjectNames.before(complete.minus(CLOCK_SKEW)));
    for (Optional<ObjectHeader> read :
        ParallelRequests.map(objects, 4, object -> header(topic.id(), object.name()))) {
      read.ifPresent(
          header -> {
            Map<Integer, OffsetRange> taken = cursor.take(header);
            for (ObjectHeader.Range range : header.ranges()) {
              OffsetRange part = taken.get(range.partition());
              if (part != null) {
                growth.count(header, range, part.from());
                growth.reach(range.partition(), part.to(), header.name());
              }
            }
          });
    }
    return growth.result();
  }

  /** Empty if the object is missing or damaged. */
  Optional<ObjectHeader> header(String id, String name) {
    try {
      return Optional.of(archive.topic(id).header(name));
    } catch (DamagedArchiveException unusable) {
      return Optional.empty();
    }
  }
}
