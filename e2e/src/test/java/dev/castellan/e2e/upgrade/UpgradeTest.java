package dev.castellan.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.BlockedClient;
import dev.castellan.crds.cluster.KafkaClusterStatus.Tombstone;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.InstallsOperator;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Service;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the previous release stored is there and works after a helm upgrade under traffic. */
@Tag("slice")
@InstallsOperator
class UpgradeTest {
  private static final int NODES = System.getenv("CASTELLAN_SLICE") == null ? 3 : 1;
  private static final String NAMESPACE = "kafka";
  private static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");
  private static final String SPEC =
      """
      authorization: acl
      listeners:
        - {name: plain, port: 9092}
        - {name: scram, port: 9093, tls: true, authentication: scram-sha-512}
        - {name: mtls, port: 9094, tls: true, authentication: mtls}
        - {name: out, port: 9095, type: nodeport, tls: true, authentication: mtls, serviceAnnotations: {old: "1"}}
      config: {auto.create.topics.enable: true}
      """;
  private static final String TOPIC_SPEC = "partitions: 3\nconfig: {retention.ms: 30d}";

  private static final String STORED = "shop.stored";
  private static final String BUSY = "shop.busy";
  private static final String CLOSED = "shop.closed";
  private static final String DELETED = "shop.deleted";

  private static final List<String> CONSUMED = records("consumed", 1000);
  private static final List<String> UNCONSUMED = records("unconsumed", 100);
  private static final List<String> ALL =
      Stream.concat(CONSUMED.stream(), UNCONSUMED.stream()).toList();

  private static final Map<String, String> topicIds = new HashMap<>();
  private static Client scram;
  private static Client mtls;
  private static Tombstone closedBefore;
  private static Integer nodePortBefore;
  private static Traffic traffic;
  private static LooseCluster withoutAcls;
  private static LooseCluster withoutListeners;
  private static Traffic ungrantedTraffic;

  @BeforeAll
  static void fillThePreviousReleaseAndUpgrade() throws IOException {
    assertThat(Release.CURRENT.version()).isNotEqualTo(Release.PREVIOUS.version());
    Release.PREVIOUS.install();
    Kubernetes.namespace(NAMESPACE, Map.of());
    CLUSTER.apply(TestCluster.nodes(NODES) + SPEC);
    Release.PREVIOUS.awaitRunning(CLUSTER, NODES);
    createUsers();
    storeRecordsAndOffsets();
    closeOneTopicAndDeleteAnother();
    nodePortBefore = outService().getSpec().getPorts().get(0).getNodePort();
    Kubernetes.kubectl("annotate", "-n", NAMESPACE, "service/main-out-0", "theirs=kept");

    if (NODES > 1) {
      startClustersThatRelyOnOldDefaults();
    }
    // A single node is away for its whole restart, and the producer has to outwait that.
    traffic = new Traffic(CLUSTER, BUSY, scram.settings(Map.of("max.block.ms", 240_000)));
    Release.CURRENT.install();
    Release.CURRENT.awaitRunning(CLUSTER, NODES);
  }

  private static void startClustersThatRelyOnOldDefaults() throws IOException {
    withoutListeners = LooseCluster.start("no-listeners", "");
    withoutAcls =
        LooseCluster.start(
            "no-acls",
            "listeners: [{name: plain, port: 9092}, {name: scram, port: 9093, authentication: scram-sha-512}]");
    Client ungranted = Client.create(withoutAcls.cluster(), "ungranted", "access: []");
    ungrantedTraffic =
        new Traffic(
            withoutAcls.cluster(),
            LooseCluster.TOPIC,
            ungranted.settings(Map.of("max.block.ms", 240_000)));
  }

  private static void createUsers() throws IOException {
    // The plain listener's clients may do everything, so what refuses them is the guard.
    Client.create(
        CLUSTER,
        "anyone",
        """
        principalName: ANONYMOUS
        access: [{topic: "*", allow: [all]}, {cluster: true, allow: [all]}]
        """);
    scram =
        Client.create(
            CLUSTER,
            "billing",
            """
            authentication: scram-sha-512
            access: [{topic: "shop.*", allow: [read, write]}, {group: billing, allow: [read]}]
            """);
    mtls =
        Client.create(
            CLUSTER,
            "warehouse",
            """
            authentication: mtls
            access: [{topic: "shop.*", allow: [read]}, {group: warehouse, allow: [read]}]
            """);
  }

