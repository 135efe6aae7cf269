package dev.castellan.core.restore;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a restore's process is.
 *
 * @param error why the last attempt failed, in words for the status. The process tries again by
 *     itself, and clears this once it gets further.
 * @param stalled whether the error needs a person, unlike an outage of the store or of Kafka
 * @param point names the checkpoints that were chosen; null while planning
 * @param restoredUntil the time to which the topics are brought back; null while planning
 * @param topics empty while planning
 * @param records how many the targets hold by now
 * @param percent from 0 to 100
 * @param groups filled once completed
 * @param gaps what retention took from the source before it was backed up
 */
public record RestoreProgress(
    Phase phase,
    @Nullable String error,
    boolean stalled,
    @Nullable String point,
    @Nullable Instant restoredUntil,
    List<Topic> topics,
    long records,
    int percent,
    List<Group> groups,
    List<Gap> gaps) {
  public static final RestoreProgress STARTING =
      new RestoreProgress(
          Phase.PLANNING, null, false, null, null, List.of(), 0, 0, List.of(), List.of());

  public enum Phase {
    /** Reads the checkpoints, and checks that no target holds records. */
    PLANNING,
    /** Waits for {@link RestoreRequest#prepared()}. */
    PLANNED,
    RESTORING,
    /** Compares the topics with what was written, and commits the groups' offsets. */
    VERIFYING,
    COMPLETED
  }

  /**
   * A topic that is restored.
   *
   * @param target the name that it gets
   * @param named false if only a glob chose it, which must not lift a tombstone
   * @param settings the overrides that it had, for a target that has to be created
   */
  public record Topic(
      String name,
      String clusterId,
      String topicId,
      String target,
      boolean named,
      int partitions,
      int replicationFactor,
      Map<String, String> settings) {}

  /**
   * A group that had offsets on the restored topics.
   *
   * @param refusal why its offsets were not set, such as live members; null if they were
   */
  public record Group(String name, int partitions, @Nullable String refusal) {}

  /** The source's offsets from {@code from} up to, but not including, {@code to}. */
  public record Gap(String topic, int partition, long from, long to) {}
}
