package dev.castellan.core.backup;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a cluster, from which a checkpoint is made.
 *
 * @param time when the reading began
 * @param readUntil when it ended
 * @param topics those that are backed up
 * @param allGroups false if some group's offsets could not be read
 */
public record ClusterSample(
    Instant time, Instant readUntil, List<Topic> topics, boolean allGroups) {

  /**
   * @param settings null if Kafka did not answer
   * @param partitions 0 likewise
   * @param logs from the log start to the high watermark, of the partitions that answered
   */
  public record Topic(
      String id,
      String name,
      ArchivedTopic.@Nullable Settings settings,
      int partitions,
      Map<Integer, OffsetRange> logs,
      Map<String, Map<Integer, ArchivedTopic.Committed>> groups) {

    public static Topic unanswered(String id, String name) {
      return new Topic(id, name, null, 0, Map.of(), Map.of());
    }
  }
}
