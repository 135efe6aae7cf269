package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far the backup is. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record BackupStatus(
    @JsonPropertyDescription("Where the workers write.") @Nullable String destination,
    @JsonPropertyDescription(
            "Every record written before this time is in the store, apart from the gaps.")
        @Nullable String recoverableUntil,
    @JsonPropertyDescription("Records that Kafka removed before they were copied; a bounded list.")
        @Nullable List<Gap> gaps) {
  /** The type of the KafkaCluster's condition that says whether the backup keeps up. */
  public static final String BACKED_UP = "BackedUp";

  /** Offsets that the backup lacks. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Gap(
      @JsonPropertyDescription("The topic.") String topic,
      @JsonPropertyDescription("The partition.") int partition,
      @JsonPropertyDescription("The first offset that is missing.") long from,
      @JsonPropertyDescription("The offset after the last one that is missing.") long to) {}
}
