package dev.castellan.operator.kafka;

import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A cluster's backup, as its workers find it in the store. No call blocks. A future ends within a
 * bounded time, and the message of its failure is a sentence for a status.
 */
public interface BackupStore {
  /**
   * How far a topic's records go.
   *
   * @param endOffsets by partition, the high watermarks of those that hold records
   */
  record TopicEnds(String topic, String topicId, Map<Integer, Long> endOffsets) {}

  /** By topic id, a sentence for each topic that cannot be restored up to those offsets yet. */
  CompletableFuture<Map<String, String>> missing(KafkaCluster cluster, List<TopicEnds> topics);

  /**
   * Every archive under the destination, those of other cluster ids too.
   *
   * @param problems a sentence for each cluster id whose archives cannot be read
   */
  record Catalog(List<Archive> archives, List<String> problems) {}

  CompletableFuture<Catalog> catalog(KafkaCluster cluster);

  /** Removes the archive of a topic that Kafka no longer has. Safe to repeat. */
  CompletableFuture<Void> erase(KafkaCluster cluster, String topicId);
}
