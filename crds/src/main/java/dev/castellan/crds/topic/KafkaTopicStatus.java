package dev.castellan.crds.topic;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What Kafka holds for a topic. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaTopicStatus(
    @JsonPropertyDescription("Ready, plus Reconciling or Stalled while it is not.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("The KafkaCluster that the topic is bound to.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The name in Kafka.") @Nullable String topicName,
    @JsonPropertyDescription(
            "Kafka's id of the topic. Another id under the same name is another topic.")
        @Nullable String topicId,
    @JsonPropertyDescription("The number of partitions.") @Nullable Integer partitions,
    @JsonPropertyDescription("Copies of each partition.") @Nullable Integer replicationFactor,
    @JsonPropertyDescription("The overrides that Kafka holds.")
        @Nullable Map<String, String> config,
    @JsonPropertyDescription(
            "The settings that the operator has set from the spec, and removes when they leave it.")
        @Nullable List<String> declaredKeys,
    @JsonPropertyDescription("Partitions with a replica out of sync.")
        @Nullable Integer underReplicatedPartitions,
    @JsonPropertyDescription("Partitions with no leader.") @Nullable Integer offlinePartitions,
    @JsonPropertyDescription("At most 64 partitions, the unhealthy first.")
        @Nullable List<PartitionState> partitionStates,
    @JsonPropertyDescription("The groups that read the topic; a bounded list.")
        @Nullable List<ConsumerGroup> consumerGroups,
    @JsonPropertyDescription("Present while replicas move.") @Nullable Reassignment reassignment,
    @JsonPropertyDescription("Present while a deletion waits.") @Nullable Deletion deletion,
    @JsonPropertyDescription("Present while a change waits for approval.")
        @Nullable PendingChange pendingChange,
    @JsonPropertyDescription("The id of the last approved change, which approves nothing again.")
        @Nullable String approvedChange,
    @JsonPropertyDescription(
            "The last generation of the spec that was applied. Keeping to it needs no approval.")
        @Nullable Long appliedGeneration,
    @JsonPropertyDescription(
            "The id of another resource's topic that had this name. If that topic is deleted, this resource does not bring it back unasked.")
        @Nullable String conflictingTopicId) {
  public static final KafkaTopicStatus EMPTY =
      new KafkaTopicStatus(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null,
          null, null, null, null);

  /** One partition. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record PartitionState(
      @JsonPropertyDescription("The partition's number.") int partition,
      @JsonPropertyDescription("The leader's node id; absent when there is none.")
          @Nullable Integer leader,
      @JsonPropertyDescription("The nodes that hold it, preferred leader first.")
          List<Integer> replicas,
      @JsonPropertyDescription("The replicas that are in sync.") List<Integer> isr,
      @JsonPropertyDescription("The replicas outside the ISR that may still lead without loss.")
          @Nullable List<Integer> elr) {}

  /** A group that reads the topic. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ConsumerGroup(
      @JsonPropertyDescription("The group id.") String name,
      @JsonPropertyDescription("The state that Kafka reports, such as Stable or Empty.")
          String state,
      @JsonPropertyDescription("The number of members.") int members) {}

  /** The progress of a move of replicas. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Reassignment(
      @JsonPropertyDescription("Partitions that are being copied now.") int movingPartitions,
      @JsonPropertyDescription("Partitions not yet where they belong, the moving ones included.")
          int remainingPartitions) {}

  /** A deletion that waits. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Deletion(
      @JsonPropertyDescription("The earliest time at which the topic can go.")
          @Nullable String notBefore) {}
}
