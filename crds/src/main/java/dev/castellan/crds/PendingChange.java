package dev.castellan.crds;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;

/** A change that cannot be undone, and waits for a person. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record PendingChange(
    @JsonPropertyDescription("The value for the annotation castellan.dev/approve-change.") @Required
        String id,
    @JsonPropertyDescription("What the change would do, in words.") @Required
        List<String> effects) {}
