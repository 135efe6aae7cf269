package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.ArgoCd;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Prometheus;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs after the commands, since it leaves resources that are not Ready. */
@Order(2)
class MonitoringTest {
  private static final String TEMPLATE = "monitoring.yaml";
  private static final String ELSEWHERE = "elsewhere";
  private static final TestCluster CLUSTER = Shop.cluster();

  /** Brings about each state that an alert or a health check tells apart. */
  @BeforeAll
  static void provoke() {
    Kubernetes.namespace(ELSEWHERE, Map.of());
    String external = "external: {bootstrapServers: '" + CLUSTER.bootstrap() + "'%s}";
    Kubernetes.apply(
        ELSEWHERE, TestCluster.manifest("KafkaCluster", "old", external.formatted("")));
    Kubernetes.apply(
        ELSEWHERE,
        TestCluster.manifest(
            "KafkaCluster", "locked", external.formatted(", clientSecret: absent")));
    Kubernetes.apply(
        ELSEWHERE, TestCluster.manifest("KafkaTopic", "unreachable", "cluster: {name: locked}"));
    Kubernetes.apply(
        NAMESPACE, TestCluster.manifest("KafkaTopic", "invalid", "config: {retension.ms: 1}"));
    Kubernetes.apply(
        NAMESPACE, TestCluster.manifest("KafkaUser", "billing", "authentication: scram-sha-512"));
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest("KafkaTopic", "paused", "partitions: 1")
            .replace(
                "{name: paused}", "{name: paused, annotations: {castellan.dev/paused: 'true'}}"));
    Wait.result(CLUSTER.admin().createTopics(List.of(new NewTopic("lost", 1, (short) 1))).all());
    Kubernetes.apply(ELSEWHERE, TestCluster.manifest("KafkaTopic", "lost", "cluster: {name: old}"));
    Kubernetes.awaitReady(KafkaTopic.class, ELSEWHERE, "lost");
    Wait.result(CLUSTER.admin().deleteTopics(List.of("lost")).all());
  }

  @Test
  @Tag("slice")
  void everyAlertPassesItsPromtoolTest() throws IOException {
    Prometheus.assertAlertsPass(TEMPLATE, "e2e/src/test/resources/plugin/rules-test.yaml");
  }

  @Test
  @Tag("slice")
  void everyQueryOfTheRulesAndTheDashboardReturnsData(@TempDir Path directory) throws Exception {
    List<String> queries =
        Prometheus.queries(TEMPLATE, Map.of("namespace", NAMESPACE, "cluster", "main"));
    // The backup suite checks these.
    queries.removeIf(query -> query.contains("castellan_backup_"));
    assertThat(queries).hasSizeGreaterThan(30);

    try (Prometheus prometheus = new Prometheus(directory, TEMPLATE)) {
      Wait.until("the first scrape")
          .until(() -> prometheus.query("up").equals(List.of(1.0, 1.0, 1.0)));
      CLUSTER.topic("scraped", "partitions: 1");
      // The brokers' counts start over when another test restarts them.
      CLUSTER.write("scraped", "a");
      CLUSTER.read("scraped");
      var unchanged = Map.of(new TopicPartition("order.paid", 0), new OffsetAndMetadata(2));
      Wait.result(CLUSTER.admin().alterConsumerGroupOffsets("billing", unchanged).all());

      prometheus.awaitData(queries);
      assertThat(prometheus.query("castellan_group_lag{group=\"billing\"}")).containsExactly(3.0);
      prometheus.awaitData(
          List.of(
              "kafka_topic_bytes_out_total{topic='scraped'} > 0",
              "kafka_topic_bytes_in_total{topic='__consumer_offsets'} > 0"));
    }
  }

  @ParameterizedTest
  @Tag("slice")
  @CsvSource({
    "KafkaCluster, kafka, main, Healthy InSync",
    "KafkaTopic, kafka, order.paid, Healthy InSync",
    "KafkaUser, kafka, billing, Healthy InSync",
    "KafkaTopic, kafka, invalid, Degraded InvalidSpec",
    "KafkaTopic, kafka, paused, Suspended Paused",
    "KafkaTopic, elsewhere, unreachable, Progressing ClusterUnavailable"
  })
  void argoCdReadsARealStatus(String kind, String namespace, String name, String health) {
    Wait.until(name + " to be " + health)
        .untilAsserted(
            () -> {
              ObjectNode resource =
                  (ObjectNode)
                      new ObjectMapper()
                          .readTree(
                              Kubernetes.kubectl("get", kind, name, "-n", namespace, "-o", "json"));
              assertThat(ArgoCd.health(resource)).startsWith(health);

              resource.withObjectProperty("metadata").put("generation", 99);
              assertThat(ArgoCd.health(resource)).startsWith("Progressing Waiting");
              assertThat(ArgoCd.health(resource.without("status")))
                  .startsWith("Progressing Waiting");
            });
  }
}
