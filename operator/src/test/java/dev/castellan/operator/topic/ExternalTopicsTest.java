package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.lag.PartitionLag;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.testing.GroupLagFixture;
import dev.castellan.operator.testing.TestWiring;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DeleteTopicsOptions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Topics on clusters that someone else runs, with no guard and no authorizer. */
class ExternalTopicsTest {
  private static ZooKeeperKafka old;
  private static EmbeddedKafka current;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    CompletableFuture<EmbeddedKafka> starting =
        CompletableFuture.supplyAsync(
            () -> EmbeddedKafka.builder().nodes(2).withoutGuard().start());
    old = new ZooKeeperKafka(directory);
    current = starting.join();
  }

  @AfterAll
  static void stop() {
    old.close();
    current.close();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aReadOnlyTopicOnKraftTakesNoRecordButEndsItsTransactions() throws Exception {
    ReadOnlySettingsCheck.run(current.bootstrapServers(), current.clientAdmin());
  }

  @Nested
  class Connections {
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void kraftInPlaintext() throws Exception {
      lifecycle("kraft", current.bootstrapServers(), Map.of(), current.clientAdmin());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void zooKeeperInPlaintext() throws Exception {
      lifecycle("plain", old.address("PLAINTEXT"), Map.of(), old.admin());
    }

    @Test
    void zooKeeperDescribesItselfForTheClustersStatus() throws Exception {
      KafkaClusterInfo view = KafkaClusterInfo.read(old.admin());
      assertThat(view.clusterId()).isEqualTo(old.admin().describeCluster().clusterId().get());
      assertThat(view.metadataVersion()).isNull();
      assertThat(view.activeController(old.admin()).orElseThrow()).isIn(view.brokers().keySet());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void zooKeeperOverMutualTls() throws Exception {
      lifecycle("mtls", old.address("SSL"), trusting(old.clientCertificate()), old.admin());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void zooKeeperWithSasl() throws Exception {
      lifecycle("sasl", old.address("SASL_SSL"), login(ZooKeeperKafka.PASSWORD), old.admin());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void zooKeeperTakesAUsersPasswordAndQuotasButHasNoAcls() throws Exception {
      try (TopicRig rig = connect(old.address("SSL"), trusting(old.clientCertificate()));
          var kafka = TestWiring.connections(rig.kube());
          var feature =
              TestWiring.startUsers(
                  rig.kube(),
                  kafka,
                  new MarkerCaches(rig.kube().client(), rig.kube().clusters(), kafka))) {
        String user = "metadata: {name: %s, namespace: kafka}\nspec: {%s}";
        var users = rig.api.client().resources(KafkaUser.class).inNamespace("kafka");
        rig.api.apply(KafkaUser.class, user.formatted("app", "quotas: {requestPercentage: 50}"));
        rig.api.apply(
            KafkaUser.class, user.formatted("reader", "access: [{topic: a, allow: [read]}]"));
        rig.api.apply(KafkaUser.class, user.formatted(ZooKeeperKafka.USER, ""));
        Map.of("app", "InSync", "reader", "NotSupported", ZooKeeperKafka.USER, "NotAllowed")
            .forEach(
                (name, reason) ->
                    eventually()
                        .untilAsserted(
                            () ->
                                assertThat(users.withName(name).get().status().conditions())
                                    .anyMatch(condition -> condition.reason().equals(reason))));
        var passwords = old.admin().describeUserScramCredentials();
        assertThat(passwords.users().get()).contains("app").doesNotContain(ZooKeeperKafka.USER);

        users.list().getItems().forEach(one -> users.resource(one).delete());
        eventually().until(() -> users.list().getItems().isEmpty());
        assertThat(old.admin().describeUserScramCredentials().users().get()).isEmpty();
        assertThat(old.admin().describeClientQuotas(ClientQuotaFilter.all()).entities().get())
            .isEmpty();
      }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSecretThatIsWrongIsExplainedAndHeals() throws Exception {
      try (TopicRig rig =
          connect(old.address("SASL_SSL"), Map.of("metric.reporters", "example.Reporter"))) {
        TopicResource topic = rig.topic("locked-out").apply("");
        topic.awaitReason("ClusterUnavailable", "metric.reporters");

        putSecret(rig, login("mistyped"));
        eventually()
            .untilAsserted(
                () ->
                    assertThat(topic.awaitReason("ClusterUnavailable"))
                        .contains("Authentication failed")
                        .doesNotContain("mistyped"));

        putSecret(rig, login(ZooKeeperKafka.PASSWORD));
        topic.awaitReady();
      }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theClusterDecidesWhichKeysThereAre() throws Exception {
      try (TopicRig rig = connect(old.address("PLAINTEXT"), Map.of())) {
        TopicResource dated =
            rig.topic("dated").apply("config: {message.downconversion.enable: false}");
        TopicResource misspelt = rig.topic("misspelt").apply("config: {retension.ms: 1000}");

        assertThat(dated.awaitReady().config())
            .isEqualTo(Map.of("message.downconversion.enable", "false"));
        assertThat(dated.status().partitionStates().get(0).elr()).isNull();
        misspelt.awaitReason("InvalidSpec", "retention.ms");
      }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void unmanagedTopicsAreCountedApartFromIgnoredOnes() throws Exception {
      try (EmbeddedKafka own = EmbeddedKafka.builder().withoutGuard().start();
          TopicRig rig = new TopicRig(null)) {
        KafkaTools tools = new KafkaTools(own.clientAdmin());
        List.of("stray-a", "stray-b", "app-changelog")
            .forEach(name -> tools.create(name, 1, 1, Map.of()));
        TopicResource topic = rig.topic("stray-a").apply("");
        topic.awaitReason("ClusterNotFound");

        rig.cluster(
            "kafka",
            "main",
            "external: {bootstrapServers: \"%s\"}".formatted(own.bootstrapServers()),
            "topics: {ignore: [\"app-*\"]}");

        topic.awaitReady();
        eventually()
            .untilAsserted(
                () ->
                    assertThat(rig.clusterStatus("kafka", "main").topics())
                        .isEqualTo(new KafkaClusterStatus.TopicCounts(1, 1, 0, 0)));
      }
    }
  }

  /** In order, since one missing offset is known to be a record only before any transaction. */
  @Nested
  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  class LagAndTransactions {
    @Test
    @Order(1)
    void kafka3OverSaslTellsTheTimeAndASingleLostRecord() throws Exception {
      try (TopicRig rig = connect(old.address("SASL_SSL"), login(ZooKeeperKafka.PASSWORD));
          var connections = TestWiring.connections(rig.kube())) {
        var lag = new GroupLagFixture(connections, cluster(rig), "behind");
        Instant written = write(old.admin(), old.address("PLAINTEXT"), "behind");
        GroupReading groups = lag.commit(old.admin(), 1);
        assertThat(lag.read(groups).oldestUnread()).isEqualTo(written.plusSeconds(1));

        deleteRecords(old.admin(), "behind", 2);
        assertThat(lag.read(groups).lost()).isOne();
      }
    }

    @Test
    @Order(2)
    void aReadOnlyTopicOnZooKeeperTakesNoRecordButEndsItsTransactions() throws Exception {
      ReadOnlySettingsCheck.run(old.address("PLAINTEXT"), old.admin());
    }

    @Test
    void recordsDeletedRightAfterACommitAreNotLost() throws Exception {
      try (TopicRig rig = connect(current.bootstrapServers(), Map.of());
          var connections = TestWiring.connections(rig.kube())) {
        var lag = new GroupLagFixture(connections, cluster(rig), "repartition");
        write(current.clientAdmin(), current.bootstrapServers(), "repartition");
        current.awaitMetadata();
        GroupReading before = lag.commit(current.clientAdmin(), 0);
        lag.commit(current.clientAdmin(), 2);
        deleteRecords(current.clientAdmin(), "repartition", 2);

        assertThat(lag.read(before))
            .returns(0L, PartitionLag::lost)
            .returns(1L, PartitionLag::records);
      }
    }

    private static KafkaCluster cluster(TopicRig rig) {
      var clusters = rig.api.client().resources(KafkaCluster.class);
      return clusters.inNamespace("kafka").withName("main").get();
    }

    /** Creates the topic with three records a second apart, and returns the first one's time. */
    private static Instant write(Admin admin, String address, String topic) throws Exception {
      new KafkaTools(admin).create(topic, 1, 1, Map.of());
      long first = System.currentTimeMillis() - 60_000;
      try (var producer = new Clients(Map.of("bootstrap.servers", address)).producer()) {
        for (int i = 0; i < 3; i++) {
          producer.send(new ProducerRecord<>(topic, 0, first + i * 1_000, null, "value")).get();
        }
      }
      return Instant.ofEpochMilli(first);
    }

    private static void deleteRecords(Admin admin, String topic, long before) throws Exception {
      var records = Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before));
      admin.deleteRecords(records).all().get();
    }
  }

  @Test
  void aNameThatZooKeeperIsStillDeletingIsCreatedOnceItIsFree() throws Exception {
    try (TopicRig rig = connect(old.address("PLAINTEXT"), Map.of())) {
      KafkaTools tools = new KafkaTools(old.admin());
      String id = tools.create("lingering", 1, 2, Map.of());
      rig.topic("predecessor").apply("topicName: lingering").awaitReady();
      old.stop(1);
      TopicResource topic = rig.topic("lingering");
      try {
        // With a replica away, the deletion is queued and the call times out. It also times out,
        // with nothing queued, while the other broker takes over as the controller.
        var briefly = new DeleteTopicsOptions().timeoutMs(2_000);
        eventually()
            .untilAsserted(
                () -> {
                  KafkaResult.to(old.admin().deleteTopics(List.of("lingering"), briefly).all());
                  assertThat(tools.list()).doesNotContain("lingering");
                });

        rig.topic("predecessor").awaitReason("TopicLost");
        rig.topic("predecessor").delete().awaitGone();

        topic.apply("").awaitReason("WaitingForDeletion");
      } finally {
        old.start(1);
      }
      assertThat(topic.awaitReady().topicId()).isNotEqualTo(id);
    }
  }

  private static void lifecycle(
      String name, String address, Map<String, String> secret, Admin admin) throws Exception {
    KafkaTools tools = new KafkaTools(admin);
    try (TopicRig rig = connect(address, secret)) {
      TopicResource topic =
          rig.topic(name)
              .apply(
                  "partitions: 1, replicationFactor: 1, config: {retention.ms: 7d, segment.ms: 1h}");
      String id = topic.awaitReady().topicId();
      tools.set(name, "max.message.bytes", "4096");
      tools.set(name, "retention.ms", "1000000");
      topic.awaitEvent("DriftCorrected");

      // With no markers, the status alone must carry the owner and its keys across a restart.
      rig.stop();
      TopicResource rival = rig.topic("a-rival").apply("topicName: " + name);
      topic.apply("partitions: 2, replicationFactor: 2, config: {retention.ms: 7d}");
      rig.start();

      assertThat(topic.awaitReady().topicId()).isEqualTo(id);
      tools.awaitOverrides(name, Map.of("retention.ms", "604800000", "max.message.bytes", "4096"));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(tools.replicas(name))
                      .hasSize(2)
                      .allSatisfy(replicas -> assertThat(replicas).hasSize(2)));
      rival.awaitReason("NameConflict");
      rival.delete().awaitGone();

      tools.delete(name);
      topic.awaitReason("TopicLost");
      assertThat(topic.annotate(Annotations.ACKNOWLEDGE_LOSS, id).awaitReady().topicId())
          .isNotEqualTo(id);

      topic.delete().awaitGone();
      tools.awaitAbsent(name);
    }
  }

  private static TopicRig connect(String address, Map<String, String> secret) {
    TopicRig rig = new TopicRig(null);
    putSecret(rig, secret);
    rig.cluster(
        "kafka",
        "main",
        "external: {bootstrapServers: \"%s\"%s}"
            .formatted(address, secret.isEmpty() ? "" : ", clientSecret: admin"));
    return rig;
  }

  private static void putSecret(TopicRig rig, Map<String, String> keys) {
    SecretBuilder secret =
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace("kafka")
            .withName("admin")
            .endMetadata();
    keys.forEach(
        (key, value) ->
            secret.addToData(
                key, Base64.getEncoder().encodeToString(value.getBytes(StandardCharsets.UTF_8))));
    rig.api.client().resource(secret.build()).createOr(existing -> existing.update());
  }

  private static Map<String, String> login(String password) {
    return trusting(
        Map.of("sasl.mechanism", "PLAIN", "username", ZooKeeperKafka.USER, "password", password));
  }

  private static Map<String, String> trusting(Map<String, String> keys) {
    Map<String, String> all = new HashMap<>(keys);
    all.putAll(old.trust());
    return all;
  }
}
