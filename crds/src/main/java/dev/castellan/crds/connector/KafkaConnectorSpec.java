package dev.castellan.crds.connector;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.SecretSetting;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a connector should be. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaConnectorSpec(
    @JsonPropertyDescription(
            "The KafkaConnect in this namespace that runs it. Default: the only one. Bound once, because the offsets are kept there.")
        @Size(min = 1, max = 253)
        @Nullable String connect,
    @JsonPropertyDescription(
            "The connector's class. The KafkaConnect's status lists those installed.")
        @JsonProperty("class")
        @Required
        @Size(min = 1, max = 500)
        String connectorClass,
    @JsonPropertyDescription("The most tasks that it may run. Default: 1.") @Min(1)
        @Nullable Integer tasksMax,
    @JsonPropertyDescription(
            "running (default); paused, which keeps its tasks idle; or stopped, which shuts them down.")
        @Nullable State state,
    @JsonPropertyDescription(
            "The connector's settings. Values may be strings, numbers, booleans or lists.")
        @Size(max = 1000)
        @Nullable Map<String, Object> config,
    @JsonPropertyDescription(
            "Settings whose values are in Secrets. A changed value restarts the connector.")
        @Size(max = 100)
        @Nullable List<SecretSetting> configFrom) {

  /** The config; empty when the manifest has none. */
  public Map<String, Object> settings() {
    return Objects.requireNonNullElse(config, Map.of());
  }

  /** The configFrom; empty when the manifest has none. */
  public List<SecretSetting> secretSettings() {
    return Objects.requireNonNullElse(configFrom, List.of());
  }

  /** The state, with its default. */
  public State targetState() {
    return Objects.requireNonNullElse(state, State.RUNNING);
  }

  /** Whether the connector should move records. */
  public enum State {
    @JsonProperty("running")
    RUNNING,
    @JsonProperty("paused")
    PAUSED,
    @JsonProperty("stopped")
    STOPPED
  }
}
