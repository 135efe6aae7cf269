package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a cluster keeps its topics from accidental deletion. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record TopicRules(
    @JsonPropertyDescription(
            "Only the operator may delete a topic that a KafkaTopic manages, or discard its records. Default: true.")
        @Nullable Boolean protectManaged,
    @JsonPropertyDescription(
            "A read or write this recent counts as use, and holds a deletion. Default: 5m.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String inUseWindow,
    @JsonPropertyDescription("Clients that never count as use: mirrors, backups, UIs.")
        @Nullable InUseIgnore inUseIgnore,
    @JsonPropertyDescription(
            "A deleted topic that holds records is closed to clients and kept this long. Default: 24h.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String gracePeriod,
    @JsonPropertyDescription(
            "How long clients cannot create a deleted name again. Default: until it is released, if a KafkaTopic managed it; else 7d.")
        @SchemaFrom(type = IntOrString.class)
        @Nullable String tombstoneTtl,
    @JsonPropertyDescription("When deletions are so many that a person must approve them.")
        @Nullable MassDeletion massDeletion,
    @JsonPropertyDescription(
            "Globs of topics that applications own: never imported, tombstoned or reported.")
        @Nullable List<String> ignore) {
  /** Clients that never count as use. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record InUseIgnore(
      @JsonPropertyDescription("Globs of group ids.") @Nullable List<String> groups,
      @JsonPropertyDescription("Globs of client ids.") @Nullable List<String> clientIds,
      @JsonPropertyDescription("Globs of principals.") @Nullable List<String> principals) {}

  /** The limit on deletions of topics that hold records. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record MassDeletion(
      @JsonPropertyDescription(
              "More deletions than this within the window are all held. Default: 10.")
          @Min(0)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer limit,
      @JsonPropertyDescription("Default: 10m.") @SchemaFrom(type = IntOrString.class)
          @Nullable String window) {}
}
