package dev.castellan.core.restore;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds where a partition's committed offsets lie in its restored copy, which has no holes where
 * the source had transaction markers, or aborted or compacted records.
 */
public final class OffsetTranslator {
  private final long[] committed;
  private final Map<Long, Long> translated = new HashMap<>();

  public OffsetTranslator(Collection<Long> sourceOffsets) {
    committed = sourceOffsets.stream().mapToLong(Long::longValue).distinct().sorted().toArray();
  }

  /** To be called for each restored record, in order. */
  public void restored(long sourceOffset, long targetOffset) {
    for (int i = translated.size(); i < committed.length && committed[i] <= sourceOffset; i++) {
      translated.put(committed[i], targetOffset);
    }
  }

  /** The target offset of the first restored record at or after this one, or else the end. */
  public long translate(long sourceOffset, long targetEnd) {
    return translated.getOrDefault(sourceOffset, targetEnd);
  }
}
