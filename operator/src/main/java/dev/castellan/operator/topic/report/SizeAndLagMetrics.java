package dev.castellan.operator.topic.report;

import static dev.castellan.operator.topic.report.RetentionMetrics.OTHERS;

import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sizes and lag, as series made at each scrape. A meter per topic would hold a kilobyte each. */
public final class SizeAndLagMetrics implements MultiCollector {
  private record Traffic(
      Map<String, Long> sizeByTopic,
      Map<String, Map<String, Long>> lagByGroupAndTopic,
      RetentionMetrics retention) {

    /** The sums, so that alerts still fire. */
    Traffic withoutNames() {
      long lag = lagByGroupAndTopic.values().stream().mapToLong(Traffic::sum).sum();
      return new Traffic(
          Map.of(OTHERS, sum(sizeByTopic)),
          Map.of(OTHERS, Map.of(OTHERS, lag)),
          retention.withoutNames());
    }

    private static long sum(Map<String, Long> byTopic) {
      return byTopic.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private final OperatorSettings settings;
  private final ClusterCache clusters;
  private final Map<ClusterKey, Traffic> byCluster = new ConcurrentHashMap<>();

  public SizeAndLagMetrics(OperatorSettings settings, ClusterCache clusters) {
    this.settings = settings;
    this.clusters = clusters;
  }

  void show(ClusterKey cluster, Set<String> managed, Map<String, Long> sizes, LagReading lag) {
    Map<String, Map<String, Long>> lags = new HashMap<>();
    lag.byGroup()
        .keySet()
        .forEach(group -> lags.put(group, lag.recordsByTopic(group, managed::contains)));
    byCluster.put(cluster, new Traffic(sizes, lags, RetentionMetrics.of(lag)));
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
    GaugeSnapshot.Builder expiring =
        GaugeSnapshot.builder()
            .name("castellan_group_expiring_records")
            .help("Records that a group has not read, and that retention is about to remove");
    GaugeSnapshot.Builder lost =
        GaugeSnapshot.builder()
            .name("castellan_group_lost_records")
            .help("Records that Kafka removed before a group read them");
    GaugeSnapshot.Builder unchecked =
        GaugeSnapshot.builder()
            .name("castellan_group_unchecked_partitions")
            .help("Partitions whose groups could not be compared with their retention");
    byCluster.forEach(
        (cluster, named) -> {
          Traffic traffic = mayShowNames(cluster) ? named : named.withoutNames();
          Labels common = Labels.of("namespace", cluster.namespace(), "cluster", cluster.name());
          add(sizes, common, traffic.sizeByTopic());
          traffic.retention().addTo(common, expiring, lost);
          unchecked.dataPoint(
              new GaugeDataPointSnapshot(traffic.retention().unchecked(), common, null));
          traffic
              .lagByGroupAndTopic()
              .forEach(
                  (group, byTopic) ->
                      add(lags, common.add("group", PrintableText.name(group)), byTopic));
        });
    return MetricSnapshots.of(
        sizes.build(), lags.build(), expiring.build(), lost.build(), unchecked.build());
  }

  /** While any pod can read the metrics, they would show tenants each other's topics and groups. */
  private boolean mayShowNames(ClusterKey cluster) {
    return settings.metricsRestricted()
        || clusters.get(cluster).filter(found -> !found.spec().hasTenants()).isPresent();
  }

  private static void add(GaugeSnapshot.Builder gauge, Labels common, Map<String, Long> byTopic) {
    byTopic.forEach(
        (topic, value) ->
            gauge.dataPoint(new GaugeDataPointSnapshot(value, common.add("topic", topic), null)));
  }
}