  private static void storeRecordsAndOffsets() {
    for (String topic : List.of(STORED, BUSY, CLOSED, DELETED)) {
      topicIds.put(topic, CLUSTER.topic(topic, TOPIC_SPEC).status().topicId());
    }
    for (String topic : List.of(STORED, CLOSED, DELETED)) {
      scram.write(topic, CONSUMED);
      assertThat(scram.consume(topic)).hasSameSizeAs(CONSUMED);
      assertThat(mtls.consume(topic)).hasSameSizeAs(CONSUMED);
      scram.write(topic, UNCONSUMED);
    }
  }

  private static void closeOneTopicAndDeleteAnother() {
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, DELETED, Annotations.PURGE, "true");
    for (String topic : List.of(CLOSED, DELETED)) {
      Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, Annotations.FORCE_DELETE, "true");
    }
    Kubernetes.kubectl("delete", "ckt", "-n", NAMESPACE, CLOSED, DELETED);
    closedBefore =
        Wait.until("the closed topic").until(() -> tombstone(CLOSED), one -> one.purgeAt() != null);
    Wait.until("the tombstone").until(() -> tombstone(DELETED).purgeAt() == null);
  }

  @AfterAll
  static void stopTraffic() {
    if (traffic != null) {
      traffic.close();
    }
    if (ungrantedTraffic != null) {
      ungrantedTraffic.close();
    }
  }

  @Test
  @Order(1)
  void noAcknowledgedRecordIsLost() {
    System.out.println("Acknowledged and read: " + traffic.assertNothingLost() + " records");
    assertThat(traffic.errors()).isEmpty();
    assertThat(CLUSTER.read(STORED)).containsExactlyInAnyOrderElementsOf(ALL);
  }

  @Test
  @Order(2)
  void everyResourceIsReadyAndEveryTopicHasItsId() {
    for (String topic : List.of(STORED, BUSY)) {
      // The status that the previous operator left says Ready too, so ask for a change.
      var status = CLUSTER.topic(topic, TOPIC_SPEC + "\ndeletionPolicy: Retain").status();
      assertThat(status.topicId()).isEqualTo(topicIds.get(topic));
      assertThat(CLUSTER.describe(topic).topicId()).hasToString(topicIds.get(topic));
    }
    for (String user : List.of("anyone", scram.name(), mtls.name())) {
      Kubernetes.patch(KafkaUser.class, NAMESPACE, user, "spec: {quotas: {consumeRate: 1GiB}}");
      Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, user);
    }
    CLUSTER.awaitReady();
  }

  @Test
  @Order(3)
  void usersKeepTheirCredentialsAclsAndOffsets() {
    assertThat(scram.consume(STORED)).containsExactlyInAnyOrderElementsOf(UNCONSUMED);
    assertThat(mtls.consume(STORED)).containsExactlyInAnyOrderElementsOf(UNCONSUMED);
    assertThatThrownBy(() -> scram.write("not.shop", List.of("refused")))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThatThrownBy(() -> mtls.consume("not.shop"))
        .isInstanceOf(TopicAuthorizationException.class);
  }

  @Test
  @Order(4)
  void theClosedTopicIsStillClosedAndRestoresWithItsRecordsAndOffsets() {
    assertThat(tombstone(CLOSED).purgeAt()).isEqualTo(closedBefore.purgeAt());
    assertThatThrownBy(() -> CLUSTER.write(CLOSED, "refused"))
        .isInstanceOf(TopicAuthorizationException.class);
    Wait.until("retention to stop")
        .untilAsserted(() -> assertThat(retention(CLOSED)).isEqualTo("-1"));

    assertThat(CLUSTER.topic(CLOSED, TOPIC_SPEC).status().topicId())
        .isEqualTo(topicIds.get(CLOSED));
    assertThat(CLUSTER.read(CLOSED)).containsExactlyInAnyOrderElementsOf(ALL);
    assertThat(mtls.consume(CLOSED)).containsExactlyInAnyOrderElementsOf(UNCONSUMED);
  }

  @Test
  @Order(5)
  void theTombstoneStillStopsAutoCreation() {
    CLUSTER.write("never.seen", "other names are created");
    try (var producer = CLUSTER.producer(Map.of("client.id", "stale", "max.block.ms", 2000))) {
      Wait.until("the refused client in status")
          .untilAsserted(
              () -> {
                assertThatThrownBy(
                        () -> Wait.result(producer.send(new ProducerRecord<>(DELETED, "back"))))
                    .isInstanceOf(TimeoutException.class);
                assertThat(tombstone(DELETED).blockedClients())
                    .map(BlockedClient::clientId)
                    .contains("stale");
              });
    }
    assertThat(CLUSTER.topicNames()).contains("never.seen").doesNotContain(DELETED);
  }

  @Test
  @Order(6)
  void theTombstoneStopsAnExplicitCreationToo() {
    List<NewTopic> again = List.of(new NewTopic(DELETED, 1, (short) 1));
    assertThatThrownBy(() -> Wait.result(CLUSTER.admin().createTopics(again).all()))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThat(CLUSTER.topicNames()).doesNotContain(DELETED);
  }

  @Test
  @Order(7)
  void aClientCannotDeleteAManagedTopicsRecords() {
    var firstTen = Map.of(new TopicPartition(STORED, 0), RecordsToDelete.beforeOffset(10));
    assertThatThrownBy(() -> Wait.result(CLUSTER.admin().deleteRecords(firstTen).all()))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThat(CLUSTER.read(STORED)).containsExactlyInAnyOrderElementsOf(ALL);
  }

  @Test
  @Order(8)
  void aShorterRetentionWaitsForApproval() {
    Kubernetes.patch(KafkaTopic.class, NAMESPACE, STORED, "spec: {config: {retention.ms: 30m}}");
    Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, STORED, "ChangeNeedsApproval");
    assertThat(retention(STORED)).isEqualTo("2592000000");
    assertThat(CLUSTER.read(STORED)).containsExactlyInAnyOrderElementsOf(ALL);
  }

  @Test
  @Order(9)
  void everyVolumeIsRetained() {
    Wait.until("the volumes to be retained")
        .untilAsserted(
            () ->
                assertThat(
                        Kubernetes.CLIENT
                            .persistentVolumeClaims()
                            .inNamespace(NAMESPACE)
                            .list()
                            .getItems())
                    .map(claim -> claim.getSpec().getVolumeName())
                    .map(name -> Kubernetes.CLIENT.persistentVolumes().withName(name).get())
                    .map(volume -> volume.getSpec().getPersistentVolumeReclaimPolicy())
                    .hasSize(NODES)
                    .containsOnly("Retain"));
  }

  @Test
  @Order(10)
  void threeNodesAreHighlyAvailableAndOneIsNot() {
    Wait.until("the condition")
        .untilAsserted(
            () ->
                assertThat(
                        Condition.find(CLUSTER.resource().status().conditions(), "HighlyAvailable"))
                    .map(Condition::status)
                    .contains(NODES == 3 ? Condition.TRUE : Condition.FALSE));
  }

  @Test
  @Order(11)
  void aclsBecomeTheDefaultOnlyWithApprovalWhileAClientLacksThem() {
    Assumptions.assumeTrue(NODES > 1, "the slice has one cluster");
    Release.CURRENT.awaitImages(withoutAcls.cluster(), 1);
    assertThat(
            Kubernetes.awaitReason(KafkaCluster.class, "no-acls", "main", "ChangeNeedsApproval")
                .message())
        .contains("from none to acl", "User:ungranted", "write topic orders");
    ungrantedTraffic.assertNothingLost();
    assertThat(ungrantedTraffic.errors()).isEmpty();

    withoutAcls.approve();
    assertThatThrownBy(() -> withoutAcls.cluster().read(LooseCluster.TOPIC))
        .isInstanceOf(TopicAuthorizationException.class);
  }

  @Test
  @Order(12)
  void theDefaultListenerClosesByItselfWhenNoStrangerUsesIt() {
    Assumptions.assumeTrue(NODES > 1, "the slice has one cluster");
    Release.CURRENT.awaitRunning(withoutListeners.cluster(), 1);
    Wait.until("the NetworkPolicy").until(() -> withoutListeners.peers().size() == 1);
  }

  @Test
  @Order(13)
  void aServiceKeepsItsNodePortAndLosesWhatLeavesTheSpec() {
    assertThat(outService().getMetadata().getAnnotations())
        .containsKey("old")
        .doesNotContainKey("castellan.dev/declared-annotations");
    CLUSTER.apply(TestCluster.nodes(NODES) + SPEC.replace("old:", "new:"));
    Wait.until("the annotations")
        .untilAsserted(
            () ->
                assertThat(outService().getMetadata().getAnnotations())
                    .containsKeys("new", "theirs")
                    .doesNotContainKey("old"));
    assertThat(outService().getSpec().getPorts().get(0).getNodePort()).isEqualTo(nodePortBefore);
  }

  private static Service outService() {
    return Kubernetes.get(Service.class, NAMESPACE, "main-out-0");
  }

  private static String retention(String topic) {
    return CLUSTER.config(ConfigResource.Type.TOPIC, topic).get("retention.ms");
  }

  private static Tombstone tombstone(String topic) {
    return CLUSTER.resource().status().tombstones().stream()
        .filter(tombstone -> tombstone.topic().equals(topic))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> records(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(number -> prefix + "-" + number).toList();
  }
}
