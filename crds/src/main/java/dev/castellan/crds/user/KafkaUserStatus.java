package dev.castellan.crds.user;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What Kafka holds for a user. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaUserStatus(
    @JsonPropertyDescription("Ready, plus Reconciling or Stalled while it is not.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("The KafkaCluster that the user is bound to.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The name in Kafka, without \"User:\".") @Nullable String principal,
    @JsonPropertyDescription("The Secret with the user's credentials and client settings.")
        @Nullable String secret,
    @JsonPropertyDescription("The permissions that Kafka holds; at most 100.")
        @Nullable List<String> acls,
    @JsonPropertyDescription("The quotas that Kafka holds, with traffic in bytes per second.")
        @Nullable Map<String, Number> quotas,
    @JsonPropertyDescription("When the certificate in the Secret expires, for mtls.")
        @Nullable String certificateExpires) {
  public static final KafkaUserStatus EMPTY =
      new KafkaUserStatus(null, null, null, null, null, null, null, null);

  /** JSON does not keep a number's type, and a status must equal itself when it is read back. */
  public KafkaUserStatus {
    if (quotas != null) {
      quotas = new TreeMap<>(quotas);
      quotas.replaceAll(
          (name, limit) -> limit.doubleValue() % 1 == 0 ? (Number) limit.longValue() : limit);
    }
  }
}
