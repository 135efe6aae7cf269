package dev.castellan.bench;

import java.util.regex.Pattern;

/** One scrape in Prometheus' text format. */
record Metrics(String text) {
  /**
   * The sum of a metric's series whose line matches. The metric must exist, so that a renamed one
   * cannot read as zero.
   */
  double sum(String metric, String line) {
    if (!text.contains("# TYPE " + metric + " ")) {
      throw new IllegalStateException("There is no metric " + metric);
    }
    return text.lines()
        .filter(series -> series.startsWith(metric + "{") || series.startsWith(metric + " "))
        .filter(Pattern.compile(line).asMatchPredicate())
        .mapToDouble(series -> Double.parseDouble(series.substring(series.lastIndexOf(' ') + 1)))
        .sum();
  }

  double sum(String metric) {
    return sum(metric, ".*");
  }
}
