package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When pods may restart for a change that nobody asked for. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record MaintenanceWindow(
    @JsonPropertyDescription("The days on which it opens, such as [Sat, Sun]. Omitted: every day.")
        @Size(max = 7)
        @Nullable List<String> days,
    @JsonPropertyDescription("The time of day at which it opens, quoted, such as \"22:00\".")
        @Required
        @Size(max = 32)
        @Nullable String start,
    @JsonPropertyDescription("How long it stays open, from 5m to 7d. It may pass midnight.")
        @Required
        @Size(max = 32)
        @Nullable String duration,
    @JsonPropertyDescription("The time zone of start, such as Europe/Berlin. Default: UTC.")
        @Size(max = 64)
        @Nullable String timeZone) {}
