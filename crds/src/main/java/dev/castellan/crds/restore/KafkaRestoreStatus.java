package dev.castellan.crds.restore;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.BackupStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a restore is, and what it brought back. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaRestoreStatus(
    @JsonPropertyDescription(
            "Ready, with the reason Completed once it is verified; until then also Reconciling or Stalled.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("The KafkaCluster that the restore is bound to.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription(
            "Names the backup's checkpoints that were chosen, so that a restarted restore reads the same records.")
        @Nullable String point,
    @JsonPropertyDescription("The time to which the topics are brought back.")
        @Nullable String restoredUntil,
    @JsonPropertyDescription("The topics that are restored; at most 100.")
        @Nullable List<Topic> topics,
    @JsonPropertyDescription("The records restored so far.") @Nullable Long records,
    @JsonPropertyDescription("The progress, from 0 to 100.") @Nullable Integer percent,
    @JsonPropertyDescription("true once every record is written and verified.")
        @Nullable Boolean verified,
    @JsonPropertyDescription(
            "The groups that had offsets on the topics, those that were not moved first; at most 100.")
        @Nullable List<Group> groups,
    @JsonPropertyDescription("Records that Kafka removed before they were backed up; at most 100.")
        @Nullable List<BackupStatus.Gap> gaps) {
  public static final KafkaRestoreStatus EMPTY =
      new KafkaRestoreStatus(null, null, null, null, null, null, null, null, null, null, null);

  /** A topic that is restored. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Topic(
      @JsonPropertyDescription("Its name in the backup.") String name,
      @JsonPropertyDescription("Its id in the backup.") String topicId,
      @JsonPropertyDescription("The topic that gets the records.") String target) {}

  /** A consumer group that had offsets on the topics. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Group(
      @JsonPropertyDescription("The group's id.") String name,
      @JsonPropertyDescription("The partitions that it had offsets on.") int partitions,
      @JsonPropertyDescription("Whether its offsets were set.") boolean restored,
      @JsonPropertyDescription("Why they were not.") @Nullable String message) {}
}
