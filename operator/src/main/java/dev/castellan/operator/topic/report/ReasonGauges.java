package dev.castellan.operator.topic.report;

import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts KafkaTopics by cluster and by the reason of their Ready condition. For any thread. */
public final class ReasonGauges {
  private record Key(@Nullable ClusterKey cluster, Reason reason) {}

  private record Count(AtomicInteger topics, Gauge gauge) {}

  private final MeterRegistry meters;
  private final ClusterCache clusters;
  private final Map<String, Key> keyByUid = new HashMap<>();
  private final Map<Key, Count> counts = new HashMap<>();

  public ReasonGauges(MeterRegistry meters, ClusterCache clusters) {
    this.meters = meters;
    this.clusters = clusters;
    clusters.onChange(cluster -> removeUnused());
  }

  public synchronized void set(KafkaTopic resource, @Nullable ClusterKey cluster, Reason reason) {
    Key key = new Key(cluster, reason);
    counts.computeIfAbsent(key, this::register).topics().incrementAndGet();
    decrement(keyByUid.put(resource.getMetadata().getUid(), key));
  }

  public synchronized void remove(KafkaTopic resource) {
    decrement(keyByUid.remove(resource.getMetadata().getUid()));
  }

  private void decrement(@Nullable Key key) {
    if (key != null && Objects.requireNonNull(counts.get(key)).topics().decrementAndGet() == 0) {
      removeUnused();
    }
  }

  /** A count of 0 stays while its cluster exists, so that a graph shows it fall. */
  private synchronized void removeUnused() {
    for (Key key : List.copyOf(counts.keySet())) {
      Count count = Objects.requireNonNull(counts.get(key));
      if (count.topics().get() == 0
          && (key.cluster() == null || clusters.get(key.cluster()).isEmpty())) {
        meters.remove(count.gauge());
        counts.remove(key);
      }
    }
  }

  private Count register(Key key) {
    AtomicInteger topics = new AtomicInteger();
    return new Count(
        topics,
        Gauge.builder("castellan.topics", topics, AtomicInteger::get)
            .description("KafkaTopics by the reason of their Ready condition")
            .tags(TopicControllerMetrics.tags(key.cluster()))
            .tag("reason", key.reason().text())
            .register(meters));
  }
}
