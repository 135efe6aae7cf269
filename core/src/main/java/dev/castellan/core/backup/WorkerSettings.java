package dev.castellan.core.backup;

import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.topic.TopicNames;
import java.time.Duration;
import java.util.List;

/**
 * What a cluster's workers do.
 *
 * @param namespace the KafkaCluster's
 * @param cluster the KafkaCluster's name
 * @param managed false for an external cluster, which has no markers
 * @param exclude globs of topics
 */
public record WorkerSettings(
    String namespace,
    String cluster,
    boolean managed,
    Duration retention,
    Duration maxLag,
    List<String> exclude) {

  public String group() {
    return managed
        ? BackupClients.group(namespace, cluster)
        : BackupClients.externalGroup(namespace, cluster);
  }

  public boolean includes(String topic) {
    return !TopicNames.isInternal(topic) && !Globs.anyMatches(exclude, topic);
  }

  /** How long records may wait in a worker's memory. */
  public Duration uploadInterval() {
    return atMost(maxLag.dividedBy(3), Duration.ofMinutes(2));
  }

  public Duration checkpointInterval() {
    return uploadInterval().dividedBy(2);
  }

  /** How often a worker looks for new and deleted topics. */
  public Duration listingInterval() {
    return atMost(uploadInterval().dividedBy(4), Duration.ofSeconds(3));
  }

  /** How often retention runs, and a checkpoint is written that depends on no other. */
  public Duration retentionInterval() {
    return atMost(retention.dividedBy(4), Duration.ofHours(1));
  }

  /** How long expired objects stay, for a restore that has already chosen them. */
  public Duration removalDelay() {
    return atMost(retention.dividedBy(4), Duration.ofDays(1));
  }

  private static Duration atMost(Duration value, Duration limit) {
    return value.compareTo(limit) < 0 ? value : limit;
  }
}
