package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.OffsetRange;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What is restored of one topic.
 *
 * @param settings those that it had at the time
 * @param partitions in order of their number
 * @param groups the source's committed offsets, by group and partition
 * @param unplacedGroups those whose offsets at the time no checkpoint has
 * @param uncopied what the source held at the time, but the backup never got
 */
public record TopicCut(
    SourceTopic source,
    Instant time,
    ArchivedTopic.Settings settings,
    List<PartitionCut> partitions,
    Map<String, Map<Integer, Committed>> groups,
    Set<String> unplacedGroups,
    List<OffsetRange> uncopied) {

  public List<OffsetRange> offsets() {
    return IntStream.range(0, partitions.size())
        .mapToObj(i -> new OffsetRange(i, partitions.get(i).from(), partitions.get(i).to()))
        .toList();
  }
}
