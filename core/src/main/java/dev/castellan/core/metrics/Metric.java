package dev.castellan.core.metrics;

import java.util.List;

/**
 * One Prometheus metric and the MBean attribute that holds it.
 *
 * @param type counter or gauge
 * @param mbeans an object name, or a pattern over several
 * @param attribute its name, or {@code Attribute.item} for an item of a composite one
 * @param labels the keys of the object name that become labels; MBeans that agree on them add up
 * @param scale the factor from Kafka's unit to Prometheus' base unit
 */
public record Metric(
    String name,
    String type,
    String help,
    String mbeans,
    String attribute,
    List<String> labels,
    double scale) {

  /** A gauge of Kafka's older metrics library, which keeps it in the attribute Value. */
  public static Metric gauge(String name, String mbeans, String help) {
    return new Metric(name, "gauge", help, mbeans, "Value", List.of(), 1);
  }

  /** A meter of Kafka's older metrics library, which keeps its total in the attribute Count. */
  public static Metric counter(String name, String mbeans, String help) {
    return new Metric(name, "counter", help, mbeans, "Count", List.of(), 1);
  }

  public Metric from(String otherAttribute) {
    return new Metric(name, type, help, mbeans, otherAttribute, labels, scale);
  }

  public Metric by(String... keys) {
    return new Metric(name, type, help, mbeans, attribute, List.of(keys), scale);
  }

  public Metric times(double factor) {
    return new Metric(name, type, help, mbeans, attribute, labels, factor);
  }
}
