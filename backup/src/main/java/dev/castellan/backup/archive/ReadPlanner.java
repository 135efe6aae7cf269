package dev.castellan.backup.archive;

import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.OffsetCursor;
import dev.castellan.core.backup.OffsetRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts a topic's objects in order by their headers, or finds which one is missing. */
final class ReadPlanner {
  private record Read(
      StoredObject object,
      @Nullable ObjectHeader header,
      @Nullable DamagedArchiveException damage) {}

  private final TopicArchive archive;
  private final List<OffsetRange> wanted;
  private final OffsetCursor cursor;
  private final List<StoredObject> objects = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final Map<String, DamagedArchiveException> damaged = new HashMap<>();

  /** By partition, the first range beyond the cursor. */
  private final Map<Integer, ObjectHeader.Range> waiting = new HashMap<>();

  private long records;

  ReadPlanner(TopicArchive archive, List<OffsetRange> wanted) {
    this.archive = archive;
    this.wanted = wanted;
    cursor = new OffsetCursor(wanted);
  }

  /** One pass is enough, unless offsets were copied again after later ones. */
  ReadPlan plan(ArchivedTopic topic) {
    List<StoredObject> candidates = archive.objects("");
    while (!cursor.remaining().isEmpty()) {
      int planned = objects.size();
      candidates = pass(candidates);
      if (objects.size() == planned) {
        throw missing(topic, cursor.remaining().iterator().next());
      }
    }
    return new ReadPlan(wanted, objects, gaps, records);
  }

  /** Returns the objects that may fit later. */
  private List<StoredObject> pass(List<StoredObject> candidates) {
    List<StoredObject> later = new ArrayList<>();
    waiting.clear();
    for (Read read : ParallelRequests.map(candidates, ParallelRequests.REQUESTS, this::read)) {
      ObjectHeader header = read.header();
      if (header != null) {
        take(read.object(), header);
        List<ObjectHeader.Range> early =
            header.ranges().stream().filter(cursor::comesLater).toList();
        early.forEach(
            range ->
                waiting.merge(range.partition(), range, (a, b) -> a.from() <= b.from() ? a : b));
        if (!early.isEmpty()) {
          later.add(read.object());
        }
      } else if (read.damage() != null) {
        damaged.put(read.object().name(), read.damage());
      }
      if (cursor.remaining().isEmpty()) {
        break;
      }
    }
    return later;
  }

  private Read read(StoredObject object) {
    try {
      return new Read(object, archive.header(object.name()), null);
    } catch (DamagedArchiveException damage) {
      return new Read(object, null, damage);
    }
  }

  private void take(StoredObject object, ObjectHeader header) {
    Map<Integer, OffsetRange> taken = cursor.take(header);
    if (taken.isEmpty()) {
      return;
    }
    objects.add(object);
    for (ObjectHeader.Range range : header.ranges()) {
      OffsetRange part = taken.get(range.partition());
      if (part != null) {
        records += Math.min(range.records(), part.to() - part.from());
      }
    }
    for (Gap gap : header.gaps()) {
      OffsetRange part = taken.get(gap.partition());
      if (part != null) {
        gap.within(part.from(), part.to()).ifPresent(gaps::add);
      }
    }
  }

  private DamagedArchiveException missing(ArchivedTopic topic, OffsetRange rest) {
    ObjectHeader.Range next = waiting.get(rest.partition());
    String name =
        next != null ? next.previous() : topic.partitions().get(rest.partition()).lastObject();
    String lacks =
        "The archive of %s lacks offsets %d to %d of partition %d."
            .formatted(
                topic.name(),
                rest.from(),
                Math.min(rest.to(), next == null ? Long.MAX_VALUE : next.from()) - 1,
                rest.partition());
    return new DamagedArchiveException(
        name == null
            ? lacks
            : damaged
                    .getOrDefault(name, DamagedArchiveException.missing(archive.url(name)))
                    .getMessage()
                + " "
                + lacks);
  }
}
