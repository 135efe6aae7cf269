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
        "!has(self.replicas) || !has(self.replicationFactor) || self.replicas == "
            + "self.replicationFactor",
    message =
        "spec.replicas and spec.replicationFactor are one setting and disagree. Keep one "
            + "of them.")
@ValidationRule(
    value =
        "!has(self.topicName) || (self.topicName.matches('^[a-zA-Z0-9._-]+$') && "
            + "self.topicName != '.' && self.topicName != '..')",
    message =
        "spec.topicName may hold only ASCII letters, digits, '.', '_' and '-', and cannot"
            + " be '.' or '..'. Choose another name.")
public record KafkaTopicSpec(
    @JsonPropertyDescription(
            "The KafkaCluster that holds the topic. Default: the only one in this namespace. "
                + "Bound once.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The name in Kafka. Default: metadata.name. Cannot change.")
        @Size(min = 1, max = 249)
        @Nullable String topicName,
    @JsonPropertyDescription(
            "Can grow but not shrink. Omitted: the broker's default at creation, then left "
                + "alone.")
        @Min(1)
        @Max(KafkaTopicSpec.MAX_PARTITIONS)
        @Nullable Integer partitions,
    @JsonPropertyDescription(
            "Copies of each partition. Omitted: the broker's default at creation, then left "
                + "alone.")
        @Min(1)
        @Max(Short.MAX_VALUE)
        @Nullable Integer replicationFactor,
    @JsonPropertyDescription("Another spelling of replicationFactor.") @Min(1) @Max(Short.MAX_VALUE)
        @Nullable Integer replicas,
    @JsonPropertyDescription("The node ids that hold each partition, preferred leader first.")
        @Size(max = KafkaTopicSpec.MAX_PARTITIONS)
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
        @Nullable DeletionPolicy deletionPolicy) {
  /** Kafka creates no more partitions than this in one request. */
  public static final int MAX_PARTITIONS = 10_000;

  public static final KafkaTopicSpec EMPTY =
      new KafkaTopicSpec(null, null, null, null, null, null, null, null);
}
