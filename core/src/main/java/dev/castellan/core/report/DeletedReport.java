package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The topics in the grace period of their deletion. */
public record DeletedReport(ClusterRef cluster, List<DeletedTopic> topics) {
  /**
   * One topic that can still be restored.
   *
   * @param namespace of the KafkaTopic that was deleted, and the only one that can restore it
   * @param bytes the size of one copy
   * @param waitingForBackup what the backup lacks, while that holds up its purge
   */
  public record DeletedTopic(
      ImportedTopic topic,
      String id,
      String namespace,
      String resource,
      String deletedAt,
      String purgeAt,
      @Nullable Long bytes,
      @Nullable String waitingForBackup) {}
}
