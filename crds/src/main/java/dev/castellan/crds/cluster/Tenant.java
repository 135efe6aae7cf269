package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.LabelSelector;
import org.jspecify.annotations.Nullable;

/** Admits other namespaces to a cluster. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Tenant(
    @JsonPropertyDescription("The namespaces that this rule admits.") @Required
        LabelSelector namespaceSelector,
    @JsonPropertyDescription(
            "What their topics, groups and transactional ids must start with. Default: \"{namespace}.\".")
        @Nullable String prefix,
    @JsonPropertyDescription("The most partitions per namespace. Omitted: no limit.")
        @Min(0)
        @Max(Integer.MAX_VALUE)
        @Nullable Integer maxPartitions,
    @JsonPropertyDescription(
            "true, for previews: topics go with their namespace, with no hold or grace period.")
        @Nullable Boolean ephemeral) {}
