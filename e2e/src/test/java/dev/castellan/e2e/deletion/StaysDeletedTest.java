package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
import static dev.castellan.e2e.deletion.DeletionFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaClusterStatus.BlockedClient;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Two idle producers still know the names of deleted topics, and auto-creation is on. */
@Order(6)
class StaysDeletedTest {
  private static Program console;
  private static Program librdkafka;

  @BeforeAll
  static void deleteUnderIdleProducers() {
    DeletionFixture.ensure();
    CLUSTER.topic("ghost", "partitions: 1");
    console = DeletionFixture.javaProducer("ghost", "idle-java");
    console.say("one");
    librdkafka = Program.librdkafkaProducer(CLUSTER.bootstrap(), "idle-librdkafka");
    librdkafka.writeTo("loose");
    Wait.until("the Java producer to write").until(() -> CLUSTER.read("ghost").size() == 1);
    DeletionFixture.delete("ghost");
    DeletionFixture.awaitDeleted("ghost");
  }

  @AfterAll
  static void stop() throws Exception {
    console.close();
    librdkafka.close();
  }

  @Test
  @Order(1)
  void statusAnEventAndOneLogLineNameTheClient() {
    String address = Kubernetes.get(Pod.class, "shop", "web").getStatus().getPodIP();

    Wait.until("the client in status")
        .until(
            () -> DeletionFixture.tombstone("ghost").orElseThrow().blockedClients(),
            List.of(new BlockedClient("idle-java", address, DeletionFixture.CLIENT_POD))::equals);
    Kubernetes.awaitEvent(
        NAMESPACE,
        "main",
        "ResurrectionBlocked",
        "ghost",
        "idle-java",
        address,
        DeletionFixture.CLIENT_POD);
    awaitRefusal("ghost");
    assertStaysDeleted("ghost");

    assertThat(DeletionFixture.brokerLog().filter(line -> line.contains("idle-java")))
        .singleElement()
        .asString()
        .contains("ghost", address, DeletionFixture.CLIENT_POD);
    assertThat(
            DeletionFixture.brokerLog()
                .filter(
                    line -> line.contains("ghost") && line.contains("TOPIC_AUTHORIZATION_FAILED")))
        .isEmpty();
  }

  @Test
  @Order(2)
  void withNoOperatorAnUnmanagedTopicStaysDeletedTooAlsoAfterAFailover() {
    Castellan.stop();
    CLUSTER.tool("main-nodes-0", "kafka-topics.sh", "--delete", "--topic", "loose").require();
    awaitRefusal("loose");

    int active = activeController();
    Kubernetes.CLIENT.pods().inNamespace(NAMESPACE).withName("main-nodes-" + active).delete();
    Wait.until("another controller").until(() -> activeController() != active);
    String successor = "main-nodes-" + activeController();
    Wait.until("the new controller to refuse both")
        .untilAsserted(
            () -> assertThat(CLUSTER.log(successor)).contains(refusal("ghost"), refusal("loose")));

    assertStaysDeleted("ghost", "loose");
    librdkafka.writeTo("never-existed");
    Castellan.start();
    Kubernetes.awaitEvent(NAMESPACE, "main", "ResurrectionBlocked", "loose", "idle-librdkafka");
  }

  @Test
  @Order(3)
  void afterARestartOfEveryPodTheyStayDeletedAndABusyTopicIsStillBusy() {
    CLUSTER.awaitReady();
    DeletionFixture.rules("inUseWindow: 1h");
    DeletionFixture.filled("busy", "one");
    Set<String> before = podIds();

    CLUSTER.pods().forEach(pod -> Kubernetes.CLIENT.resource(pod).withGracePeriod(3).delete());
    Wait.until("new pods")
        .until(() -> podIds().size() == 3 && podIds().stream().noneMatch(before::contains));
    awaitRefusal("ghost");
    awaitRefusal("loose");

    assertStaysDeleted("ghost", "loose");
    librdkafka.writeTo("after-restart");
    DeletionFixture.delete("busy");
    DeletionFixture.awaitReason("busy", "InUse");
    Wait.until("the guards' word")
        .untilAsserted(
            () ->
                assertThat(DeletionFixture.message("busy"))
                    .containsAnyOf("wrote to it", "lost part of its record"));
  }

  @Test
  @Order(4)
  void aDeliberateCreateLiftsTheTombstone() {
    CLUSTER.tool("main-nodes-0", "kafka-topics.sh", "--create", "--topic", "loose").require();
    CLUSTER.topic("ghost", "partitions: 1");

    console.say("two");
    Wait.until("the producer to write again")
        .until(() -> CLUSTER.read("ghost"), List.of("two")::equals);
    Wait.until("both to be lifted")
        .until(
            () ->
                DeletionFixture.tombstone("ghost").isEmpty()
                    && DeletionFixture.tombstone("loose").isEmpty());
  }

  @Test
  @Order(5)
  void withoutTheGuardTheTopicComesBack() throws Exception {
    String image = DeletionFixture.brokerImage();
    DeletionFixture.close();
    String script =
        """
        cat >/tmp/kafka.properties <<END
        node.id=0
        process.roles=broker,controller
        controller.listener.names=CONTROLLER
        controller.quorum.bootstrap.servers=localhost:9093
        listeners=PLAINTEXT://$POD_IP:9092,CONTROLLER://localhost:9093
        log.dirs=/tmp/logs
        END
        kafka-storage.sh format --standalone --config /tmp/kafka.properties --cluster-id %s
        exec kafka-run-class.sh kafka.Kafka /tmp/kafka.properties
        """
            .formatted(Uuid.randomUuid());
    String bootstrap = DeletionFixture.startPod("shop", "unguarded", image, script) + ":9092";

    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap));
        Program producer = Program.librdkafkaProducer(bootstrap, "idle")) {
      producer.writeTo("loose");
      var deleted = Wait.until("the topic").until(() -> idOf(admin, "loose"), id -> id != null);
      Wait.result(admin.deleteTopics(List.of("loose")).all());

      Wait.until("the topic to come back").until(() -> !idOf(admin, "loose").equals(deleted));
    } finally {
      Kubernetes.delete(Pod.class, "shop", "unguarded");
    }
  }

  private static Uuid idOf(Admin admin, String topic) {
    return Wait.result(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic).topicId();
  }

  private static String refusal(String topic) {
    return "Refused to auto-create the deleted topic " + topic;
  }

  /** Proof that the producer does ask. */
  private static void awaitRefusal(String topic) {
    Wait.until("a refusal of " + topic)
        .until(() -> DeletionFixture.brokerLog().anyMatch(line -> line.contains(refusal(topic))));
  }

  private static void assertStaysDeleted(String... topics) {
    Wait.until("several more retries")
        .during(Duration.ofSeconds(3))
        .untilAsserted(() -> assertThat(CLUSTER.topicNames()).doesNotContain(topics));
  }

  private static int activeController() {
    return Wait.result(CLUSTER.admin().describeMetadataQuorum().quorumInfo()).leaderId();
  }

  private static Set<String> podIds() {
    return CLUSTER.pods().stream()
        .map(pod -> pod.getMetadata().getUid())
        .collect(Collectors.toSet());
  }
}
