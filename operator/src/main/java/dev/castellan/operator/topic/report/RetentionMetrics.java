package dev.castellan.operator.topic.report;

import dev.castellan.core.lag.RetentionWarning;
import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kafka.lag.LagReading;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One cluster's series of the records that groups lose to retention.
 *
 * @param series the groups and topics with the most such records, and last the sum of the rest
 * @param unchecked the partitions of which it is not known
 */
record RetentionMetrics(List<Series> series, int unchecked) {
  static final int MOST_SERIES = 500;

  /** Stands for the topics and groups that no series names, as in the nodes' metrics. */
  static final String OTHERS = "(other)";

  record Series(String group, String topic, long expiring, long lost) {}

  static RetentionMetrics of(LagReading lag) {
    List<Series> all = new ArrayList<>();
    lag.byGroup()
        .forEach(
            (group, partitions) -> {
              for (RetentionWarning one : RetentionWarning.of(partitions)) {
                String name = PrintableText.name(group);
                all.add(new Series(name, one.topic(), one.expiringRecords(), one.lostRecords()));
              }
            });
    // Records that can still be saved matter more than those that are gone.
    all.sort(Comparator.comparingLong(Series::expiring).thenComparingLong(Series::lost).reversed());
    List<Series> shown = new ArrayList<>(all.subList(0, Math.min(all.size(), MOST_SERIES)));
    List<Series> rest = all.subList(shown.size(), all.size());
    shown.add(sum(rest));
    int inDoubt = lag.inDoubt().values().stream().mapToInt(Integer::intValue).sum();
    return new RetentionMetrics(shown, lag.unanswered() + lag.unchecked() + inDoubt);
  }

  RetentionMetrics withoutNames() {
    return new RetentionMetrics(List.of(sum(series)), unchecked);
  }

  private static Series sum(List<Series> series) {
    return new Series(
        OTHERS,
        OTHERS,
        series.stream().mapToLong(Series::expiring).sum(),
        series.stream().mapToLong(Series::lost).sum());
  }

  void addTo(Labels cluster, GaugeSnapshot.Builder expiring, GaugeSnapshot.Builder lost) {
    for (Series one : series) {
      Labels labels = cluster.add("group", one.group()).add("topic", one.topic());
      expiring.dataPoint(new GaugeDataPointSnapshot(one.expiring(), labels, null));
      lost.dataPoint(new GaugeDataPointSnapshot(one.lost(), labels, null));
    }
  }
}
