package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedTopic;
import java.time.Instant;
import java.util.Objects;

/**
 * An archived topic that a restore may read.
 *
 * @param topic as of the cluster's latest checkpoint
 * @param target the name that it gets
 * @param named false if only a glob chose it
 */
public record SourceTopic(
    SourceCluster cluster, ArchivedTopic topic, String target, boolean named) {
  boolean holdsRecords() {
    return topic.partitions().stream().anyMatch(one -> one.archived() > one.start());
  }

  boolean deleted() {
    return topic.deletedAt() != null;
  }

  Instant lastSeen() {
    return Objects.requireNonNullElse(topic.deletedAt(), cluster.latest().unchangedUntil());
  }
}
