package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A group of like nodes: one StatefulSet. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Pool(
    @JsonPropertyDescription(
            "The pool's name. Its pods are CLUSTER-POOL-0, CLUSTER-POOL-1 and so on.")
        @Required
        @Size(max = 50)
        @Pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")
        String name,
    @JsonPropertyDescription("controller, broker or both. Cannot change.")
        @Required
        @Size(min = 1, max = 2)
        List<Role> roles,
    @JsonPropertyDescription("The number of nodes.") @Required @Min(0) @Max(1000) int replicas,
    @JsonPropertyDescription(
            "The node id of the first pod. Omitted: the next free thousand. Fixed at creation.")
        @Min(0)
        @Max(2_000_000_000)
        @Nullable Integer firstNodeId,
    @JsonPropertyDescription("Each node's volume.") @Nullable Storage storage,
    @JsonPropertyDescription(
            "The Kafka container's resources. Default: requests of 250m CPU and 1Gi. The heap follows the memory limit, which must be at least 768Mi for a new pool.")
        @Nullable ResourceRequirements resources,
    @JsonPropertyDescription(
            "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field.")
        @Nullable Map<String, Object> podTemplate) {

  /** What a node does. */
  public enum Role {
    @JsonProperty("controller")
    CONTROLLER,
    @JsonProperty("broker")
    BROKER
  }

  /** A node's volume. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Storage(
      @JsonPropertyDescription("Default: 10Gi. Can grow but not shrink.")
          @SchemaFrom(type = IntOrString.class)
          @Nullable String size,
      @JsonPropertyDescription("The StorageClass. Omitted: the default one.")
          @Nullable String className,
      @JsonPropertyDescription("true keeps the data only as long as the pod. For tests.")
          @Nullable Boolean ephemeral,
      @JsonPropertyDescription(
              "Retain (default): a volume outlives its claim. Delete: it goes with its claim, as the StorageClass would have it.")
          @Nullable ReclaimPolicy reclaimPolicy) {}

  /** What becomes of a volume when its claim is deleted. */
  public enum ReclaimPolicy {
    @JsonProperty("Retain")
    RETAIN,
    @JsonProperty("Delete")
    DELETE
  }

  public boolean has(Role role) {
    return roles.contains(role);
  }
}
