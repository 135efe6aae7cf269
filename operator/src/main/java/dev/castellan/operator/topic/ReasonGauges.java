package dev.castellan.operator.topic;

import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kube.ClusterCache;
import dev.castellan.operator.kube.ClusterKey;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts KafkaTopics by cluster and by the reason of their Ready condition. For any thread. */
final class ReasonGauges {
  private record Key(@Nullable ClusterKey cluster, Reason reason) {}

  private record Count(AtomicInteger topics, Gauge gauge) {}

  private final MeterRegistry meters;
  private final ClusterCache clusters;
  private final Map<String, Key> keyByUid = new HashMap<>();
  private final Map<Key, Count> counts = new HashMap<>();

  ReasonGauges(MeterRegistry meters, ClusterCache clusters) {
    this.meters = meters;
    this.clusters = clusters;
    clusters.onChange(cluster -> removeUnused());
  }

  synchronized void set(KafkaTopic resource, @Nullable ClusterKey cluster, Reason reason) {
    Key key = new Key(cluster, reason);
    counts.computeIfAbsent(key, this::register).topics().incrementAndGet();
    decrement(keyByUid.put(resource.getMetadata().getUid(), key));
  }

  synchronized void remove(KafkaTopic resource) {
    decrement(keyByUid.remove(resource.getMetadata().getUid()));
  }

  private void decrement(@Nullable Key key) {
    if (key != null && Objects.requireNonNull(counts.get(key)).topics().decrementAndGet() == 0) {
      removeUnused();
    }
  }

  /** A count of 0 stays while its cluster exists, so that a graph shows it fall. */
  private synchronized void removeUnused() {
    counts
        .entrySet()
        .removeIf(
            count -> {
              ClusterKey cluster = count.getKey().cluster();
              boolean unused =
                  count.getValue().topics().get() == 0
                      && (cluster == null || clusters.get(cluster).isEmpty());
              if (unused) {
                meters.remove(count.getValue().gauge());
              }
              return unused;
            });
  }

  private Count register(Key key) {
    AtomicInteger topics = new AtomicInteger();
    return new Count(
        topics,
        Gauge.builder("castellan.topics", topics, AtomicInteger::get)
            .description("KafkaTopics by the reason of their Ready condition")
            .tags(LoopMetrics.tags(key.cluster()))
            .tag("reason", key.reason().text())
            .register(meters));
  }
}
