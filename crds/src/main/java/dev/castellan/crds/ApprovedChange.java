package dev.castellan.crds;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

/** The last change that a person approved. Its id approves nothing in a later generation. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record ApprovedChange(
    @JsonPropertyDescription("The id that was approved.") @Required String id,
    @JsonPropertyDescription("The generation of the spec that made the change.") long generation) {}
