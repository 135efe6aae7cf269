package dev.castellan.crds.user;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a user should be. Every field is optional. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaUserSpec(
    @JsonPropertyDescription(
            "The KafkaCluster that the user is for. Default: the only one in this namespace. Bound once.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription(
            "scram-sha-512 (default), mtls, or none for a principal that logs in by other means, such as OAuth.")
        @Nullable Authentication authentication,
    @JsonPropertyDescription(
            "A Secret in this namespace whose key \"password\" holds the password. Omitted: one is generated.")
        @Size(min = 1, max = 253)
        @Nullable String passwordSecret,
    @JsonPropertyDescription(
            "The name in Kafka, such as an existing identity or an OAuth subject. Only in the cluster's own namespace. Cannot change.")
        @Size(min = 1, max = 253)
        @Nullable String principalName,
    @JsonPropertyDescription(
            "The listener that the user's Secret points to. Default: the first with this authentication.")
        @Size(max = 15)
        @Nullable String listener,
    @JsonPropertyDescription("What the user may do when the cluster has authorization: acl.")
        @Size(max = 500)
        @Nullable List<Grant> access,
    @JsonPropertyDescription("Limits on the user's traffic, per broker.") @Nullable Quotas quotas,
    @JsonPropertyDescription("Labels and annotations for the user's Secret.")
        @Nullable SecretTemplate secretTemplate) {
  public static final KafkaUserSpec EMPTY =
      new KafkaUserSpec(null, null, null, null, null, null, null, null);

  /** Whether the operator gives the user a password or a certificate, and so a Secret. */
  public boolean hasCredentials() {
    return authentication != Authentication.NONE;
  }

  /** How the user proves who it is. */
  public enum Authentication {
    @JsonProperty("scram-sha-512")
    SCRAM_SHA_512,
    @JsonProperty("mtls")
    MTLS,
    @JsonProperty("none")
    NONE
  }

  /** Limits on traffic, per broker. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Quotas(
      @JsonPropertyDescription("Bytes written per second, such as 10MiB.")
          @SchemaFrom(type = IntOrString.class)
          @Nullable String produceRate,
      @JsonPropertyDescription("Bytes read per second, such as 20MiB.")
          @SchemaFrom(type = IntOrString.class)
          @Nullable String consumeRate,
      @JsonPropertyDescription(
              "The time of a broker's network and I/O threads, in percent of one thread.")
          @Min(1)
          @Nullable Integer requestPercentage,
      @JsonPropertyDescription("Partitions created or deleted per second, such as 10 or 0.5.")
          @Nullable Double controllerMutationRate) {}

  /** What the user's Secret gets besides its keys. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record SecretTemplate(
      @JsonPropertyDescription("Labels. The operator's own cannot be replaced.") @Size(max = 100)
          @Nullable Map<String, String> labels,
      @JsonPropertyDescription("Annotations. The operator's own cannot be replaced.")
          @Size(max = 100)
          @Nullable Map<String, String> annotations) {}
}
