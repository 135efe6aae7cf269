package dev.castellan.core.lag;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The records of one topic that a group has not read, and that are gone or about to go.
 *
 * @param setting the one that removes the expiring records: retention.ms or retention.bytes
 * @param limit that setting's value
 * @param expiresAt when retention.ms allows Kafka to remove the first, if known
 */
public record RetentionWarning(
    String topic,
    long lostRecords,
    long expiringRecords,
    @Nullable String setting,
    @Nullable Long limit,
    @Nullable String expiresAt) {

  /** One for each topic that needs one, those with the most records first. */
  public static List<RetentionWarning> of(Collection<PartitionLag> partitions) {
    return partitions.stream()
        .filter(PartitionLag::needsWarning)
        .collect(Collectors.groupingBy(PartitionLag::topic))
        .values()
        .stream()
        .map(RetentionWarning::ofTopic)
        .sorted(
            Comparator.comparingLong((RetentionWarning one) -> -one.records())
                .thenComparing(RetentionWarning::topic))
        .toList();
  }

  private static RetentionWarning ofTopic(List<PartitionLag> partitions) {
    List<PartitionLag.Expiring> expiring =
        partitions.stream().map(PartitionLag::expiring).filter(Objects::nonNull).toList();
    PartitionLag.Expiring first =
        expiring.stream()
            .min(Comparator.comparing(one -> Objects.requireNonNullElse(one.from(), Instant.MAX)))
            .orElse(null);
    Instant from = first == null ? null : first.from();
    return new RetentionWarning(
        partitions.get(0).topic(),
        partitions.stream().mapToLong(PartitionLag::lost).sum(),
        expiring.stream().mapToLong(PartitionLag.Expiring::records).sum(),
        first == null ? null : first.setting(),
        first == null ? null : first.limit(),
        from == null ? null : from.truncatedTo(ChronoUnit.SECONDS).toString());
  }

  public long records() {
    return lostRecords + expiringRecords;
  }
}
