package dev.castellan.crds;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Names the KafkaCluster that a resource belongs to. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record ClusterRef(
    @JsonPropertyDescription("The KafkaCluster's name.") @Required @Size(min = 1, max = 253)
        String name,
    @JsonPropertyDescription("Its namespace. Default: this resource's.") @Size(max = 63)
        @Nullable String namespace) {}
