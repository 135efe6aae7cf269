package dev.castellan.crds.query;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** The answer, or why there is none. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaQueryStatus(
    @JsonPropertyDescription("The answer, as JSON, gzipped, in base64.") @Nullable String answer,
    @JsonPropertyDescription("Why there is no answer, and the way out.") @Nullable String error) {
  public static final KafkaQueryStatus EMPTY = new KafkaQueryStatus(null, null);

  /** Whether the operator has dealt with the question. */
  public boolean answered() {
    return answer != null || error != null;
  }
}
