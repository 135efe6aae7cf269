package dev.castellan.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.metrics.Metric;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsServerTest {
  private HttpServer server;

  @AfterEach
  void stop() {
    server.stop(0);
    ((ExecutorService) server.getExecutor()).shutdownNow();
  }

  /** Kafka renames MBeans between releases, and a missing one would silently blind an alert. */
  @Test
  void aRunningNodeHasASampleOfEveryMetric() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.start()) {
      server =
          MetricsServer.start(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), kafka.dataDir(0));
      int port = server.getAddress().getPort();
      kafka.clientAdmin().listTopics().names().get();
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/metrics")).build();
      HttpClient client = HttpClient.newHttpClient();

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                List<String> samples =
                    client
                        .send(request, HttpResponse.BodyHandlers.ofLines())
                        .body()
                        .filter(line -> !line.startsWith("#"))
                        .toList();

                assertThat(samples)
                    .allMatch(
                        line ->
                            line.matches("[a-z0-9_]+(\\{(\\w+=\"[\\w.-]*\",?)+})? -?[0-9.E-]+"));
                assertThat(samples)
                    .contains("kafka_controller_active 1.0")
                    .anyMatch(
                        line -> line.startsWith("kafka_requests_total{request=\"Metadata\"}"));
                assertThat(samples.stream().map(line -> line.split("[ {]")[0]))
                    .containsAll(NodeMetrics.ALL.stream().map(Metric::name).toList())
                    .contains("kafka_volume_available_bytes");
              });
    }
  }
}
