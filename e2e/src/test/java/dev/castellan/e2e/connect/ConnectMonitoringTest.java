package dev.castellan.e2e.connect;

import static dev.castellan.e2e.connect.ConnectFixture.CONNECT;
import static dev.castellan.e2e.connect.ConnectFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.Prometheus;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(4)
class ConnectMonitoringTest {
  private static final String TEMPLATE = "connect-monitoring.yaml";
  private static final String HOME = ConnectFixture.CLUSTER.namespace();

  @Test
  @Tag("slice")
  void everyAlertPassesItsPromtoolTest() throws IOException {
    Prometheus.assertAlertsPass(TEMPLATE, "e2e/src/test/resources/connect/rules-test.yaml");
  }

  @Test
  void everyQueryOfTheRulesAndTheDashboardReturnsData(@TempDir Path directory) throws Exception {
    ConnectFixture.start();
    List<String> queries =
        Prometheus.queries(TEMPLATE, Map.of("namespace", NAMESPACE, "connect", CONNECT));
    assertThat(queries).hasSizeGreaterThan(15);
    try (Prometheus prometheus = new Prometheus(directory, "monitoring.yaml", TEMPLATE)) {
      provoke();
      prometheus.awaitData(queries);
      assertThat(prometheus.query("castellan_connects{connect=\"invalid\",reason=\"InvalidSpec\"}"))
          .containsExactly(1.0);
    } finally {
      Kubernetes.kubectl("delete", "kafkaconnectors", "--all", "-n", NAMESPACE);
      Kubernetes.kubectl("delete", "kafkaconnects", "--all", "-n", HOME);
    }
    Wait.until("the series of deleted resources to go")
        .untilAsserted(
            () ->
                assertThat(Metrics.ofOperator(Castellan.pods().get(0)).text())
                    .contains("castellan_connects{")
                    .doesNotContain("connect=\"invalid\"", "castellan_connectors{"));
  }

  /** A source that writes no JSON, a sink that skips its records, and one that fails on them. */
  private static void provoke() {
    Kubernetes.apply(
        HOME, TestCluster.manifest("KafkaConnect", "invalid", "config: {group.id: mine}"));
    ConnectFixture.topic("shop.measured", "partitions: 1");
    ConnectFixture.topic("shop.dead-letters", "partitions: 1");
    String sink = "class: DiscardingSink\nconfig: {topics: shop.measured, %s}";
    Map.of(
            "measured",
                "class: CounterSource\nconfig: {topic: shop.measured, pause.ms: 500, value.converter: org.apache.kafka.connect.storage.StringConverter}",
            "skipping",
                sink.formatted(
                    "errors.tolerance: all, errors.deadletterqueue.topic.name: shop.dead-letters"),
            "failing", sink.formatted("errors.tolerance: none"))
        .forEach(
            (name, spec) ->
                Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaConnector", name, spec)));
  }
}
