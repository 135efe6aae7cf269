package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.RestoreTargets.Preparation;
import dev.castellan.operator.kafka.RestoreTargets.Prepared;
import dev.castellan.operator.kafka.RestoreTargets.Refused;
import dev.castellan.operator.kafka.RestoreTargets.RestoreId;
import dev.castellan.operator.kafka.RestoreTargets.Target;
import dev.castellan.operator.kafka.RestoreTargets.Waiting;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.topic.TopicResource;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What waits for a backup, and the topics that a restore writes to. */
@Execution(ExecutionMode.CONCURRENT)
class WithBackupTest {
  private static final String BACKUP = "backup: {destination: 's3://bucket', exclude: [scratch*]}";
  private static final String WAITING = "WaitingForBackup";

  private static final Set<String> WRITTEN_LATE = ConcurrentHashMap.newKeySet();

  private static EmbeddedKafka kafka;
  private static DeletionTestCluster scene;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.start();
    scene =
        new DeletionTestCluster(
            kafka,
            BACKUP,
            "tenants: [{namespaceSelector: {}, maxPartitions: 3}]",
            "topics: {inUseWindow: 0s, gracePeriod: 1h, massDeletion: {limit: 1000}}");
    KafkaClusterStatus identified =
        scene
            .rig
            .api
            .client()
            .getKubernetesSerialization()
            .convertValue(Map.of("clusterId", kafka.clusterId()), KafkaClusterStatus.class);
    scene
        .rig
        .kube()
        .status()
        .update(scene.cluster().get(), WritePriority.URGENT, identified, identified::withTopicsOf);
    eventually().until(() -> scene.status().clusterId() != null);
  }

  @AfterAll
  static void stop() throws Exception {
    scene.close();
    kafka.close();
  }

  @Test
  void aRecordThatArrivesAfterTheFirstCheckIsWaitedForToo() throws Exception {
    List<TopicResource> topics = scene.filled("orders", "called-off", "scratch");
    topics.forEach(topic -> topic.annotate(Annotations.PURGE, "true").delete());
    TopicResource orders = topics.get(0);
    topics.get(2).awaitGone();
    orders.awaitReason(WAITING, "It lacks offset 0.");
    topics.get(1).awaitReason(WAITING, "It lacks offset 0.");

    for (String topic : List.of("orders", "called-off")) {
      scene.clients.write(topic, "late");
      scene.rig.backups.held.put(topic, 1L);
    }
    orders.awaitReason(WAITING, "closed to clients", "It lacks offset 1.");
    assertRefusesClients("orders");

    topics.get(1).awaitReason(WAITING, "closed to clients");
    topics.get(1).apply("deletionPolicy: Retain").awaitGone();
    eventually().until(() -> isListed("called-off"));
    assertThat(scene.clients.read("called-off", 2)).containsExactly("one", "late");

    scene.rig.backups.held.put("orders", 2L);
    orders.awaitGone();
    scene.awaitDeleted("orders", "scratch");
    scene.awaitEvent("Deleted topic orders", "KafkaTopic kafka/orders");
  }

  @Test
  void aPurgeWaitsUnlessItsBackupIsErasedToo() throws Exception {
    TopicResource topic = scene.filled("private").get(0);
    String id = topic.status().topicId();
    Archive own = archive("private", id);
    Archive other = archive("another", "another-id");
    scene.rig.backups.archives.addAll(List.of(own, other));
    topic.delete().awaitGone();

    request("purge", Map.of(Annotations.PURGE_CLOSED, id));
    eventually()
        .until(
            () ->
                scene
                    .tombstone("private")
                    .filter(one -> WAITING.equals(one.reason()))
                    .filter(one -> one.message().equals("It lacks offset 0."))
                    .isPresent());
    assertThat(scene.topicsInKafka()).contains("private");

    request("erase", Map.of(Annotations.ERASE_BACKUP, id + ",another-id"));
    scene.awaitDeleted("private");
    assertThat(scene.rig.backups.archives).containsExactly(other);
  }

  @Test
  void anApprovedChangeWaitsUntilTheBackupHoldsWhatItDiscards() throws Exception {
    TopicResource topic = scene.filled("shortened").get(0);
    topic.apply("config: {retention.ms: 1h}").awaitReason("ChangeNeedsApproval");
    topic.annotate(Annotations.APPROVE_CHANGE, topic.status().pendingChange().id());
    topic.awaitReason(WAITING, "It lacks offset 0.");
    assertThat(overrides("shortened")).isEmpty();

    scene.rig.backups.held.put("shortened", 1L);
    topic.awaitReady();
    assertThat(overrides("shortened")).containsEntry("retention.ms", "3600000");
  }

  @Test
  void noClientCanMoveTheWorkersGroup() throws Exception {
    scene.filled("skipped");
    var offsets = Map.of(new TopicPartition("skipped", 0), new OffsetAndMetadata(1));
    String group = BackupClients.group("kafka", "main");

    assertThatThrownBy(
            () -> kafka.clientAdmin().alterConsumerGroupOffsets(group, offsets).all().get())
        .hasCauseInstanceOf(GroupAuthorizationException.class);
  }

  @Test
  void aTargetIsKeptFromClientsAndItsResourceUntilItIsReleased() throws Exception {
    TopicResource topic =
        scene.rig.topic("target").apply("config: {cleanup.policy: compact, retention.ms: 1h}");
    topic.awaitReady();
    RestoreId restore = restore(scene, "kafka", "targets");
    Target created =
        new Target("target-new", 2, 3, Map.of("min.insync.replicas", "2"), /* named= */ false);
    assertThat(prepare(scene, restore, target("target", 1), created)).isEqualTo(new Prepared());

    topic.awaitReason("Restoring", "KafkaRestore kafka/targets");
    assertRefusesClients("target");
    assertThat(overrides("target")).isEqualTo(RestoreTopicSettings.DURING);
    assertThat(refusal(restore(scene, "kafka", "second"), target("target", 1)))
        .contains("is being restored by KafkaRestore kafka/targets");

    scene.rig.restoreTargets().release(scene.cluster().get(), restore).get();
    topic.awaitReason("InSync", "Retention and compaction are suspended until");
    eventually()
        .untilAsserted(
            () -> {
              assertThat(overrides("target"))
                  .containsAllEntriesOf(TemporarySettings.KEEP_EVERYTHING)
                  .containsEntry("cleanup.policy", "compact")
                  .doesNotContainKey("max.message.bytes");
              assertThat(overrides("target-new")).containsEntry("min.insync.replicas", "1");
              assertThat(isListed("target")).isTrue();
            });
    scene.clients.write("target-new", "open");
  }

  @Test
  void aRestoreGetsNoTopicThatHoldsRecordsOrIsNotItsOwn() throws Exception {
    scene.filled("written");
    scene.rig.topic("shop.audit").apply("").awaitReady();
    scene.rig.api.createNamespace("shop", Map.of());
    RestoreId home = restore(scene, "kafka", "refused");
    RestoreId tenant = restore(scene, "shop", "refused");

    assertThat(refusal(home, target("written", 1))).contains("has been written to");
    assertThat(refusal(tenant, target("elsewhere", 1))).contains("does not start with shop.");
    assertThat(refusal(tenant, target("shop.audit", 1))).contains("another namespace");
    assertThat(refusal(tenant, target("shop.wide", 4))).contains("maxPartitions");
    kafka.awaitMetadata();
    assertThat(MarkerCache.read(kafka.admin()).restoring("written")).isNull();
    assertThat(scene.topicsInKafka()).doesNotContain("elsewhere", "shop.wide");
  }

  @Test
  void anExternalClusterWaitsTooAndRemembersItsTargetsOverARestart() throws Exception {
    try (DeletionTestCluster outside = external(admin -> admin);
        Consumer<String, String> worker =
            Clients.of(kafka)
                .with("group.id", BackupClients.externalGroup("kafka", "main"))
                .consumer()) {
      TopicResource kept = outside.rig.topic("outside-target").apply("config: {retention.ms: 1h}");
      kept.awaitReady();
      RestoreId restore = restore(outside, "kafka", "outside");
      assertThat(prepare(outside, restore, target("outside-target", 1))).isEqualTo(new Prepared());
      outside.restart();

      TopicResource topic = outside.filled("outside").get(0);
      worker.subscribe(List.of("outside"));
      eventually().until(() -> !worker.poll(Duration.ofMillis(100)).isEmpty());
      topic.delete().awaitReason(WAITING, "It lacks offset 0.");
      outside.rig.backups.held.put("outside", 1L);
      topic.awaitGone();
      outside.awaitDeleted("outside");

      kept.awaitReason("Restoring");
      assertThat(overrides("outside-target")).isEqualTo(RestoreTopicSettings.DURING);
    }
  }

  @Test
  void anExternalTopicTakesNoRecordBetweenTheLastCheckAndItsDeletion() throws Exception {
    Set<Uuid> watched = ConcurrentHashMap.newKeySet();
    var lastWrite = new CompletableFuture<Throwable>();
    UnaryOperator<Admin> writingAtDeletion =
        before(
            "deleteTopics",
            call -> {
              if (watched.containsAll(((TopicCollection.TopicIdCollection) call[0]).topicIds())) {
                lastWrite.complete(catchThrowable(() -> scene.clients.write("racing", "last")));
              }
            });
    try (DeletionTestCluster outside =
        external(admin -> writingAtDeletion.apply(writingLate(admin)))) {
      TopicResource topic = deleteUntilReadOnly(outside, "", "racing").get(0);
      watched.add(Uuid.fromString(topic.status().topicId()));
      outside.rig.backups.held.put("racing", 2L);

      topic.awaitGone();
      outside.awaitDeleted("racing");
      assertThat(lastWrite.getNow(null)).hasCauseInstanceOf(RecordTooLargeException.class);
      eventually().until(() -> outside.cluster().get().getFinalizers().isEmpty());
    }
  }

  @Test
  void aReadOnlyTopicGetsItsSettingsBackHoweverItsDeletionEnds() throws Exception {
    Map<String, String> own = Map.of("max.message.bytes", "4096");
    String spec = "config: {max.message.bytes: 4096}";
    try (DeletionTestCluster outside = external(WithBackupTest::writingLate)) {
      List<TopicResource> topics =
          deleteUntilReadOnly(outside, spec, "retained", "protected", "vanished", "orphaned");
      topics.get(0).apply("deletionPolicy: Retain, " + spec).awaitGone();
      topics.get(1).apply("deletionPolicy: Protect, " + spec).awaitReason("Protected");
      for (String topic : List.of("retained", "protected")) {
        eventually().untilAsserted(() -> assertThat(overrides(topic)).isEqualTo(own));
      }

      outside.rig.stop();
      topics.get(2).handle().unlock().accept(live -> live.getMetadata().setFinalizers(List.of()));
      topics.get(2).awaitGone();
      topics.get(2).apply(spec);
      outside.cluster().delete();
      assertThat(overrides("orphaned")).isEqualTo(TemporarySettings.READ_ONLY);
      outside.rig.start();

      eventually().until(() -> outside.cluster().get() == null);
      for (String topic : List.of("vanished", "orphaned")) {
        eventually().untilAsserted(() -> assertThat(overrides(topic)).isEqualTo(own));
      }
      assertThat(topics.get(2).events()).noneMatch(event -> event.contains("max.message.bytes"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"refuses", "ignores"})
  void whereATopicCannotBeMadeReadOnlyItsDeletionWaitsForAPerson(String name) throws Exception {
    var invalid = Map.of(KafkaAdmin.topic(name), List.of(KafkaAdmin.change("unknown", "1")));
    UnaryOperator<Admin> between =
        before(
            "incrementalAlterConfigs",
            call -> {
              if (name.equals("refuses")) {
                call[0] = invalid;
              } else {
                call[1] = new AlterConfigsOptions().validateOnly(true);
              }
            });
    try (DeletionTestCluster outside = external(between)) {
      TopicResource topic = outside.rig.topic(name).apply("");
      topic.awaitReady();

      topic.delete().awaitReason("NotSupported", Annotations.PRODUCERS_STOPPED);
      eventually().until(() -> outside.cluster().get().getFinalizers().isEmpty());
      assertThat(outside.topicsInKafka()).contains(name);

      topic.annotate(Annotations.PRODUCERS_STOPPED, "true").awaitGone();
      outside.awaitDeleted(name);
    }
  }

  private static DeletionTestCluster external(UnaryOperator<Admin> between) {
    String external = "external: {bootstrapServers: '%s'}".formatted(kafka.bootstrapServers());
    return new DeletionTestCluster(kafka, between, external, BACKUP);
  }

  /** With {@link #writingLate}, each topic then waits for its second record to be backed up. */
  private static List<TopicResource> deleteUntilReadOnly(
      DeletionTestCluster on, String spec, String... names) throws Exception {
    List<TopicResource> topics =
        Stream.of(names).map(name -> on.rig.topic(name).apply(spec)).toList();
    for (TopicResource topic : topics) {
      topic.awaitReady();
      on.clients.write(topic.name(), "one");
      on.rig.backups.held.put(topic.name(), 1L);
    }
    topics.forEach(topic -> topic.annotate(Annotations.FORCE_DELETE, "true").delete());
    topics.forEach(topic -> topic.awaitReason(WAITING, "It is read-only. It lacks offset 1."));
    return topics;
  }

  /** Writes one record to each topic just before it is first made read-only. */
  private static Admin writingLate(Admin admin) {
    return before(
            "incrementalAlterConfigs",
            call -> {
              for (Object changed : ((Map<?, ?>) call[0]).keySet()) {
                String topic = ((ConfigResource) changed).name();
                if (WRITTEN_LATE.add(topic)) {
                  assertThatCode(() -> scene.clients.write(topic, "late"))
                      .doesNotThrowAnyException();
                }
              }
            })
        .apply(admin);
  }

  /** Passes the arguments of each call of this method to the step, which may replace them. */
  private static UnaryOperator<Admin> before(
      String name, java.util.function.Consumer<Object[]> step) {
    return admin ->
        (Admin)
            Proxy.newProxyInstance(
                Admin.class.getClassLoader(),
                new Class<?>[] {Admin.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals(name)) {
                    step.accept(arguments);
                  }
                  return method.invoke(admin, arguments);
                });
  }

  private static void request(String name, Map<String, String> annotations) {
    StringBuilder entries = new StringBuilder("%s: 'true'".formatted(Annotations.PAUSED));
    annotations.forEach((key, value) -> entries.append(", %s: '%s'".formatted(key, value)));
    scene.rig.api.apply(
        KafkaTopic.class,
        """
        apiVersion: castellan.dev/v1
        kind: KafkaTopic
        metadata: {namespace: kafka, name: %s, annotations: {%s}}
        spec: {topicName: private, deletionPolicy: Retain}
        """
            .formatted(name, entries));
    TopicResource resource = scene.rig.topic(name);
    eventually().until(() -> resource.ready().isPresent());
    resource.delete().awaitGone();
  }

  private static Archive archive(String topic, String id) {
    return new Archive(
        topic,
        id,
        kafka.clusterId(),
        "kafka/main",
        "kafka",
        "2030-01-01T00:00:00Z",
        "2030-01-02T00:00:00Z",
        false,
        1L,
        0);
  }

  private static RestoreId restore(DeletionTestCluster on, String namespace, String name) {
    KafkaRestore resource =
        on.rig.api.apply(
            KafkaRestore.class,
            """
            apiVersion: castellan.dev/v1
            kind: KafkaRestore
            metadata: {namespace: %s, name: %s}
            spec: {topics: [{name: any}]}
            """
                .formatted(namespace, name));
    return new RestoreId(namespace, name, resource.getMetadata().getUid());
  }

  private static Target target(String topic, int partitions) {
    return new Target(topic, partitions, 1, Map.of(), /* named= */ true);
  }

  private static Preparation prepare(DeletionTestCluster on, RestoreId restore, Target... targets) {
    return eventually()
        .ignoreExceptions()
        .until(
            () ->
                on.rig
                    .restoreTargets()
                    .prepare(on.cluster().get(), restore, List.of(targets))
                    .get(),
            answer -> !(answer instanceof Waiting));
  }

  private static String refusal(RestoreId restore, Target target) {
    return ((Refused) prepare(scene, restore, target)).message();
  }

  private static Map<String, String> overrides(String topic) {
    kafka.awaitMetadata();
    Set<String> names = Set.of(topic);
    return new TopicReader(kafka.admin()).read(names, names).configs().get(topic).overrides();
  }

  private static boolean isListed(String topic) throws Exception {
    return kafka.clientAdmin().listTopics().names().get().contains(topic);
  }

  private static void assertRefusesClients(String topic) {
    eventually().until(() -> !isListed(topic));
    assertThatThrownBy(() -> scene.clients.write(topic, "refused"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
  }
}
