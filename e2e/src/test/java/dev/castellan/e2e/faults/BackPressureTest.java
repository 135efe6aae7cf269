package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.OperatorLease;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Bursts against an API server and a Kafka controller that tell the operator to slow down. */
class BackPressureTest {
  /** The operator's writes get the fewest seats there are, and no queue. */
  private static final String NARROW =
      """
      apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: PriorityLevelConfiguration
      metadata: {name: narrow}
      spec:
        type: Limited
        limited: {nominalConcurrencyShares: 1, borrowingLimitPercent: 0, limitResponse: {type: Reject}}
      ---
      apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: FlowSchema
      metadata: {name: narrow}
      spec:
        matchingPrecedence: 50
        priorityLevelConfiguration: {name: narrow}
        rules:
          - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: castellan, name: castellan}}]
            resourceRules: [{verbs: [get, patch], apiGroups: [castellan.dev], resources: ["*"], namespaces: ["*"]}]
      """;

  /** Writers, readers before a deletion, and the cluster's own pass. */
  private static final int CALLERS = 16 + 8 + 1;

  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    cluster = TestCluster.start("pressure", TestCluster.nodes(1));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void aRefusedRequestWaitsAsLongAsTheApiServerAsks() {
    Kubernetes.apply(Castellan.NAMESPACE, NARROW);
    try {
      Instant start = Instant.now();
      createAndDelete("refused-", 300, 1);
      long seconds = Duration.between(start, Instant.now()).toSeconds() + 1;
      long refusals =
          Math.round(
              Metrics.ofApiServer()
                  .sum("apiserver_flowcontrol_rejected_requests_total", ".*\"narrow\".*"));
      System.out.println(refusals + " refusals in " + seconds + " s");
      // Retry-After is a second at least.
      assertThat(refusals).isBetween(1L, CALLERS * seconds);
    } finally {
      Kubernetes.kubectl("delete", "flowschema/narrow", "prioritylevelconfiguration/narrow");
    }
  }

  @Test
  void theControllersQuotaSlowsABurstAndFailsNoTopic() {
    setQuota(10.0);
    try {
      Instant start = Instant.now();
      double before = createsAndDeletes();
      createAndDelete("limited-", 60, 3);
      double calls = createsAndDeletes() - before;
      System.out.println(calls + " calls under the quota");
      // Kafka's client waits and asks again within one call. The operator must not add calls.
      assertThat(calls).isBetween(2.0, 2.0 * 60);
      // Of these 360 changes Kafka allows 110 at once, and the rest at the rate.
      assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofSeconds(15));
      assertThat(Castellan.log()).doesNotContain("ERROR");
    } finally {
      setQuota(null);
    }
  }

  private static double createsAndDeletes() {
    return Metrics.ofOperator(OperatorLease.leader())
        .sum("castellan_kafka_calls_total", ".*call=\"(create|delete)Topics\".*");
  }

  private static void setQuota(Double partitionsPerSecond) {
    var operator = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, "castellan:operator"));
    var rate = new ClientQuotaAlteration.Op("controller_mutation_rate", partitionsPerSecond);
    Wait.result(
        cluster
            .admin()
            .alterClientQuotas(List.of(new ClientQuotaAlteration(operator, List.of(rate))))
            .all());
  }

  private static void createAndDelete(String prefix, int count, int partitions) {
    var resources = Kubernetes.CLIENT.resources(KafkaTopic.class).inNamespace(cluster.namespace());
    List<String> names = IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    Kubernetes.apply(
        cluster.namespace(),
        names.stream()
            .map(name -> TestCluster.manifest("KafkaTopic", name, "partitions: " + partitions))
            .collect(Collectors.joining("---\n")));
    Wait.until("every topic to be Ready")
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () ->
                assertThat(resources.list().getItems())
                    .hasSize(count)
                    .allMatch(
                        topic -> Kubernetes.ready(topic).filter(Condition::holds).isPresent()));
    assertThat(cluster.topicNames()).containsAll(names);

    resources.delete();
    Wait.until("every resource to go")
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> resources.list().getItems().isEmpty());
    Wait.until("every topic to go")
        .untilAsserted(() -> assertThat(cluster.topicNames()).doesNotContainAnyElementsOf(names));
  }
}
