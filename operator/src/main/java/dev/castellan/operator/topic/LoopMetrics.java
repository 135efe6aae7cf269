package dev.castellan.operator.topic;

import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The metrics of one cluster's topics. They go with the cluster. */
final class LoopMetrics implements AutoCloseable {

  private final Kube kube;
  private final AtomicInteger depth = new AtomicInteger();
  private final Timer latency;
  private final List<Meter> meters;
  private final MultiGauge sizes;
  private final MultiGauge lags;
  private boolean closed;

  LoopMetrics(Kube kube, ClusterKey cluster) {
    this.kube = kube;
    Tags tags = tags(cluster);
    latency =
        Timer.builder("castellan.topic.reconcile")
            .description("From a change of a KafkaTopic to its outcome")
            .tags(tags)
            .serviceLevelObjectives(
                LongStream.of(25, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 120_000)
                    .mapToObj(Duration::ofMillis)
                    .toArray(Duration[]::new))
            .register(kube.meters());
    meters =
        List.of(
            latency,
            Gauge.builder("castellan.topic.queue.depth", depth, AtomicInteger::get)
                .description("Topics that wait for their cluster's loop")
                .tags(tags)
                .register(kube.meters()));
    sizes =
        MultiGauge.builder("castellan.topic.size")
            .baseUnit("bytes")
            .description("One copy of a managed topic on the brokers' disks")
            .tags(tags)
            .register(kube.meters());
    lags =
        MultiGauge.builder("castellan.group.lag")
            .description("Records of a managed topic past a group's committed offsets")
            .tags(tags)
            .register(kube.meters());
  }

  /** Empty values stand for no cluster. */
  static Tags tags(@Nullable ClusterKey cluster) {
    return Tags.of(
        "namespace",
        cluster == null ? "" : cluster.namespace(),
        "cluster",
        cluster == null ? "" : cluster.name());
  }

  void waiting(int topics) {
    depth.set(topics);
  }

  void answered(Member member) {
    if (member.askedAt != null) {
      latency.record(Duration.between(member.askedAt, kube.clock().instant()));
      member.askedAt = null;
    }
  }

  synchronized void traffic(
      Map<String, Long> sizeByTopic, Map<String, Map<String, Long>> lagByGroupAndTopic) {
    if (closed) {
      return;
    }
    List<MultiGauge.Row<?>> sizeRows = new ArrayList<>();
    sizeByTopic.forEach(
        (topic, size) -> sizeRows.add(MultiGauge.Row.of(Tags.of("topic", topic), size)));
    sizes.register(sizeRows, true);
    List<MultiGauge.Row<?>> lagRows = new ArrayList<>();
    lagByGroupAndTopic.forEach(
        (group, byTopic) ->
            byTopic.forEach(
                (topic, lag) ->
                    lagRows.add(MultiGauge.Row.of(Tags.of("group", group, "topic", topic), lag))));
    lags.register(lagRows, true);
  }

  @Override
  public synchronized void close() {
    traffic(Map.of(), Map.of());
    closed = true;
    meters.forEach(kube.meters()::remove);
  }
}
