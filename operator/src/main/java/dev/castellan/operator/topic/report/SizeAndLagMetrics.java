package dev.castellan.operator.topic.report;

import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sizes and lag, as series made at each scrape. A meter per topic would hold a kilobyte each. */
public final class SizeAndLagMetrics implements MultiCollector {
  record Traffic(
      Map<String, Long> sizeByTopic, Map<String, Map<String, Long>> lagByGroupAndTopic) {}

  private final Map<ClusterKey, Traffic> byCluster = new ConcurrentHashMap<>();

  void show(ClusterKey cluster, Traffic traffic) {
    byCluster.put(cluster, traffic);
  }

  public void forget(ClusterKey cluster) {
    byCluster.remove(cluster);
  }

  @Override
  public MetricSnapshots collect() {
    GaugeSnapshot.Builder sizes =
        GaugeSnapshot.builder()
            .name("castellan_topic_size_bytes")
            .help("One copy of a managed topic on the brokers' disks");
    GaugeSnapshot.Builder lags =
        GaugeSnapshot.builder()
            .name("castellan_group_lag")
            .help("Records of a managed topic that a group has yet to consume");
    byCluster.forEach(
        (cluster, traffic) -> {
          Labels common = Labels.of("namespace", cluster.namespace(), "cluster", cluster.name());
          add(sizes, common, traffic.sizeByTopic());
          traffic
              .lagByGroupAndTopic()
              .forEach(
                  (group, byTopic) ->
                      add(lags, common.add("group", PrintableText.name(group)), byTopic));
        });
    return MetricSnapshots.of(sizes.build(), lags.build());
  }

  private static void add(GaugeSnapshot.Builder gauge, Labels common, Map<String, Long> byTopic) {
    byTopic.forEach(
        (topic, value) ->
            gauge.dataPoint(new GaugeDataPointSnapshot(value, common.add("topic", topic), null)));
  }
}
