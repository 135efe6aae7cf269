package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.QuorumInfo.ReplicaState;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * One cluster of three, under traffic, from its start on the previous Kafka to its restore from a
 * backup.
 */
class ClusterLifeTest {
  private static final String NAMESPACE = "life";
  private static final String RACK_LABEL = "example.com/rack";
  private static final String TOPIC = "partitions: 3\nreplicationFactor: 3";

  /** Nothing but their claims can tell a restored cluster that its node ids start here. */
  private static final int FIRST_ID = 10;

  private static TestCluster cluster;
  private static Traffic traffic;

  @BeforeAll
  static void start() {
    Kubernetes.kubectl("label", "nodes", "--all", "--overwrite", RACK_LABEL + "=r1");
    cluster =
        TestCluster.start(
            NAMESPACE,
            TestCluster.nodes(3).replace("replicas: 3", "replicas: 3, firstNodeId: " + FIRST_ID)
                + "version: 4.3.2\nrack: {topologyKey: "
                + RACK_LABEL
                + "}");
    cluster.topic("ledger", TOPIC);
    traffic = new Traffic(cluster, "ledger");
  }

  @AfterAll
  static void stop() {
    traffic.close();
    cluster.close();
  }

  @Test
  @Order(1)
  void racksComeFromNodeLabelsAndThePodsHaveNoCredentials() {
    assertThat(Wait.result(cluster.admin().describeCluster().nodes()))
        .hasSize(3)
        .allMatch(broker -> "r1".equals(broker.rack()));
    assertThat(cluster.resource().status().nodes()).allMatch(node -> "r1".equals(node.rack()));
    assertThat(cluster.pods())
        .hasSize(3)
        .noneMatch(pod -> pod.getSpec().getAutomountServiceAccountToken());
  }

  @Test
  @Order(2)
  void liveSettingsLoggingAndARestartOfTheOperatorRestartNoPod() {
    Set<String> lives = lives();
    change("config: {message.max.bytes: 2MiB, num.io.threads: 12}, logging: {kafka.server: DEBUG}");
    awaitInForce(ConfigResource.Type.BROKER, "message.max.bytes", "2097152");
    awaitInForce(ConfigResource.Type.BROKER_LOGGER, "kafka.server", "DEBUG");
    change("config: null, logging: null");
    awaitInForce(ConfigResource.Type.BROKER, "message.max.bytes", "1048588");
    awaitInForce(ConfigResource.Type.BROKER, "num.io.threads", "8");
    awaitInForce(ConfigResource.Type.BROKER_LOGGER, "kafka.server.BrokerServer", "INFO");
    Castellan.restart();
    change("config: {}");
    assertThat(lives()).isEqualTo(lives);
  }

  @Test
  @Order(3)
  void storageGrowsWithoutARestartAndDoesNotShrink() {
    Set<String> lives = lives();
    resize("2Gi");
    cluster.awaitReady();
    assertThat(Kubernetes.CLIENT.persistentVolumeClaims().inNamespace(NAMESPACE).list().getItems())
        .hasSize(3)
        .allMatch(
            claim ->
                claim
                    .getSpec()
                    .getResources()
                    .getRequests()
                    .get("storage")
                    .equals(new Quantity("2Gi")));
    resize("1Gi");
    assertThat(reason("InvalidSpec")).contains("cannot shrink");
    resize("2Gi");
    cluster.awaitReady();
    assertThat(lives()).isEqualTo(lives);
  }

  @Test
  @Order(4)
  void anUpgradeRollsThePodsAndRaisesTheMetadataVersionOnlyWhenAsked() {
    assertThat(cluster.resource().status().version()).isEqualTo("4.3.2");
    KafkaClusterStatus upgraded = change("version: 4.4.0, config: {num.partitions: 2}");
    assertThat(upgraded.version()).isEqualTo("4.4.0");
    assertThat(upgraded.metadataVersion()).isEqualTo("4.3");
    awaitInForce(ConfigResource.Type.BROKER, "num.partitions", "2");
    short level = metadataLevel();

    Set<String> lives = lives();
    assertThat(change("metadataVersion: '4.4'").metadataVersion()).isEqualTo("4.4");
    Wait.until("the metadata version to rise").until(() -> metadataLevel() > level);
    Kubernetes.patch(
        KafkaCluster.class, NAMESPACE, "main", "spec: {version: 4.3.2, metadataVersion: null}");
    assertThat(reason("InvalidSpec")).contains("cannot be lowered");
    change("version: 4.4.0");
    assertThat(lives()).isEqualTo(lives);
    traffic.awaitProgress();
  }

  @Test
  @Order(5)
  void theFirstControllerRejoinsAfterLosingItsVolume() {
    Uuid lost = directoryOfFirstVoter();
    Kubernetes.delete(PersistentVolumeClaim.class, NAMESPACE, "data-main-nodes-0");
    Kubernetes.delete(Pod.class, NAMESPACE, "main-nodes-0");
    Wait.until("a vote for the new volume").until(() -> !directoryOfFirstVoter().equals(lost));
    awaitWhole();
    assertThat(cluster.log("main-nodes-0"))
        .contains("Formatting the empty volume to join")
        .doesNotContain("Founding");
    traffic.awaitProgress();
  }

