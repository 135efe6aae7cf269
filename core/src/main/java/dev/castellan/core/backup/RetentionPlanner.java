package dev.castellan.core.backup;

import java.util.ArrayList;
import java.util.List;

/**
 * Decides what no restore within the retention needs: the offsets that Kafka itself had removed
 * when the retention began. A topic whose log start does not move stays whole.
 */
public final class RetentionPlanner {
  private RetentionPlanner() {}

  /**
   * @param then the topic in the last checkpoint before the retention began
   */
  public static ArchivedTopic expire(ArchivedTopic topic, ArchivedTopic then) {
    List<ArchivedPartition> partitions = new ArrayList<>(topic.partitions());
    for (int number = 0; number < Math.min(partitions.size(), then.partitions().size()); number++) {
      ArchivedPartition partition = partitions.get(number);
      long removed = Math.min(then.partitions().get(number).logStart(), partition.archived());
      partitions.set(number, partition.withStart(Math.max(partition.start(), removed)));
    }
    List<Gap> gaps =
        topic.gaps().stream()
            .flatMap(
                gap -> gap.within(partitions.get(gap.partition()).start(), Long.MAX_VALUE).stream())
            .toList();
    return topic.withContent(partitions, gaps, topic.records(), topic.bytes());
  }

  /** Whether all that an object holds lies below the archive's start. */
  public static boolean isExpired(ObjectHeader header, ArchivedTopic topic) {
    return header.ranges().stream()
        .allMatch(
            range ->
                range.partition() < topic.partitions().size()
                    && range.to() <= topic.partitions().get(range.partition()).start());
  }
}
