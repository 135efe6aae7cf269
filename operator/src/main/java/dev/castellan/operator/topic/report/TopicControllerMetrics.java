package dev.castellan.operator.topic.report;

import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The metrics of one cluster's topics. They go with the cluster. */
public final class TopicControllerMetrics implements AutoCloseable {
  private final MeterRegistry registry;
  private final AtomicInteger depth = new AtomicInteger();
  private final Timer latency;
  private final List<Meter> meters;
  private final SizeAndLagMetrics traffic;
  private final ClusterKey cluster;
  private boolean closed;

  public TopicControllerMetrics(
      MeterRegistry registry, SizeAndLagMetrics traffic, ClusterKey cluster) {
    this.registry = registry;
    this.traffic = traffic;
    this.cluster = cluster;
    Tags tags = tags(cluster);
    latency =
        Timer.builder("castellan.topic.reconcile")
            .description("From a change of a KafkaTopic to its outcome")
            .tags(tags)
            .serviceLevelObjectives(
                LongStream.of(25, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 120_000)
                    .mapToObj(Duration::ofMillis)
                    .toArray(Duration[]::new))
            .register(registry);
    meters =
        List.of(
            latency,
            Gauge.builder("castellan.topic.queue.depth", depth, AtomicInteger::get)
                .description("Topics that wait for their cluster's loop")
                .tags(tags)
                .register(registry));
  }

  /** Empty values stand for no cluster. */
  static Tags tags(@Nullable ClusterKey cluster) {
    return Tags.of(
        "namespace",
        cluster == null ? "" : cluster.namespace(),
        "cluster",
        cluster == null ? "" : cluster.name());
  }

  public void waiting(int topics) {
    depth.set(topics);
  }

  void answered(Duration afterEdit) {
    latency.record(afterEdit);
  }

  public synchronized void traffic(
      Set<String> managed, Map<String, Long> sizeByTopic, LagReading lag) {
    if (!closed) {
      traffic.show(cluster, managed, sizeByTopic, lag);
    }
  }

  @Override
  public synchronized void close() {
    traffic.forget(cluster);
    closed = true;
    meters.forEach(registry::remove);
  }
}
