package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.List;

/**
 * Finds room for a replica that fits on no disk, by sending copies that are only planned to other
 * brokers. It adds no copy. That is bin packing, so the search has a limit.
 */
final class DiskRoomSearch {
  /** How many times in a row one copy may displace others. */
  private static final int MOST_DISPLACEMENTS = 8;

  /** How many partitions the searches of one plan may look at, which bounds their time. */
  private static final long SEARCH_LIMIT = 500_000;

  private final LayoutBuilder builder;
  private final List<Integer> brokers;
  private final List<Entry> movable;
  private long searchLeft = SEARCH_LIMIT;

  /**
   * @param movable the partitions whose planned copies may go elsewhere
   */
  DiskRoomSearch(LayoutBuilder builder, List<Entry> movable) {
    this.builder = builder;
    this.brokers = builder.open();
    this.movable = movable;
  }

  /** Moves a replica to one of these brokers, or changes nothing and returns false. */
  boolean move(Entry entry, int from, List<Integer> candidates) {
    for (int displacements = 1; displacements <= MOST_DISPLACEMENTS; displacements++) {
      if (move(entry, from, candidates, displacements)) {
        return true;
      }
    }
    return false;
  }

  /** Adds a replica on one of these brokers, or changes nothing and returns false. */
  boolean add(Entry entry, List<Integer> candidates) {
    for (int displacements = 1; displacements <= MOST_DISPLACEMENTS; displacements++) {
      for (int to : candidates) {
        if (builder.isLive(to)
            && displace(entry, to, displacements, () -> builder.add(entry, to))) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean move(Entry entry, int from, List<Integer> candidates, int displacements) {
    for (int to : candidates) {
      if (builder.canReplace(entry, from, to)) {
        builder.replace(entry, from, to);
        return true;
      }
    }
    for (int to : candidates) {
      if (builder.canReplaceGivenRoom(entry, from, to)
          && displace(entry, to, displacements, () -> builder.replace(entry, from, to))) {
        return true;
      }
    }
    return false;
  }

  /** Plans a copy onto a full broker, and keeps it if others make room there. */
  private boolean displace(Entry entry, int to, int displacements, Runnable copy) {
    if (displacements == 0 || searchLeft <= 0) {
      return false;
    }
    int checkpoint = builder.checkpoint();
    copy.run();
    if (makeRoom(to, entry, displacements - 1)) {
      return true;
    }
    builder.rollBack(checkpoint);
    return false;
  }

  private boolean makeRoom(int broker, Entry kept, int displacements) {
    searchLeft -= movable.size();
    for (Entry other : movable) {
      if (!other.equals(kept)
          && other.replicas.contains(broker)
          && other.copiesFor(broker) == 1
          && move(other, broker, brokers, displacements)
          && !builder.isOverfull(broker)) {
        return true;
      }
    }
    return false;
  }
}
