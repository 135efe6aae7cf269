package dev.castellan.backup.archive;

import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ObjectHeader;
import dev.castellan.core.backup.OffsetCursor;
import dev.castellan.core.backup.OffsetRange;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * One topic's objects of records. What reads one throws {@link DamagedArchiveException} if it is
 * missing or damaged.
 */
public final class TopicArchive {
  /** Enough for the header of an object with about a thousand partitions. */
  private static final int HEADER_GUESS = 16 << 10;

  private static final int OBJECTS_AHEAD = 3;

  private final ObjectStore store;
  private final String id;
  private final String prefix;

  TopicArchive(ObjectStore store, String id, String prefix) {
    this.store = store;
    this.id = id;
    this.prefix = prefix;
  }

  /**
   * Reads the objects' headers, and throws unless they cover the wanted offsets.
   *
   * @param latest the topic in the latest checkpoint, whose {@code start} and {@code archived}
   *     bound what can be wanted
   * @param wanted at most one range for each partition
   */
  public ReadPlan plan(ArchivedTopic latest, List<OffsetRange> wanted) {
    return new ReadPlanner(this, wanted).plan(latest);
  }

  /** Gives each wanted record once, in order within its partition, while it downloads ahead. */
  public void read(ReadPlan plan, Consumer<ArchivedRecord> action) {
    OffsetCursor cursor = new OffsetCursor(plan.wanted());
    for (DataObject object :
        ParallelRequests.map(plan.objects(), OBJECTS_AHEAD, o -> object(o.name()))) {
      object.forEach(cursor.take(object.header()), action);
    }
  }

  /**
   * The oldest first.
   *
   * @param after only later names; empty for all
   */
  public List<StoredObject> objects(String after) {
    return listing(after).toList();
  }

  /** Likewise, listed only as far as the stream is read. */
  public Stream<StoredObject> listing(String after) {
    return StreamSupport.stream(store.list(prefix, after).spliterator(), false)
        .filter(object -> ObjectNames.isValid(object.name()));
  }

  public DataObject object(String name) {
    try {
      DataObject object = DataObject.parse(found(name, store.get(prefix + name)));
      requireOwn(name, object.header());
      return object;
    } catch (IllegalArgumentException damage) {
      throw DamagedArchiveException.damaged(url(name), damage);
    }
  }

  public ObjectHeader header(String name) {
    try {
      byte[] start = found(name, store.getFirst(prefix + name, HEADER_GUESS));
      int needed = DataObject.bodyOffset(start);
      return requireOwn(
          name,
          DataObject.parseHeader(
              needed <= start.length ? start : found(name, store.getFirst(prefix + name, needed))));
    } catch (IllegalArgumentException damage) {
      throw DamagedArchiveException.damaged(url(name), damage);
    }
  }

  public boolean has(String name) {
    return store.exists(prefix + name);
  }

  public void write(DataObject object) {
    store.put(prefix + object.header().name(), object.bytes());
  }

  public void delete(String name) {
    store.delete(prefix + name);
  }

  /** Renames a damaged object, so that readers skip it and a person can still look into it. */
  public void setAside(String name) {
    store.get(prefix + name).ifPresent(bytes -> store.put(prefix + name + ".damaged", bytes));
    delete(name);
  }

  public void deleteAll() {
    ParallelRequests.forEach(store.list(prefix, ""), object -> delete(object.name()));
  }

  public String url(String name) {
    return store.url(prefix + name);
  }

  private byte[] found(String name, Optional<byte[]> bytes) {
    return bytes.orElseThrow(() -> DamagedArchiveException.missing(url(name)));
  }

  private ObjectHeader requireOwn(String name, ObjectHeader header) {
    if (!name.equals(header.name()) || !id.equals(header.topicId())) {
      throw new IllegalArgumentException("it holds the bytes of another object");
    }
    return header;
  }
}
