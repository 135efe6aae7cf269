package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(1)
class RollTest {
  private static final String NAMESPACE = "roll";
  private static final String LOGGER = "kafka.server.ReplicaManager";
  private static final String NODES = TestCluster.nodes(3);
  private static final String NEEDS_A_RESTART = "config: {replica.fetch.wait.max.ms: 400%s}\n";

  private static BusyCluster busy;
  private static TestCluster cluster;
  private static String spec = NODES;

  @BeforeAll
  static void start() {
    busy = new BusyCluster(NAMESPACE, spec, 3);
    cluster = busy.cluster;
    cluster.topic("single", "{partitions: 3, replicationFactor: 1}");
  }

  @AfterEach
  void nothingWasHarmed() {
    busy.assertUnharmed();
  }

  @AfterAll
  static void stop() {
    busy.close();
  }

  @Test
  @Order(1)
  void liveSettingsLoggingAndAnOperatorRestartRollNothing() {
    Map<String, String> lives = busy.lives();
    Supplier<List<String>> inForce =
        () ->
            List.of(
                cluster.config(ConfigResource.Type.BROKER, "1").get("log.roll.ms") + "",
                cluster.config(ConfigResource.Type.BROKER_LOGGER, "1").get(LOGGER));
    List<String> defaults = inForce.get();

    cluster.apply(spec + "config: {log.roll.ms: 2d}\nlogging: {" + LOGGER + ": DEBUG}");
    Wait.until("the settings").until(inForce::get, List.of("172800000", "DEBUG")::equals);
    Castellan.restart();
    cluster.apply(spec);
    Wait.until("the defaults").until(inForce::get, defaults::equals);

    cluster.awaitReady();
    assertThat(busy.lives()).isEqualTo(lives);
  }

  @Test
  @Order(2)
  @Tag("slice")
  void anyOtherSettingRollsThePodsWithTheActiveControllerLast() {
    Map<String, String> lives = busy.lives();
    int active = busy.quorum().leaderId();

    spec = NODES + NEEDS_A_RESTART.formatted("");
    AvailabilityWatch.assertAvailableDuring(
        cluster,
        () -> {
          cluster.apply(spec);
          busy.awaitReplaced(lives);
          cluster.awaitReady();
        });

    assertThat(
            cluster.pods().stream()
                .sorted(Comparator.comparing(pod -> pod.getMetadata().getCreationTimestamp()))
                .map(pod -> pod.getMetadata().getName()))
        .endsWith("main-nodes-" + active);
    assertThat(cluster.config(ConfigResource.Type.BROKER, "0"))
        .containsEntry("replica.fetch.wait.max.ms", "400");
    Kubernetes.awaitEvent(NAMESPACE, "main", "NoSpareReplica", "single");
  }

  @Test
  @Order(3)
  void evictionsAndRollsWaitWhileABrokerIsDownOrLagging() {
    busy.unmanaged(
        new NewTopic("backlog", Map.of(0, List.of(0, 1, 2)))
            .configs(Map.of("follower.replication.throttled.replicas", "0:2")));
    throttleBrokerTwo(AlterConfigOp.OpType.SET);
    busy.awaitEvictable();
    Map<String, String> others = new HashMap<>(busy.lives());
    others.remove("main-nodes-2");

    // The pod's volume keeps its successor from the other zones.
    String node = busy.pod("main-nodes-2").getSpec().getNodeName();
    Kubernetes.kubectl("cordon", node);
    try {
      assertThat(evict("main-nodes-2")).isTrue();
      assertThat(evict("main-nodes-1")).as("while the first is down").isFalse();
      Wait.until("broker 2 to leave")
          .until(() -> cluster.describe("backlog").partitions().get(0).isr().size() == 2);
      busy.fill("backlog", 0, 150);
    } finally {
      Kubernetes.kubectl("uncordon", node);
    }
    Wait.until("only the backlog to lag")
        .until(
            () ->
                Readiness.isPodReady(busy.pod("main-nodes-2"))
                    && busy.partitions().stream()
                            .filter(p -> p.isr().size() < p.replicas().size())
                            .count()
                        == 1);
    Wait.until("evictions to stay refused")
        .during(Duration.ofSeconds(3))
        .until(() -> !evict("main-nodes-1"));

    busy.annotate(Annotations.RESTART, "once");
    busy.awaitStatus("Rolling", "Waiting to restart", "partition backlog-0");
    assertThat(busy.lives()).containsAllEntriesOf(others);

    throttleBrokerTwo(AlterConfigOp.OpType.DELETE);
    busy.awaitReplaced(others);
    busy.awaitEvictable();
  }

