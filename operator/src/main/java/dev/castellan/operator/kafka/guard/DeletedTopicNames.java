package dev.castellan.operator.kafka.guard;

import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Each cluster's closed and deleted topics, as its topic controller last found them. The cluster's
 * status lists only the first hundred.
 */
public final class DeletedTopicNames {
  private final Map<String, List<String>> byUid = new ConcurrentHashMap<>();

  public void set(KafkaCluster cluster, List<String> topics) {
    byUid.put(cluster.getMetadata().getUid(), topics);
  }

  /** The latest deletions first. Empty until the cluster's markers have been read. */
  public Optional<List<String>> of(KafkaCluster cluster) {
    return Optional.ofNullable(byUid.get(cluster.getMetadata().getUid()));
  }

  void retain(List<String> uids) {
    byUid.keySet().retainAll(uids);
  }
}
