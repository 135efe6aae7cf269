package dev.castellan.e2e.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.AdmissionWebhook;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Nodes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One node in each of three zones, under checked acks=all traffic. */
class ThreeZonesTest {
  private static final String NAMESPACE = "three-zones";
  private static TestCluster cluster;
  private static Traffic traffic;

  /** Two pools, since a budget overlooks orphaned pods only while some others have an owner. */
  private static String spec(String size) {
    return """
        rack: {topologyKey: %s}
        pools:
          - {name: two, roles: [controller, broker], replicas: 2, storage: {size: %s}, podTemplate: %3$s}
          - {name: one, roles: [controller, broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %3$s}
        """
        .formatted(Nodes.ZONE, size, TestCluster.QUICK_POD);
  }

  @BeforeAll
  static void start() {
    Assumptions.assumeTrue(Nodes.names().size() == 3, "this needs three Nodes");
    cluster = TestCluster.start(NAMESPACE, spec("1Gi"));
    assertThat(cluster.pods().stream().map(Nodes::zoneOf)).hasSize(3).doesNotHaveDuplicates();
    cluster.topic(
        "traffic", "{partitions: 3, replicationFactor: 3, config: {min.insync.replicas: 2}}");
    traffic = new Traffic(cluster, "traffic");
  }

  @AfterAll
  static void stop() {
    if (traffic != null) {
      traffic.close();
    }
    if (cluster != null) {
      cluster.close();
    }
  }

  @BeforeEach
  @AfterEach
  void isWhole() {
    cluster.awaitReady();
    Wait.until("the budget to allow an eviction").until(() -> evictionsAllowed() == 1);
    Wait.until("high availability").until(ThreeZonesTest::availability, Condition::holds);
    traffic.assertNothingLost();
    assertThat(traffic.errors()).isEmpty();
  }

  @Test
  void theBudgetIsNoLooserWhileAResizeHasOrphanedPods() throws Exception {
    Set<Integer> allowed = ConcurrentHashMap.newKeySet();
    try (var budgets =
        Kubernetes.CLIENT.resources(PodDisruptionBudget.class).inNamespace(NAMESPACE).inform()) {
      budgets.addEventHandler(
          new ResourceEventHandler<>() {
            @Override
            public void onAdd(PodDisruptionBudget budget) {
              allowed.add(budget.getStatus().getDisruptionsAllowed());
            }

            @Override
            public void onUpdate(PodDisruptionBudget before, PodDisruptionBudget budget) {
              onAdd(budget);
            }

            @Override
            public void onDelete(PodDisruptionBudget budget, boolean unknown) {}
          });
      try (var webhook =
          new AdmissionWebhook(NAMESPACE, "CREATE", "statefulsets", any -> "not now")) {
        cluster.apply(spec("2Gi"));
        Kubernetes.awaitGone(StatefulSet.class, NAMESPACE, "main-two");

        Wait.until("the budget to close, since no pod would come back")
            .untilAsserted(() -> assertThat(evictionsAllowed()).isZero());
        assertThat(
                Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "NotAllowed")
                    .message())
            .contains("not now");
      }
      isWhole();
    }
    assertThat(allowed).containsOnly(0, 1);
  }

  @Test
  void aDrainAsInTheDocsTakesOneNodeAndASecondOneWaits() throws IOException {
    List<String> nodes =
        podsAwayFromTheOperator().stream().map(pod -> pod.getSpec().getNodeName()).toList();
    try {
      assertThat(Command.attempt("", drain(nodes.get(0), "")).require())
          .contains("evicting pod " + NAMESPACE);
      Kubernetes.awaitCondition(
          KafkaCluster.class,
          NAMESPACE,
          "main",
          ready ->
              ready.reason().equals("PodUnschedulable") && ready.message().contains("uncordon"));

      Command second = Command.attempt("", drain(nodes.get(1), " --timeout=3s"));

      assertThat(second.exitCode()).isNotZero();
      assertThat(second.all()).contains("disruption budget");
      traffic.awaitProgress();
    } finally {
      Kubernetes.kubectl("uncordon", nodes.get(0), nodes.get(1));
    }
  }

  @Test
  void losingAZoneLosesNoRecordAndStatusNamesTheNode() {
    Pod pod = podsAwayFromTheOperator().get(0);
    String node = pod.getSpec().getNodeName();
    Nodes.powerOff(node);
    try {
      traffic.assertNothingLost();
      assertThat(
              Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "HostUnavailable")
                  .message())
          .contains(
              "Node " + node + " is NotReady",
              pod.getMetadata().getName(),
              "kubectl delete node " + node);
      assertThat(availability().holds()).isFalse();
      Wait.until("the budget to close").until(() -> evictionsAllowed() == 0);
      traffic.assertNothingLost();
    } finally {
      Nodes.powerOn(node);
    }
  }

  private static String[] drain(String node, String more) throws IOException {
    String command =
        Files.readAllLines(Path.of("docs/operations.md")).stream()
            .filter(line -> line.startsWith("kubectl drain NODE"))
            .findFirst()
            .orElseThrow();
    return (command.replace("NODE", node) + more).split(" ");
  }

  /** The active controller's first, if it is among them. */
  private static List<Pod> podsAwayFromTheOperator() {
    List<String> taken = Castellan.pods().stream().map(pod -> pod.getSpec().getNodeName()).toList();
    var status = cluster.resource().status();
    String active =
        status.nodes().stream()
            .filter(node -> status.activeController().equals(node.id()))
            .findFirst()
            .orElseThrow()
            .pod();
    return cluster.pods().stream()
        .filter(pod -> !taken.contains(pod.getSpec().getNodeName()))
        .sorted(Comparator.comparing(pod -> !pod.getMetadata().getName().equals(active)))
        .toList();
  }

  private static int evictionsAllowed() {
    return Kubernetes.get(PodDisruptionBudget.class, NAMESPACE, "main-kafka")
        .getStatus()
        .getDisruptionsAllowed();
  }

  private static Condition availability() {
    return Condition.find(cluster.resource().status().conditions(), "HighlyAvailable")
        .orElseThrow();
  }
}
