package dev.castellan.operator.topic.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.lag.PartitionLag;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SizeAndLagMetricsTest {
  private static MockApi api;
  private static TestOperator operator;

  @BeforeAll
  static void start() {
    api = new MockApi();
    api.createNamespace("kafka", Map.of());
    String cluster = "metadata: {name: %s, namespace: kafka}\nspec: {tenants: [%s]}";
    api.apply(KafkaCluster.class, cluster.formatted("alone", ""));
    api.apply(KafkaCluster.class, cluster.formatted("shared", "{namespaceSelector: {}}"));
    operator = new TestOperator(api);
  }

  @AfterAll
  static void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void byDefaultAClusterWithTenantsShowsOnlySums() {
    String labels = "{cluster=\"shared\",group=\"(other)\",namespace=\"kafka\",topic=\"(other)\"}";
    assertThat(scrape("shared", Map.of()))
        .doesNotContain("payroll", "orders", "auditor", "billing")
        .contains(
            "castellan_topic_size_bytes{cluster=\"shared\",namespace=\"kafka\",topic=\"(other)\"} 300.0",
            "castellan_group_lag" + labels + " 30.0",
            "castellan_group_lost_records" + labels + " 3.0");
  }

  @Test
  void namesShowWithoutTenantsOrOnceThePortIsRestricted() {
    String series = "group=\"auditor\",namespace=\"kafka\",topic=\"payroll\"} 10.0";
    assertThat(scrape("alone", Map.of())).contains(series);
    assertThat(scrape("shared", Map.of("CASTELLAN_METRICS_RESTRICTED", "true"))).contains(series);
  }

  private static String scrape(String cluster, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("CASTELLAN_VERSION", "0.1.0");
    environment.put("CASTELLAN_NAMESPACE", "castellan");
    environment.put("CASTELLAN_IMAGE_REGISTRY", "example.test");
    var metrics =
        new SizeAndLagMetrics(OperatorSettings.from(environment), operator.kube().clusters());
    Map<String, List<PartitionLag>> byGroup =
        Map.of(
            "auditor", List.of(new PartitionLag("payroll", 0, 0, 11, 10, null, 1, null)),
            "billing", List.of(new PartitionLag("orders", 0, 0, 22, 20, null, 2, null)));
    metrics.show(
        new ClusterKey("kafka", cluster),
        Set.of("payroll", "orders"),
        Map.of("payroll", 100L, "orders", 200L),
        new LagReading(byGroup, 0, 0, 0, 0, Map.of()));
    var meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    meters.getPrometheusRegistry().register(metrics);
    return meters.scrape();
  }
}