  @Test
  @Order(6)
  void theQuorumFormsAgainWhenEveryPodIsKilledAndGetsANewAddress() {
    List<Pod> before = cluster.pods();
    before.forEach(Pods::kill);
    before.forEach(pod -> Kubernetes.CLIENT.resource(pod).withGracePeriod(0).delete());
    awaitWhole();
    assertThat(cluster.pods())
        .extracting(pod -> pod.getStatus().getPodIP())
        .doesNotContainAnyElementsOf(
            before.stream().map(pod -> pod.getStatus().getPodIP()).toList());
    traffic.awaitProgress();
    traffic.assertNothingLost();
  }

  @Test
  @Order(7)
  void aRestoreOverKeptClaimsBringsBackTheClusterAndItsTopics() {
    traffic.close();
    KafkaClusterStatus before = cluster.resource().status();
    String topicId =
        Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "ledger").status().topicId();
    List<String> records = cluster.read("ledger");
    removeResources();

    cluster.apply(TestCluster.nodes(3).replace("1Gi", "2Gi"));
    KafkaClusterStatus after = cluster.awaitReady().status();
    assertThat(after)
        .extracting(
            KafkaClusterStatus::clusterId,
            KafkaClusterStatus::version,
            KafkaClusterStatus::metadataVersion)
        .containsExactly(before.clusterId(), before.version(), before.metadataVersion());
    assertThat(after.nodes())
        .extracting(KafkaClusterStatus.Node::id)
        .containsExactly(FIRST_ID, FIRST_ID + 1, FIRST_ID + 2);
    assertThat(cluster.topic("ledger", TOPIC).status().topicId()).isEqualTo(topicId);
    assertThat(Set.copyOf(cluster.read("ledger"))).isNotEmpty().isEqualTo(Set.copyOf(records));
  }

  @Test
  @Order(8)
  void aRestoreWithoutVolumesSaysThatDataWasLost() {
    KafkaCluster backup = cluster.resource();
    String lostId = backup.status().clusterId();
    removeResources();
    Kubernetes.kubectl("delete", "pvc", "--all", "-n", NAMESPACE);
    Kubernetes.kubectl(
        "annotate",
        "--overwrite",
        "pv",
        "-l",
        "castellan.dev/namespace=" + NAMESPACE,
        "castellan.dev/reuse=false");
    backup.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(NAMESPACE)
            .withName("main")
            .withAnnotations(backup.getMetadata().getAnnotations())
            .build());
    backup.setStatus(null);
    Kubernetes.CLIENT.resource(backup).create();
    assertThat(reason("DataLost")).contains("Data was lost", lostId);

    Kubernetes.annotate(
        KafkaCluster.class, NAMESPACE, "main", Annotations.ACKNOWLEDGE_LOSS, lostId);
    assertThat(cluster.awaitReady().status().clusterId()).isNotEqualTo(lostId);
  }

  /** Leaves what a restore starts from: claims and Secrets. */
  private static void removeResources() {
    Kubernetes.kubectl("delete", "kafkacluster", "main", "-n", NAMESPACE);
    Kubernetes.kubectl("delete", "kafkatopics", "--all", "-n", NAMESPACE);
    Wait.until("the pods to go").until(() -> cluster.pods().isEmpty());
  }

  private static KafkaClusterStatus change(String fields) {
    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", "spec: {" + fields + "}");
    return cluster.awaitReady().status();
  }

  private static void resize(String size) {
    Kubernetes.kubectl(
        "patch",
        "kafkacluster",
        "main",
        "-n",
        NAMESPACE,
        "--type=json",
        "-p",
        "[{\"op\":\"add\",\"path\":\"/spec/pools/0/storage/size\",\"value\":\"" + size + "\"}]");
  }

  private static String reason(String reason) {
    return Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", reason).message();
  }

  private static void awaitInForce(ConfigResource.Type type, String key, String value) {
    Wait.until(key + " to be " + value)
        .untilAsserted(
            () ->
                assertThat(List.of(0, 1, 2))
                    .allSatisfy(
                        ordinal ->
                            assertThat(cluster.config(type, "" + (FIRST_ID + ordinal)).get(key))
                                .isEqualTo(value)));
  }

  private static void awaitWhole() {
    Wait.until("three pods, voters and replicas")
        .untilAsserted(
            () -> {
              assertThat(cluster.pods()).hasSize(3).allMatch(Readiness::isPodReady);
              assertThat(voters()).hasSize(3);
              assertThat(cluster.describe("ledger").partitions())
                  .allMatch(partition -> partition.isr().size() == 3);
            });
    cluster.awaitReady();
  }

  private static List<ReplicaState> voters() {
    return Wait.result(cluster.admin().describeMetadataQuorum().quorumInfo()).voters();
  }

  private static Uuid directoryOfFirstVoter() {
    return voters().stream()
        .filter(voter -> voter.replicaId() == FIRST_ID)
        .findFirst()
        .orElseThrow()
        .replicaDirectoryId();
  }

  private static short metadataLevel() {
    return Wait.result(cluster.admin().describeFeatures().featureMetadata())
        .finalizedFeatures()
        .get("metadata.version")
        .maxVersionLevel();
  }

  /** Changes whenever a pod is replaced or its container restarts. */
  private static Set<String> lives() {
    return cluster.pods().stream()
        .map(pod -> pod.getStatus().getContainerStatuses().get(0).getContainerID())
        .collect(Collectors.toSet());
  }
}
