package dev.castellan.e2e.deletion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster's own namespace is deleted, on a StorageClass that deletes the disks with it. */
@Order(8)
class DeletedNamespaceTest {
  private static final String NAMESPACE = "undone";
  private static final String LABELS = "castellan.dev/namespace=" + NAMESPACE;
  private static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");
  private static final TopicPartition PARTITION = new TopicPartition("ledger", 0);
  private static final List<String> RECORDS =
      IntStream.range(0, 1000).mapToObj(String::valueOf).toList();
  private static final String SPEC =
      TestCluster.nodes(1)
          + """
          authorization: none
          listeners:
            - {name: plain, port: 9092, tls: false, authentication: none}
            - {name: apps, port: 9093, tls: true, authentication: scram-sha-512}
          """;

  private static String clusterId;
  private static String topicId;

  @BeforeAll
  static void start() {
    DeletionFixture.close();
    if (Castellan.pods().isEmpty()) {
      Castellan.install();
    }
    applyManifests();
    clusterId = CLUSTER.awaitReady().status().clusterId();
    topicId = Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "ledger").status().topicId();
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "app");
    CLUSTER.write("ledger", RECORDS.toArray(String[]::new));
    Wait.until("the offset to be committed")
        .untilAsserted(
            () ->
                Wait.result(
                    CLUSTER
                        .admin()
                        .alterConsumerGroupOffsets(
                            "billing", Map.of(PARTITION, new OffsetAndMetadata(400)))
                        .all()));
  }

  @AfterAll
  static void stop() {
    CLUSTER.close();
  }

  @Test
  @Tag("slice")
  @Order(1)
  void theSameManifestsBringBackEveryRecordOffsetAndUser() throws IOException {
    deleteNamespace();
    Wait.until("the volume to be released")
        .until(() -> volumes().get(0).getStatus().getPhase().equals("Released"));

    applyManifests();

    assertEverythingIsBack();
  }

  @Test
  @Order(2)
  void aClaimDeletedUnderItsPodStallsTheClusterUntilItIsAppliedAgain() throws IOException {
    Kubernetes.kubectl("delete", "-n", NAMESPACE, "pvc", "--all", "--wait=false");
    Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "ClaimDeleted");

    Kubernetes.kubectl("delete", "-n", NAMESPACE, "kafkacluster/main");
    applyManifests();

    assertEverythingIsBack();
    assertThat(volumes()).hasSize(1);
  }

  @Test
  @Order(3)
  void aDeletedClaimLeavesItsVolumeAndAPersonChoosesBetweenTwo() throws IOException {
    String original = volumes().get(0).getMetadata().getName();
    Kubernetes.kubectl("delete", "-n", NAMESPACE, "pvc/data-main-nodes-0", "pod/main-nodes-0");
    Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "DataLost");
    String empty =
        volumes().stream()
            .map(volume -> volume.getMetadata().getName())
            .filter(name -> !name.equals(original))
            .findFirst()
            .orElseThrow();

    deleteClusterAndClaims();
    applyManifests();
    assertThat(
            Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "VolumeRefused")
                .message())
        .contains(original, empty);
    Kubernetes.kubectl("annotate", "pv", empty, "castellan.dev/reuse=false");

    assertEverythingIsBack();
  }

  @Test
  @Order(4)
  void withoutTheRightToVolumesTheClusterRunsAndSaysSo() {
    Kubernetes.CLIENT
        .rbac()
        .clusterRoles()
        .withName("castellan.castellan")
        .accept(
            role ->
                role.getRules()
                    .removeIf(rule -> rule.getResources().contains("persistentvolumes")));
    CLUSTER.apply(SPEC + "logging: {kafka.server: WARN}");
    Wait.until("the warning").until(() -> unprotected().isPresent());
    CLUSTER.awaitReady();
    assertThat(unprotected().orElseThrow().message()).contains("not protected", "forbidden");

    Castellan.install();
    CLUSTER.apply(SPEC);
    Wait.until("the warning to go").until(() -> unprotected().isEmpty());
  }

  @Test
  @Order(5)
  void theManualsCommandFreesTheDisksAndANewClusterStarts() throws IOException {
    String command =
        Files.readAllLines(Path.of("docs/storage.md")).stream()
            .filter(line -> line.contains("xargs") && line.startsWith("kubectl"))
            .findFirst()
            .orElseThrow();
    List<Path> disks = volumes().stream().map(Pods::directory).toList();
    deleteNamespace();
    assertThat(disks).isNotEmpty().allMatch(Files::exists);

    Command.run("sh", "-c", command.replace("namespace=kafka", "namespace=" + NAMESPACE));
    applyManifests();

    Wait.until("the disks to go").until(() -> disks.stream().noneMatch(Files::exists));
    assertThat(CLUSTER.awaitReady().status().clusterId()).isNotEqualTo(clusterId);
  }

  @Test
  @Order(6)
  void withThePolicyDeleteTheDiskGoesWithTheNamespace() {
    Path disk = CLUSTER.volumes().get("data-main-nodes-0");
    CLUSTER.apply(SPEC.replace("size: 1Gi", "size: 1Gi, reclaimPolicy: Delete"));
    Wait.until("the StorageClass's policy")
        .until(
            () -> volumes().get(0).getSpec().getPersistentVolumeReclaimPolicy().equals("Delete"));
    assertThat(disk).exists();

    deleteNamespace();

    Wait.until("the disk to go").until(() -> volumes().isEmpty() && !Files.exists(disk));
  }

  private static void applyManifests() {
    Kubernetes.namespace(NAMESPACE, Map.of());
    Kubernetes.apply(
        NAMESPACE,
        String.join(
            "---\n",
            TestCluster.manifest("KafkaCluster", "main", SPEC),
            TestCluster.manifest("KafkaTopic", "ledger", "partitions: 1"),
            TestCluster.manifest(
                "KafkaUser",
                "app",
                "authentication: scram-sha-512\naccess: [{topic: ledger, allow: [read]}]")));
  }

  private static void deleteNamespace() {
    Kubernetes.kubectl("delete", "namespace", NAMESPACE, "--timeout=3m");
  }

  private static void deleteClusterAndClaims() {
    Kubernetes.kubectl("delete", "-n", NAMESPACE, "kafkacluster/main");
    Kubernetes.kubectl("delete", "-n", NAMESPACE, "pvc", "-l", "castellan.dev/cluster=main");
  }

  private static void assertEverythingIsBack() throws IOException {
    assertThat(CLUSTER.awaitReady().status().clusterId()).isEqualTo(clusterId);
    assertThat(Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "ledger").status().topicId())
        .isEqualTo(topicId);
    Map<String, Object> login = login();
    Wait.until("the user to read every record")
        .untilAsserted(() -> assertThat(CLUSTER.read("ledger", login)).isEqualTo(RECORDS));
    assertThat(
            Wait.result(
                    CLUSTER
                        .admin()
                        .listConsumerGroupOffsets("billing")
                        .partitionsToOffsetAndMetadata())
                .get(PARTITION)
                .offset())
        .isEqualTo(400);
  }

  private static Map<String, Object> login() throws IOException {
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "app");
    String file = Kubernetes.get(Secret.class, NAMESPACE, "app").getData().get("client.properties");
    Properties properties = new Properties();
    properties.load(new StringReader(new String(Base64.getDecoder().decode(file), UTF_8)));
    Map<String, Object> settings = new HashMap<>();
    properties.forEach((key, value) -> settings.put((String) key, value));
    return settings;
  }

  private static List<PersistentVolume> volumes() {
    return Kubernetes.CLIENT.persistentVolumes().withLabelSelector(LABELS).list().getItems();
  }

  private static Optional<Condition> unprotected() {
    return Condition.holding(CLUSTER.resource().status().conditions(), "VolumesUnprotected");
  }
}
