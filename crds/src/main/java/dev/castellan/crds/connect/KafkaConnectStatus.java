package dev.castellan.crds.connect;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import io.fabric8.kubernetes.model.annotation.LabelSelector;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the workers are. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaConnectStatus(
    @JsonPropertyDescription("Ready, plus Reconciling or Stalled while it is not.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("The KafkaCluster that the workers are bound to.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription("The workers' pods.") @StatusReplicas @Nullable Integer replicas,
    @JsonPropertyDescription("The label selector of those pods, for autoscalers.") @LabelSelector
        @Nullable String selector,
    @JsonPropertyDescription("The workers that have joined their group and serve.")
        @Nullable Integer readyReplicas,
    @JsonPropertyDescription("The workers' name in Kafka, where the operator made their login.")
        @Nullable String principal,
    @JsonPropertyDescription("The workers' group, which begins the names of their topics.")
        @Nullable String groupId,
    @JsonPropertyDescription("A sink connector's consumer group is this, and then its name.")
        @Nullable String sinkGroupPrefix,
    @JsonPropertyDescription("The connector classes that are installed.")
        @Nullable List<ConnectorPlugin> connectorPlugins) {
  public static final KafkaConnectStatus EMPTY =
      new KafkaConnectStatus(null, null, null, null, null, null, null, null, null, null);

  /** An installed connector class, as Connect's REST API lists it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ConnectorPlugin(
      @JsonPropertyDescription("What a KafkaConnector's spec.class names.") @JsonProperty("class")
          String className,
      @JsonPropertyDescription("source or sink.") @Nullable String type,
      @JsonPropertyDescription("The version that it reports.") @Nullable String version) {}
}
