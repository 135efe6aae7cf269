package dev.castellan.core.report;

import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.crds.ClusterRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster's backup can restore.
 *
 * @param clusterId the cluster's present one
 * @param enabled whether the cluster has a backup
 * @param problems why the list may lack topics
 */
public record BackupReport(
    ClusterRef cluster,
    @Nullable String clusterId,
    boolean enabled,
    List<Archive> topics,
    List<String> problems) {
  /**
   * The backup of one topic id.
   *
   * @param clusterId of the cluster that had the topic, which may be a lost one
   * @param cluster its KafkaCluster, as namespace/name
   * @param namespace of the KafkaTopic that owned it; null for an unmanaged topic
   * @param from the earliest time that it can be restored to
   * @param until the latest; null if its first copy is incomplete
   * @param deleted whether its cluster had deleted it by the last checkpoint
   * @param bytes its size in the store
   * @param gaps how many ranges of offsets Kafka removed before they were copied
   */
  public record Archive(
      String topic,
      String topicId,
      String clusterId,
      String cluster,
      @Nullable String namespace,
      String from,
      @Nullable String until,
      boolean deleted,
      @Nullable Long bytes,
      int gaps) {
    /** Kafka's id of the topic, which has several archives if its log was ever truncated. */
    public String idInKafka() {
      return ArchivedTopic.topicId(topicId);
    }
  }
}
