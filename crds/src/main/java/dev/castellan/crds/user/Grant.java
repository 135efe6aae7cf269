package dev.castellan.crds.user;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Allows operations on one resource, or on all that share a prefix. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
    value =
        "(has(self.topic) ? 1 : 0) + (has(self.group) ? 1 : 0) + "
            + "(has(self.transactionalId) ? 1 : 0) + (has(self.cluster) && self.cluster ? 1 : "
            + "0) == 1",
    message =
        "An entry of spec.access needs exactly one of topic, group, transactionalId and cluster: true. Give each its own entry.")
public record Grant(
    @JsonPropertyDescription("A topic's name. A trailing * makes it a prefix.")
        @Size(min = 1, max = 250)
        @Nullable String topic,
    @JsonPropertyDescription("A group's id. A trailing * makes it a prefix.")
        @Size(min = 1, max = 250)
        @Nullable String group,
    @JsonPropertyDescription("A transactional id. A trailing * makes it a prefix.")
        @Size(min = 1, max = 250)
        @Nullable String transactionalId,
    @JsonPropertyDescription("true for the cluster itself. Only in the cluster's own namespace.")
        @Nullable Boolean cluster,
    @JsonPropertyDescription("Kafka's operations, in lower camel case.")
        @Required
        @Size(min = 1, max = 16)
        List<Operation> allow) {
  /** Kafka's ACL operations, apart from those that only a node may have. */
  public enum Operation {
    @JsonProperty("read")
    READ,
    @JsonProperty("write")
    WRITE,
    @JsonProperty("create")
    CREATE,
    @JsonProperty("delete")
    DELETE,
    @JsonProperty("alter")
    ALTER,
    @JsonProperty("describe")
    DESCRIBE,
    @JsonProperty("describeConfigs")
    DESCRIBE_CONFIGS,
    @JsonProperty("alterConfigs")
    ALTER_CONFIGS,
    @JsonProperty("idempotentWrite")
    IDEMPOTENT_WRITE,
    @JsonProperty("twoPhaseCommit")
    TWO_PHASE_COMMIT,
    @JsonProperty("all")
    ALL
  }
}
