package dev.castellan.crds.query;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** What is asked. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaQuerySpec(
    @JsonPropertyDescription(
            "The KafkaCluster to ask about. Default: the only one in this namespace.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("What is asked.") @Required Question question,
    @JsonPropertyDescription(
            "For describe, top, access, resources and backups: the topic's name in Kafka.")
        @Size(max = 253)
        @Nullable String topic,
    @JsonPropertyDescription("For plan: a list of KafkaTopics, as JSON, gzipped, in base64.")
        @Size(max = KafkaQuerySpec.MAX_PACKED)
        @Nullable String manifests,
    @JsonPropertyDescription("For plan: a list of KafkaClusters, in the same form.")
        @Size(max = KafkaQuerySpec.MAX_PACKED)
        @Nullable String clusterManifests,
    @JsonPropertyDescription("For plan: the KafkaUsers and what to prune, in the same form.")
        @Size(max = KafkaQuerySpec.MAX_PACKED)
        @Nullable String planRequest,
    @JsonPropertyDescription("For offsets: a KafkaConnector in this namespace.")
        @Size(max = 253)
        @Pattern("^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
        @Nullable String connector,
    @JsonPropertyDescription("For groups: one group, to show it in full.") @Size(max = 1024)
        @Nullable String group) {
  /** Leaves room for both a question and its answer in one object of etcd. */
  public static final int MAX_PACKED = 700_000;

  /**
   * @param topic null for a question about the whole cluster
   */
  public static KafkaQuerySpec about(
      @Nullable ClusterRef cluster, Question question, @Nullable String topic) {
    return new KafkaQuerySpec(cluster, question, topic, null, null, null, null, null);
  }

  /**
   * @param group null for a list of all
   */
  public static KafkaQuerySpec groups(ClusterRef cluster, @Nullable String group) {
    return new KafkaQuerySpec(cluster, Question.GROUPS, null, null, null, null, null, group);
  }

  public static KafkaQuerySpec offsets(String connector) {
    return new KafkaQuerySpec(null, Question.OFFSETS, null, null, null, null, connector, null);
  }

  public static KafkaQuerySpec plan(
      String manifests, @Nullable String clusterManifests, @Nullable String request) {
    return new KafkaQuerySpec(
        null, Question.PLAN, null, manifests, clusterManifests, request, null, null);
  }

  /** The kinds of question. */
  public enum Question {
    @JsonProperty("status")
    STATUS,
    @JsonProperty("describe")
    DESCRIBE,
    @JsonProperty("top")
    TOP,
    @JsonProperty("access")
    ACCESS,
    @JsonProperty("unready")
    UNREADY,
    @JsonProperty("resources")
    RESOURCES,
    @JsonProperty("groups")
    GROUPS,
    @JsonProperty("usage")
    USAGE,
    @JsonProperty("plan")
    PLAN,
    @JsonProperty("unmanaged")
    UNMANAGED,
    @JsonProperty("deleted")
    DELETED,
    @JsonProperty("backups")
    BACKUPS,
    @JsonProperty("rebalance")
    REBALANCE,
    @JsonProperty("offsets")
    OFFSETS
  }
}
