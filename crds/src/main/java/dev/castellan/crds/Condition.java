package dev.castellan.crds;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One aspect of a resource's state, in the form that kstatus reads. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Condition(
    @JsonPropertyDescription("Ready, Reconciling, Stalled, or a warning such as DiskPressure.")
        @Required
        String type,
    @JsonPropertyDescription("True, False or Unknown.") @Required String status,
    @JsonPropertyDescription("The cause, as one word that scripts can match.") @Required
        String reason,
    @JsonPropertyDescription("The cause and the way out, for a person.") @Required String message,
    @JsonPropertyDescription("When the status last changed.") @Required String lastTransitionTime,
    @JsonPropertyDescription("The generation of the resource that this describes.")
        @Nullable Long observedGeneration) {

  public static final String READY = "Ready";
  public static final String RECONCILING = "Reconciling";
  public static final String STALLED = "Stalled";
  public static final String TRUE = "True";
  public static final String FALSE = "False";
  public static final String UNKNOWN = "Unknown";

  public static Optional<Condition> find(@Nullable List<Condition> conditions, String type) {
    for (Condition condition : conditions == null ? List.<Condition>of() : conditions) {
      if (condition.type().equals(type)) {
        return Optional.of(condition);
      }
    }
    return Optional.empty();
  }

  /** The condition of this type, if its status is True. */
  public static Optional<Condition> holding(@Nullable List<Condition> conditions, String type) {
    return find(conditions, type).filter(Condition::holds);
  }

  /** Whether the status is True. */
  public boolean holds() {
    return TRUE.equals(status);
  }
}
