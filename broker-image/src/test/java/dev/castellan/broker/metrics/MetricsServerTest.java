package dev.castellan.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.broker.oauth.JwksServer;
import dev.castellan.broker.oauth.TokenValidator;
import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.metrics.Metric;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.core.traffic.RateWindow;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MetricsServerTest {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static final int RECORD_BYTES = 400_000;
  private static EmbeddedKafka kafka;
  private static HttpServer server;

  @BeforeAll
  static void start() throws Exception {
    kafka = EmbeddedKafka.start();
    server =
        MetricsServer.start(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            kafka.dataDir(0),
            kafka.traffic(0));
  }

  @AfterAll
  static void stop() {
    server.stop(0);
    ((ExecutorService) server.getExecutor()).shutdownNow();
    kafka.close();
  }

  /** Kafka renames MBeans between releases, and a missing one would silently blind an alert. */
  @Test
  void aRunningNodeHasASampleOfEveryMetric() throws Exception {
    kafka.clientAdmin().listTopics().names().get();

    eventually(
        () -> {
          List<String> samples = samples();

          assertThat(samples)
              .allMatch(
                  line -> line.matches("[a-z0-9_]+(\\{(\\w+=\"[\\w.()-]*\",?)+})? -?[0-9.E-]+"));
          assertThat(samples)
              .contains("kafka_controller_active 1.0", "kafka_oauth_failing_providers 0.0")
              .contains("kafka_topic_bytes_in_total{topic=\"(other)\"} 0.0")
              .anyMatch(line -> line.startsWith("kafka_requests_total{request=\"Metadata\"}"));
          assertThat(samples.stream().map(line -> line.split("[ {]")[0]))
              .containsAll(NodeMetrics.ALL.stream().map(Metric::name).toList())
              .contains("kafka_volume_available_bytes");
        });
  }

  @Test
  void countsATopicsBytesAcrossNewAndRemovedSegmentsAndGivesThemToTheirPartition()
      throws Exception {
    TopicPartition busy = new TopicPartition("page.views", 0);
    NewTopic topic =
        new NewTopic(busy.topic(), 2, (short) 1).configs(Map.of("segment.bytes", "1048576"));
    kafka.admin().createTopics(List.of(topic, new NewTopic("idle", 1, (short) 1))).all().get();
    Clients clients = Clients.of(kafka);

    clients.write(busy.topic(), records(7));
    clients.read(busy.topic(), 7);
    clients.read(busy.topic(), 7);
    awaitRecordsCounted("in", 7);
    awaitRecordsCounted("out", 14);

    ClusterTraffic traffic =
        ClusterTraffic.of(List.of(kafka.traffic(0).report(RateWindow.SUSTAINED)), List.of());
    assertThat(traffic.partitions()).containsOnlyKeys(busy);
    assertThat(traffic.rates(busy).out())
        .isCloseTo(2 * traffic.rates(busy).in(), withinPercentage(2));

    kafka.admin().deleteRecords(Map.of(busy, RecordsToDelete.beforeOffset(7))).all().get();
    clients.write(busy.topic(), records(3));
    awaitRecordsCounted("in", 10);
    assertThat(samples()).noneMatch(line -> line.contains("topic=\"idle\""));

    kafka.admin().deleteTopics(List.of(busy.topic())).all().get();
    awaitRecordsCounted("in", 0);
  }

  @Test
  void countsAnOAuthProviderWhileItFails() throws Exception {
    try (JwksServer provider = new JwksServer();
        TokenValidator validator = new TokenValidator()) {
      provider.answerWith(503);
      Map<String, String> listener =
          Map.of(
              "sasl.oauthbearer.jwks.endpoint.url", provider.url(),
              "sasl.oauthbearer.expected.issuer", "urn:shop",
              "sasl.oauthbearer.expected.audience", "kafka");
      validator.configure(
          new ConfigDef().withClientSaslSupport().parse(listener), "OAUTHBEARER", List.of());
      eventually(() -> assertThat(samples()).contains("kafka_oauth_failing_providers 1.0"));

      provider.answerWith(200);
      eventually(() -> assertThat(samples()).contains("kafka_oauth_failing_providers 0.0"));
    }
  }

  private static String[] records(int count) {
    return Collections.nCopies(count, "x".repeat(RECORD_BYTES)).toArray(String[]::new);
  }

  private static void awaitRecordsCounted(String direction, int records) {
    String series = "kafka_topic_bytes_" + direction + "_total{topic=\"page.views\"} ";
    eventually(
        () ->
            assertThat(
                    samples().stream()
                        .filter(line -> line.startsWith(series))
                        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                        .sum())
                .isCloseTo((double) records * RECORD_BYTES, withinPercentage(1)));
  }

  private static List<String> samples() throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/metrics");
    return CLIENT
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofLines())
        .body()
        .filter(line -> !line.startsWith("#"))
        .toList();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
  }
}
