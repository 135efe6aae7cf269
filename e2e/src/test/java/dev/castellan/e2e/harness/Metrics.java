package dev.castellan.e2e.harness;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** One scrape in Prometheus' text format. */
public record Metrics(String text) {
  public static Metrics ofApiServer() {
    return new Metrics(Kubernetes.kubectl("get", "--raw", "/metrics"));
  }

  public static Metrics ofOperator(Pod pod) {
    return scrape(pod, 8080);
  }

  public static Metrics ofNode(Pod pod) {
    return scrape(pod, 9404);
  }

  private static Metrics scrape(Pod pod, int port) {
    Pods.state();
    URI metrics = URI.create("http://" + pod.getStatus().getPodIP() + ":" + port + "/metrics");
    try (InputStream text = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new Metrics(new String(text.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /**
   * The sum of a metric's series whose line matches. The metric must exist, so that a renamed one
   * cannot read as zero.
   */
  public double sum(String metric, String line) {
    if (!text.contains("# TYPE " + metric + " ")) {
      throw new IllegalStateException("There is no metric " + metric);
    }
    return text.lines()
        .filter(series -> series.startsWith(metric + "{") || series.startsWith(metric + " "))
        .filter(Pattern.compile(line).asMatchPredicate())
        .mapToDouble(series -> Double.parseDouble(series.substring(series.lastIndexOf(' ') + 1)))
        .sum();
  }

  public double sum(String metric) {
    return sum(metric, ".*");
  }
}
