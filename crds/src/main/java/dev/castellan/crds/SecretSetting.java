package dev.castellan.crds;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** A setting whose value is in a Secret. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record SecretSetting(
    @JsonPropertyDescription("The setting's name.") @Required @Size(min = 1, max = 249) String key,
    @JsonPropertyDescription("A Secret in this namespace.") @Required @Size(min = 1, max = 253)
        String secret,
    @JsonPropertyDescription("The key of that Secret that holds the value.")
        @Required
        @Size(min = 1, max = 253)
        String secretKey) {}
