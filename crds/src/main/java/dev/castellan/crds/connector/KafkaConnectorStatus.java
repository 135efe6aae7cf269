package dev.castellan.crds.connector;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Kafka Connect says about a connector. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaConnectorStatus(
    @JsonPropertyDescription("Ready, plus Reconciling or Stalled while it is not.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("The KafkaConnect that the connector is bound to.")
        @Nullable String connect,
    @JsonPropertyDescription("That KafkaConnect's KafkaCluster.") @Nullable ClusterRef cluster,
    @JsonPropertyDescription("source or sink.") @Nullable String type,
    @JsonPropertyDescription("RUNNING, PAUSED, STOPPED, FAILED, RESTARTING or UNASSIGNED.")
        @Nullable String state,
    @JsonPropertyDescription("How many of its tasks run, such as 2/3.")
        @Nullable String runningTasks,
    @JsonPropertyDescription("Its tasks; at most 100, failed ones first.")
        @Nullable List<Task> tasks,
    @JsonPropertyDescription("The settings that were refused, and why.")
        @Nullable List<ConfigError> configErrors,
    @JsonPropertyDescription("The topics that it has read or written; at most 1,000.")
        @Nullable List<String> topics,
    @JsonPropertyDescription("The restarts after failures. Absent once it has run for ten minutes.")
        @Nullable Restarts restarts,
    @JsonPropertyDescription("The answer to the annotation castellan.dev/reset-offsets.")
        @Nullable OffsetsReset offsetsReset) {
  public static final KafkaConnectorStatus EMPTY =
      new KafkaConnectorStatus(
          null, null, null, null, null, null, null, null, null, null, null, null);

  /** One task. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Task(
      @JsonPropertyDescription("The task's number.") int id,
      @JsonPropertyDescription("RUNNING, PAUSED, FAILED, RESTARTING or UNASSIGNED.") String state,
      @JsonPropertyDescription("The pod that runs it.") @Nullable String worker,
      @JsonPropertyDescription("Why it failed.") @Nullable String cause) {}

  /** A setting that was refused. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ConfigError(
      @JsonPropertyDescription("The field, such as spec.config[topics].") String field,
      @JsonPropertyDescription("What is wrong with it.") String message) {}

  /** The restarts after failures. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Restarts(
      @JsonPropertyDescription("How many there have been in a row.") int count,
      @JsonPropertyDescription("When the last one was.") String last) {}

  /** The outcome of a request to reset the offsets. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record OffsetsReset(
      @JsonPropertyDescription("The annotation's value.") String request,
      @JsonPropertyDescription("Why the offsets were not reset. Absent if they were.")
          @Nullable String error) {}
}
