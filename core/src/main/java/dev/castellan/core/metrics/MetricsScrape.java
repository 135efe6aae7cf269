package dev.castellan.core.metrics;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** One reading of every metric, in Prometheus' text format. */
public final class MetricsScrape {
  private final MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
  private final StringBuilder text = new StringBuilder();

  private MetricsScrape() {}

  /** Reads these metrics, and those of the JVM. */
  public static MetricsScrape of(List<Metric> metrics) {
    MetricsScrape scrape = new MetricsScrape();
    metrics.forEach(scrape::add);
    JvmMetrics.ALL.forEach(scrape::add);
    return scrape;
  }

  /** Adds a gauge that no MBean holds. */
  public MetricsScrape withGauge(String name, String help, double value) {
    add(name, "gauge", help, Map.of("", value));
    return this;
  }

  /** Adds a counter that no MBean holds, with a series for each value of one label. */
  public MetricsScrape withCounters(
      String name, String help, String label, Map<String, Long> counts) {
    Map<String, Double> samples = new TreeMap<>();
    counts.forEach(
        (value, count) ->
            samples.put(
                "{" + label + "=\"" + value.replaceAll("[^\\w.()-]", "") + "\"}", (double) count));
    add(name, "counter", help, samples);
    return this;
  }

  public String text() {
    return text.toString();
  }

  private void add(Metric metric) {
    Map<String, Double> samples = new TreeMap<>();
    for (ObjectName mbean : find(metric.mbeans())) {
      double value = read(mbean, metric.attribute()) * metric.scale();
      // Kafka registers every request and error up front; most never occur.
      if (Double.isFinite(value) && (value != 0 || metric.labels().isEmpty())) {
        samples.merge(labels(metric, mbean), value, Double::sum);
      }
    }
    add(metric.name(), metric.type(), metric.help(), samples);
  }

  private void add(String name, String type, String help, Map<String, Double> samples) {
    if (!samples.isEmpty()) {
      text.append("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n".formatted(name, help, type));
      samples.forEach(
          (labels, value) ->
              text.append(name).append(labels).append(' ').append(value).append('\n'));
    }
  }

  private Set<ObjectName> find(String pattern) {
    try {
      return mbeans.queryNames(new ObjectName(pattern), null);
    } catch (MalformedObjectNameException e) {
      throw new IllegalArgumentException(pattern, e);
    }
  }

  /** NaN for an MBean that is not ready or has just gone, as while the node starts or stops. */
  private double read(ObjectName mbean, String attribute) {
    String[] path = attribute.split("\\.");
    try {
      Object value = mbeans.getAttribute(mbean, path[0]);
      if (value instanceof CompositeData composite) {
        value = composite.get(path[1]);
      }
      if (value instanceof Boolean flag) {
        return flag ? 1 : 0;
      }
      return value instanceof Number number ? number.doubleValue() : Double.NaN;
    } catch (JMException | JMRuntimeException e) {
      return Double.NaN;
    }
  }

  private static String labels(Metric metric, ObjectName mbean) {
    if (metric.labels().isEmpty()) {
      return "";
    }
    return metric.labels().stream()
        .map(
            key ->
                key
                    + "=\""
                    + String.valueOf(mbean.getKeyProperty(key)).replaceAll("[^\\w.-]", "")
                    + '"')
        .collect(Collectors.joining(",", "{", "}"));
  }
}
