package dev.castellan.crds.connect;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.user.Grant;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.model.annotation.SpecReplicas;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the workers should be. Every field is optional. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
    value =
        "!has(self.plugins) || self.plugins.all(p, self.plugins.exists_one(o, o.name == p.name))",
    message = "spec.plugins has two plugins of one name. Rename one of them.")
public record KafkaConnectSpec(
    @JsonPropertyDescription(
            "The KafkaCluster that the workers use. Default: the only one in this namespace. Bound once.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The number of workers. Default: 1.")
        @Default("1")
        @Min(0)
        @Max(1000)
        @SpecReplicas
        @Nullable Integer replicas,
    @JsonPropertyDescription(
            "What the connectors may do in Kafka, as in a KafkaUser. The workers' own topics and groups need no entry.")
        @Size(max = 490)
        @Nullable List<Grant> access,
    @JsonPropertyDescription(
            "Whether the workers may read and delete every sink connector's group, connect-*. With false, name each in access. Default: true.")
        @Nullable Boolean grantSinkGroups,
    @JsonPropertyDescription("Connectors, converters and transformations to install.")
        @Size(max = 32)
        @Nullable List<Plugin> plugins,
    @JsonPropertyDescription(
            "Worker settings, typed as leniently as topic settings. Those that the operator owns are refused.")
        @Size(max = 200)
        @Nullable Map<String, Object> config,
    @JsonPropertyDescription("Log levels by logger name. A change restarts the workers.")
        @Size(max = 200)
        @Nullable Map<String, String> logging,
    @JsonPropertyDescription(
            "The listener that the workers use. Default: an internal one, preferably with a login and TLS.")
        @Size(max = 15)
        @Nullable String listener,
    @JsonPropertyDescription(
            "For an external cluster: a Secret in this namespace with the workers' login. Default, in the cluster's own namespace: its clientSecret.")
        @Size(min = 1, max = 253)
        @Nullable String clientSecret,
    @JsonPropertyDescription(
            "The topic of the source connectors' offsets, to take over another Connect's. Default: NAME-connect-offsets. Cannot change.")
        @Size(min = 1, max = 249)
        @Pattern("^[a-zA-Z0-9._-]+$")
        @Nullable String offsetStorageTopic,
    @JsonPropertyDescription("The workers' image. Omitted: the one released with the operator.")
        @Size(min = 1, max = 1000)
        @Nullable String image,
    @JsonPropertyDescription(
            "The Connect container's resources. Default: requests of 250m CPU and 1Gi. The heap follows the memory limit.")
        @Nullable ResourceRequirements resources,
    @JsonPropertyDescription(
            "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field.")
        @Nullable Map<String, Object> podTemplate) {
  public static final KafkaConnectSpec EMPTY =
      new KafkaConnectSpec(
          null, null, null, null, null, null, null, null, null, null, null, null, null);

  /** The number of workers. */
  public int workers() {
    return Objects.requireNonNullElse(replicas, 1);
  }

  /** Jars that Connect loads apart from all others. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  @ValidationRule(
      value = "has(self.url) != has(self.image) && has(self.url) == has(self.sha256)",
      message = "An entry of spec.plugins needs either url and sha256, or image.")
  @ValidationRule(
      value = "!has(self.path) || has(self.image)",
      message = "An entry of spec.plugins has a path, which is only for an image. Remove it.")
  public record Plugin(
      @JsonPropertyDescription("The name of its folder.")
          @Required
          @Size(max = 50)
          @Pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")
          String name,
      @JsonPropertyDescription("Where each worker downloads it: a tar.gz, zip or jar.")
          @Size(max = 2000)
          @Pattern("^https?://[^ ]+$")
          @Nullable String url,
      @JsonPropertyDescription("The download's SHA-256, as sha256sum prints it.")
          @Size(max = 64)
          @Pattern("^[0-9a-fA-F]{64}$")
          @Nullable String sha256,
      @JsonPropertyDescription("In place of url: an image that holds its jars. It needs no shell.")
          @Size(min = 1, max = 1000)
          @Nullable String image,
      @JsonPropertyDescription("The image's directory that holds the jars. Default: /.")
          @Size(max = 500)
          @Pattern("^/[A-Za-z0-9._/-]*$")
          @Nullable String path) {}
}
