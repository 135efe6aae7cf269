package dev.castellan.crds.topic;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.user.Grant;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** What the KafkaUsers of another namespace may ask for on a topic. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record TopicShare(
    @JsonPropertyDescription("A namespace that is a tenant of the cluster.")
        @Required
        @Size(max = 63)
        @Pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")
        String namespace,
    @JsonPropertyDescription("The operations, as in a KafkaUser's access.")
        @Required
        @Size(min = 1, max = 16)
        List<Grant.Operation> allow) {}
