package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A cluster whose controllers and brokers are pools of their own. */
@Order(3)
class PoolsTest {
  private static final String NAMESPACE = "pools";
  private static final int EXTRA_BROKER = 20;

  private static BusyCluster busy;
  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    busy = new BusyCluster(NAMESPACE, spec(1, true), 1);
    cluster = busy.cluster;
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
  void aRemovedPoolIsDrainedAndUnregisteredAndItsVolumeKept() {
    busy.unmanaged(new NewTopic("lonely", Map.of(0, List.of(EXTRA_BROKER))));
    cluster.write("lonely", "kept");

    cluster.apply(spec(1, false));

    cluster.awaitReady();
    Kubernetes.awaitGone(StatefulSet.class, NAMESPACE, "main-extra");
    assertThat(busy.registeredBrokers()).containsExactly(10);
    assertThat(cluster.read("lonely")).containsExactly("kept");
    assertThat(cluster.volumes()).containsKey("data-main-extra-0");
  }

  @Test
  @Order(2)
  void oneControllerBecomesThreeWithNoRestart() {
    Map<String, String> lives = busy.lives();

    cluster.apply(spec(3, false));

    cluster.awaitReady();
    assertThat(busy.voters()).containsOnlyKeys(0, 1, 2);
    assertThat(busy.lives()).containsAllEntriesOf(lives);
  }

  @Test
  @Order(3)
  void theFounderJoinsTheSameQuorumAfterLosingItsVolume() {
    Map<Integer, Uuid> before = busy.voters();
    // Until DNS caches have the new controllers, the broker can find only the founder.
    busy.awaitEvictable();

    busy.loseVolume("main-controllers-0");

    Wait.until("the new volume to vote").until(() -> !busy.voters().get(0).equals(before.get(0)));
    cluster.awaitReady();
    assertThat(busy.voters()).containsEntry(1, before.get(1)).containsEntry(2, before.get(2));
  }

  @Test
  @Order(4)
  void threeControllersBecomeOne() {
    cluster.apply(spec(1, false));

    assertThat(cluster.awaitReady().status().activeController()).isZero();
    assertThat(busy.voters()).containsOnlyKeys(0);
    assertThat(busy.lives()).containsOnlyKeys("main-controllers-0", "main-brokers-0");
    cluster.topic("afterwards", "partitions: 1");
  }

  /**
   * With every factor declared, losing the second broker changes no default and restarts nothing.
   */
  private static String spec(int controllers, boolean extra) {
    return "config: {default.replication.factor: 1, offsets.topic.replication.factor: 1,"
        + " transaction.state.log.replication.factor: 1,"
        + " share.coordinator.state.topic.replication.factor: 1}\npools:\n"
        + pool("controllers", "controller", 0, controllers)
        + pool("brokers", "broker", 10, 1)
        + (extra ? pool("extra", "broker", EXTRA_BROKER, 1) : "");
  }

  private static String pool(String name, String role, int firstNodeId, int replicas) {
    return "- {name: %s, roles: [%s], firstNodeId: %d, replicas: %d, storage: {size: 1Gi}, podTemplate: %s}\n"
        .formatted(name, role, firstNodeId, replicas, TestCluster.QUICK_POD);
  }
}
