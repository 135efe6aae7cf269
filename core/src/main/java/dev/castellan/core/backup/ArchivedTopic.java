package dev.castellan.core.backup;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic at a checkpoint.
 *
 * @param id the topic's id. If Kafka loses records of it, as in an unclean election, and so uses
 *     their offsets again, that archive ends and the next has the id with ".1", ".2" and so on.
 * @param firstSeen the time of the first checkpoint that has it
 * @param deletedAt when it was found deleted or excluded. The other fields keep their last values.
 * @param completeUntil every record written before this is archived. Null if that holds for the
 *     checkpoint's own time, and {@link #NEVER} during the first copy.
 * @param stale Kafka did not answer, so the log's offsets are those of an earlier checkpoint
 * @param partitions in order of their number
 * @param groups committed offsets by group and partition, read before the log's offsets
 * @param records an estimate, as are the bytes
 */
public record ArchivedTopic(
    String id,
    String name,
    Settings settings,
    Instant firstSeen,
    @Nullable Instant deletedAt,
    @Nullable Instant completeUntil,
    boolean stale,
    List<ArchivedPartition> partitions,
    Map<String, Map<Integer, Committed>> groups,
    List<Gap> gaps,
    long records,
    long bytes) {
  public static final Instant NEVER = Instant.EPOCH;

  /**
   * @param owner the namespace of its KafkaTopic, or of the last one that it had
   * @param overrides without those that the operator sets for a while
   * @param inherited what it takes from the brokers' settings, where these are not Kafka's defaults
   * @param restoring a restore is writing to it
   * @param closed its KafkaTopic was deleted, and it is in its grace period
   */
  public record Settings(
      @Nullable String owner,
      int replicationFactor,
      Map<String, String> overrides,
      Map<String, String> inherited,
      boolean restoring,
      boolean closed) {
    public static final Settings UNKNOWN = new Settings(null, 1, Map.of(), Map.of(), false, false);
  }

  /**
   * @param metadata null if empty
   */
  public record Committed(long offset, @Nullable String metadata) {}

  /** After the archive has gained or lost objects. */
  public ArchivedTopic withContent(
      List<ArchivedPartition> newPartitions, List<Gap> newGaps, long newRecords, long newBytes) {
    return new ArchivedTopic(
        id,
        name,
        settings,
        firstSeen,
        deletedAt,
        completeUntil,
        stale,
        newPartitions,
        groups,
        newGaps,
        Math.max(0, newRecords),
        Math.max(0, newBytes));
  }

  public ArchivedTopic withTimes(@Nullable Instant deleted, @Nullable Instant complete) {
    return new ArchivedTopic(
        id,
        name,
        settings,
        firstSeen,
        deleted,
        complete,
        stale,
        partitions,
        groups,
        gaps,
        records,
        bytes);
  }

  /** How many offsets the archive lacks. */
  public long lag() {
    return partitions.stream().mapToLong(ArchivedPartition::lag).sum();
  }

  /** Kafka's id of the topic that an archive's id stands for. */
  public static String topicId(String archiveId) {
    return archiveId.split("\\.", 2)[0];
  }
}