  @Test
  @Order(4)
  void evictionsAsFastAsTheBudgetAllowsLeaveTheClusterAvailable() {
    cluster.awaitReady();
    Map<String, String> lives = busy.lives();

    AvailabilityWatch.assertAvailableDuring(
        cluster,
        () -> {
          lives
              .keySet()
              .forEach(pod -> Wait.until("an eviction of " + pod).until(() -> evict(pod)));
          busy.awaitReplaced(lives);
          cluster.awaitReady();
        });
  }

  @ParameterizedTest
  @Order(5)
  @ValueSource(booleans = {true, false})
  void aBadChangeStopsAtTheFirstPodAndRevertingHealsIt(boolean missingImage) {
    cluster.awaitReady();
    Map<String, String> lives = busy.lives();

    cluster.apply(
        missingImage
            ? spec + "image: localhost/no-such-image:1"
            : NODES + NEEDS_A_RESTART.formatted(", replica.selector.class: no.such.Selector"));
    Pod broken =
        Wait.until("a pod to fail")
            .until(
                () -> cluster.pods().stream().filter(RollTest::hasFailed).findFirst().orElseThrow(),
                Objects::nonNull);
    lives.remove(broken.getMetadata().getName());
    Kubernetes.awaitCondition(
        KafkaCluster.class,
        NAMESPACE,
        "main",
        ready -> !ready.holds() && ready.message().contains(broken.getMetadata().getName()));
    cluster.apply(spec);

    cluster.awaitReady();
    assertThat(cluster.pods()).hasSize(3).allMatch(Readiness::isPodReady);
    assertThat(busy.lives()).containsAllEntriesOf(lives);
  }

  @Test
  @Order(6)
  void theQuorumFormsAgainWhenEveryPodComesBackWithANewAddress() {
    Map<String, String> lives = busy.lives();
    List<Pod> pods = cluster.pods();

    pods.forEach(Pods::kill);
    Kubernetes.kubectl("delete", "pods", "-n", NAMESPACE, "--all", "--grace-period=1");
    busy.awaitReplaced(lives);

    busy.forgiveOutage();
    cluster.awaitReady();
    assertThat(cluster.pods().stream().map(pod -> pod.getStatus().getPodIP()))
        .doesNotContainAnyElementsOf(pods.stream().map(pod -> pod.getStatus().getPodIP()).toList());
    assertThat(busy.voters()).containsOnlyKeys(0, 1, 2);
  }

  private static boolean hasFailed(Pod pod) {
    return pod.getStatus().getContainerStatuses().stream()
        .anyMatch(
            c ->
                c.getRestartCount() > 0
                    || (c.getState().getWaiting() != null
                        && c.getState().getWaiting().getReason().contains("Image")));
  }

  private static boolean evict(String pod) {
    // The shared client would repeat a refused eviction until it is allowed.
    try (var client =
        new KubernetesClientBuilder()
            .withConfig(new ConfigBuilder().withRequestRetryBackoffLimit(0).build())
            .build()) {
      return client.pods().inNamespace(NAMESPACE).withName(pod).evict();
    }
  }

  private static void throttleBrokerTwo(AlterConfigOp.OpType operation) {
    var rate =
        new AlterConfigOp(
            new ConfigEntry("follower.replication.throttled.rate", "1000"), operation);
    Wait.result(
        cluster
            .admin()
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.BROKER, "2"), List.of(rate)))
            .all());
  }
}
