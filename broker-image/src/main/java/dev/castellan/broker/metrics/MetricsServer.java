package dev.castellan.broker.metrics;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.broker.oauth.JwksCache;
import dev.castellan.core.metrics.MetricsEndpoint;
import dev.castellan.core.metrics.MetricsScrape;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** The node's {@code /metrics} endpoint. */
public final class MetricsServer {
  private MetricsServer() {}

  /** Starts serving, in Kafka's own JVM; Kafka need not be running yet. */
  public static HttpServer start(
      InetSocketAddress address, Path dataDirectory, TrafficSampler traffic) throws IOException {
    File volume = dataDirectory.toFile();
    return MetricsEndpoint.start(
        address,
        () ->
            traffic
                .addTo(MetricsScrape.of(NodeMetrics.ALL))
                .withGauge(
                    "kafka_volume_capacity_bytes",
                    "The data volume's size.",
                    volume.getTotalSpace())
                .withGauge(
                    "kafka_volume_available_bytes",
                    "Room left on the data volume.",
                    volume.getUsableSpace())
                .withGauge(
                    "kafka_oauth_failing_providers",
                    "OAuth providers whose keys could not be read at the last try.",
                    (double) JwksCache.failingProviders()));
  }
}
