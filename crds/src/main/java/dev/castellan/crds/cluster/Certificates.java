package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.kubernetes.api.model.IntOrString;
import org.jspecify.annotations.Nullable;

/**
 * How long the certificates that the operator issues last. Each is renewed when a third of its life
 * is left.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Certificates(
    @JsonPropertyDescription("Of the nodes', listeners' and users' certificates. Default: 365d.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String validity,
    @JsonPropertyDescription("Of a CA, from its next replacement on. Default: 3650d.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String caValidity,
    @JsonPropertyDescription(
            "How long users' certificates from a replaced CA are still accepted. Default: the same as validity.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String caOverlap) {}
