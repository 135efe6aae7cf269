package dev.castellan.operator.kafka.guard;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The one copy of each cluster's markers. Topics and users share it, so each sees the other's
 * writes at once, with no call to Kafka.
 */
public final class MarkerCaches {
  private final KubernetesClient client;
  private final ClusterCache clusters;
  private final KafkaConnections kafka;
  private final Map<String, MarkerCache> byUid = new HashMap<>();
  private final DeletedTopicNames deletedTopics = new DeletedTopicNames();
  private final AtomicLong configMapWrites = new AtomicLong();

  public MarkerCaches(KubernetesClient client, ClusterCache clusters, KafkaConnections kafka) {
    this.client = client;
    this.clusters = clusters;
    this.kafka = kafka;
    clusters.onChange(changed -> forgetDeleted());
  }

  /** An external cluster keeps none, so each call gives a new set in memory. */
  public synchronized MarkerCache of(KafkaCluster cluster) {
    if (cluster.spec().external() != null) {
      return MarkerCache.inMemory(client, cluster, configMapWrites::incrementAndGet);
    }
    ClusterKey key = ClusterKey.of(cluster);
    return byUid.computeIfAbsent(
        cluster.getMetadata().getUid(),
        uid -> MarkerCache.inKafka(() -> kafka.admin(clusters.get(key).orElse(cluster))));
  }

  /** Rises whenever the ConfigMap of any external cluster's markers may have changed. */
  public long configMapWrites() {
    return configMapWrites.get();
  }

  public DeletedTopicNames deletedTopics() {
    return deletedTopics;
  }

  private synchronized void forgetDeleted() {
    List<String> uids =
        clusters.all().stream().map(cluster -> cluster.getMetadata().getUid()).toList();
    byUid.keySet().retainAll(uids);
    deletedTopics.retain(uids);
  }
}
