package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Order(5)
class RecoveryTest {
  @BeforeAll
  static void start() {
    Quickstart.ensure();
  }

  @ParameterizedTest
  @Order(1)
  @ValueSource(strings = {"main-bootstrap", "main-headless"})
  void aDriftedOrDeletedServiceIsPutBack(String name) {
    Map<String, String> selector =
        Kubernetes.get(Service.class, NAMESPACE, name).getSpec().getSelector();
    Runnable back =
        () ->
            Wait.until(name)
                .untilAsserted(
                    () ->
                        assertThat(
                                Kubernetes.get(Service.class, NAMESPACE, name)
                                    .getSpec()
                                    .getSelector())
                            .isEqualTo(selector));
    Kubernetes.patch(Service.class, NAMESPACE, name, "spec: {selector: {stray: label}}");
    back.run();
    Kubernetes.kubectl("delete", "service", "-n", NAMESPACE, name);
    back.run();
  }

  @ParameterizedTest
  @Order(1)
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Service             | main-bootstrap | add     | /spec/ports/-       | {"name":"stray","port":1}
          Service             | main-headless  | replace | /spec/ports/0/port  | 1
          ConfigMap           | main-nodes     | add     | /data/stray         | "text"
          NetworkPolicy       | main-kafka     | add     | /spec/egress        | [{}]
          PodDisruptionBudget | main-kafka     | replace | /spec               | {"minAvailable":1}
          StatefulSet         | main-nodes     | add     | /spec/template/spec/containers/- | {"name":"stray","image":"stray"}
          """)
  void whatAnotherManagerAddsIsPutBackButItsLabelStays(
      String kind, String name, String operation, String path, String value) {
    String object = kind + "/" + name;
    String before = get(object, "{.spec}{.data}");
    Kubernetes.kubectl("label", "-n", NAMESPACE, object, "theirs=kept");
    String patch =
        "[{\"op\":\"%s\",\"path\":\"%s\",\"value\":%s}]".formatted(operation, path, value);
    Kubernetes.kubectl("patch", "-n", NAMESPACE, object, "--type=json", "-p", patch);

    Wait.until(object)
        .untilAsserted(() -> assertThat(get(object, "{.spec}{.data}")).isEqualTo(before));
    Kubernetes.awaitEvent(NAMESPACE, "main", "DriftCorrected", kind + " " + name);
    assertThat(get(object, "{.metadata.labels.theirs}").strip()).isEqualTo("kept");
  }

  private static String get(String object, String fields) {
    return Kubernetes.kubectl("get", "-n", NAMESPACE, object, "-o", "jsonpath=" + fields);
  }

  @Test
  @Order(2)
  void aRestartedOperatorWritesNoneOfAnIdleClustersObjects() {
    // An earlier edit's reconciles close and reopen the budget, and Ready lags behind them.
    Wait.until("the cluster to stay Ready")
        .during(Duration.ofSeconds(3))
        .until(() -> Kubernetes.ready(CLUSTER.resource()).orElseThrow().holds());
    Castellan.stop();
    String owned = "secrets|services|configmaps|networkpolicies|statefulsets|poddisruptionbudgets";
    double writes = requests(owned, "PUT|POST|PATCH|APPLY");
    double reads = requests("networkpolicies", "GET");
    Castellan.start();
    Wait.until("a whole reconcile")
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> requests("networkpolicies", "GET") >= reads + 2);
    assertThat(requests(owned, "PUT|POST|PATCH|APPLY")).isEqualTo(writes);
  }

  /** Not the refused: Kubernetes tries to put its CA back into a namespace that it is deleting. */
  private static double requests(String resources, String verbs) {
    return Metrics.ofApiServer()
        .sum(
            "apiserver_request_total",
            "(?!.*code=\"403\").*,resource=\"(%s)\".*,subresource=\"\",verb=\"(%s)\".*"
                .formatted(resources, verbs));
  }

  @Test
  @Order(2)
  void aDriftedOrDeletedStatefulSetIsPutBackAndNoPodRestarts() {
    Set<String> pods = Quickstart.podLives();
    var spec = Kubernetes.get(StatefulSet.class, NAMESPACE, "main-nodes").getSpec();
    Runnable back =
        () ->
            Wait.until("the StatefulSet")
                .untilAsserted(
                    () ->
                        assertThat(
                                Kubernetes.get(StatefulSet.class, NAMESPACE, "main-nodes")
                                    .getSpec())
                            .isEqualTo(spec));
    Kubernetes.kubectl(
        "set", "image", "-n", NAMESPACE, "statefulset/main-nodes", "kafka=localhost/other:1");
    back.run();
    Kubernetes.kubectl("set", "env", "-n", NAMESPACE, "statefulset/main-nodes", "STRAY=1");
    back.run();
    Kubernetes.kubectl("delete", "statefulset", "-n", NAMESPACE, "main-nodes", "--cascade=orphan");
    back.run();
    CLUSTER.topic("after-drift", "partitions: 1");
    CLUSTER.awaitReady();
    assertThat(Quickstart.podLives()).isEqualTo(pods);
  }

  @Test
  @Order(3)
  void anotherControllerIsElectedStatusFollowsAndNothingIsLost() {
    CLUSTER.topic("failover", "partitions: 3\nreplicationFactor: 3");
    try (Traffic traffic = new Traffic(CLUSTER, "failover")) {
      int first = CLUSTER.resource().status().activeController();
      assertThat(first).isEqualTo(quorumLeader());
      Kubernetes.kubectl("delete", "pod", "-n", NAMESPACE, "main-nodes-" + first);
      Wait.until("status to name the new controller")
          .untilAsserted(
              () ->
                  assertThat(CLUSTER.resource().status().activeController())
                      .isNotEqualTo(first)
                      .isEqualTo(quorumLeader()));
      Wait.until("the node to catch up")
          .untilAsserted(
              () ->
                  assertThat(CLUSTER.describe("failover").partitions())
                      .allMatch(partition -> partition.isr().size() == 3));
      CLUSTER.awaitReady();
      traffic.assertNothingLost();
      assertThat(traffic.errors()).isEmpty();
    }
  }

  private static int quorumLeader() {
    return Wait.result(CLUSTER.admin().describeMetadataQuorum().quorumInfo()).leaderId();
  }

  @Test
  @Order(4)
  void theRecordsOutliveEveryPod() {
    String id = CLUSTER.topic("durable", "partitions: 3\nreplicationFactor: 3").status().topicId();
    CLUSTER.write("durable", "a", "b", "c", "d");
    Set<String> pods = Quickstart.podLives();
    Kubernetes.kubectl("delete", "pods", "-n", NAMESPACE, "--all");
    Wait.until("new pods")
        .untilAsserted(() -> assertThat(CLUSTER.pods()).hasSize(3).allMatch(Readiness::isPodReady));
    CLUSTER.awaitReady();
    assertThat(Quickstart.podLives()).doesNotContainAnyElementsOf(pods);
    assertThat(Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "durable").status().topicId())
        .isEqualTo(id);
    assertThat(CLUSTER.read("durable")).containsExactlyInAnyOrder("a", "b", "c", "d");
  }
}
