package dev.castellan.backup.archive;

import dev.castellan.backup.store.StoredObject;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.OffsetRange;
import java.util.List;

/**
 * The objects that hold some offsets of a topic. An {@link OffsetCursor} over {@code wanted} that
 * takes their headers in this order gets every offset once. An object may be named twice.
 *
 * @param gaps those within the wanted offsets
 * @param records exact unless an object is taken in part
 */
public record ReadPlan(
    List<OffsetRange> wanted, List<StoredObject> objects, List<Gap> gaps, long records) {

  public long bytes() {
    return objects.stream().mapToLong(StoredObject::size).sum();
  }
}
