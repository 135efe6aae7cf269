package dev.castellan.operator.kafka.lag;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Makes {@link LagReader}s, so that a query starts from what the cluster's poller has read. */
public final class LagReaderFactory {
  private final KafkaConnections kafka;
  private final Clock clock;
  private final Map<ClusterKey, LagCache> caches = new ConcurrentHashMap<>();

  public LagReaderFactory(KafkaConnections kafka, Clock clock) {
    this.kafka = kafka;
    this.clock = clock;
  }

  /** Starts to keep what is read of a cluster. The caller keeps the result up to date. */
  public RetentionCache open(ClusterKey cluster) {
    return caches.computeIfAbsent(cluster, any -> new LagCache()).retentions;
  }

  public void close(ClusterKey cluster) {
    caches.remove(cluster);
  }

  /** For one reading. */
  public LagReader of(KafkaCluster cluster) {
    return new LagReader(
        kafka.admin(cluster),
        kafka.securitySettings(cluster),
        Objects.requireNonNullElseGet(caches.get(ClusterKey.of(cluster)), LagCache::new),
        clock.instant());
  }
}
