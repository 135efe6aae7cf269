package dev.castellan.crds.topic;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a topic should be. Every field is optional. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
    value =
        "!has(self.replicas) || !has(self.replicationFactor) || self.replicas == self.replicationFactor",
    message =
        "spec.replicas and spec.replicationFactor are one setting and disagree. Keep one of them.")
@ValidationRule(
    value =
        "!has(self.topicName) || (self.topicName.matches('^[a-zA-Z0-9._-]+$') && self.topicName != '.' && self.topicName != '..')",
    message =
        "spec.topicName may hold only ASCII letters, digits, '.', '_' and '-', and cannot be '.' or '..'. Choose another name.")
@ValidationRule(
    value =
        "!has(self.topicName) || !(self.topicName in ['__consumer_offsets', '__transaction_state', '__share_group_state', '__cluster_metadata', '__remote_log_metadata'])",
    message =
        "spec.topicName is one of Kafka's own topics, such as __consumer_offsets. Remove this KafkaTopic, and use broker settings to tune that topic.")
@ValidationRule(
    value =
        "!has(self.assignment) || !has(self.partitions) || size(self.assignment) == self.partitions",
    message =
        "spec.assignment and spec.partitions disagree. Give one list of node ids per partition.")
@ValidationRule(
    value =
        "!has(self.assignment) || self.assignment.all(nodes, size(nodes) > 0 && size(nodes) == (has(self.replicationFactor) ? self.replicationFactor : has(self.replicas) ? self.replicas : size(self.assignment[0])))",
    message =
        "The lists in spec.assignment must all have as many node ids as the replication factor, and at least one. Add or remove ids.")
public record KafkaTopicSpec(
    @JsonPropertyDescription(
            "The KafkaCluster that holds the topic. Default: the only one in this namespace. Bound once.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The name in Kafka. Default: metadata.name. Cannot change.")
        @Size(min = 1, max = 249)
        @Nullable String topicName,
    @JsonPropertyDescription(
            "Can grow but not shrink. Omitted: the broker's default at creation, then left alone.")
        @Min(1)
        @Max(KafkaTopicSpec.MAX_PARTITIONS)
        @Nullable Integer partitions,
    @JsonPropertyDescription(
            "Copies of each partition. Omitted: the broker's default at creation, then left alone.")
        @Min(1)
        @Max(Short.MAX_VALUE)
        @Nullable Integer replicationFactor,
    @JsonPropertyDescription("Another spelling of replicationFactor.") @Min(1) @Max(Short.MAX_VALUE)
        @Nullable Integer replicas,
    @JsonPropertyDescription("The node ids that hold each partition, preferred leader first.")
        @Size(min = 1, max = KafkaTopicSpec.MAX_PARTITIONS)
        // Long, because the schema admits any 64-bit integer and one that does not fit would stop
        // the informer for every topic.
        @Nullable List<List<Long>> assignment,
    @JsonPropertyDescription(
            "Topic settings. Values may be numbers, strings, booleans or lists, with units "
                + "such as 7d or 1GiB. Settings not named here are left alone.")
        @Size(max = 200)
        @Nullable Map<String, Object> config,
    @JsonPropertyDescription(
            "Delete (default): deleting the resource deletes the topic. Retain: the topic "
                + "stays. Protect: the deletion waits until this changes.")
        @Nullable DeletionPolicy deletionPolicy,
    @JsonPropertyDescription(
            "true lets clients remove records with DeleteRecords, for a topic that its application trims. Default: false.")
        @Nullable Boolean allowDeleteRecords,
    @JsonPropertyDescription(
            "The other namespaces whose KafkaUsers may ask for operations on this topic.")
        @Size(max = 100)
        @Nullable List<TopicShare> sharedWith) {
  /** Kafka creates no more partitions than this in one request. */
  public static final int MAX_PARTITIONS = 10_000;

  public static final KafkaTopicSpec EMPTY =
      new KafkaTopicSpec(null, null, null, null, null, null, null, null, null, null);
}
