package dev.castellan.cli;

import static dev.castellan.cli.Installation.manifest;
import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.testing.DirectConnections;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command groups. The namespace "outside" has the same Kafka as an external cluster. */
class GroupsCommandTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static Installation castellan;
  private static Laptop laptop;
  private static Admin admin;
  private static Clients clients;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    EmbeddedKafka kafka =
        EmbeddedKafka.builder()
            .setting("log.retention.check.interval.ms", "3600000")
            // A new member gets its partitions after a few heartbeats.
            .setting("group.consumer.min.heartbeat.interval.ms", "200")
            .setting("group.consumer.heartbeat.interval.ms", "200")
            .setting("group.share.min.heartbeat.interval.ms", "200")
            .setting("group.share.heartbeat.interval.ms", "200")
            .start();
    admin = kafka.admin();
    clients = Clients.of(kafka);
    castellan =
        new Installation(
            directory,
            kafka,
            kube ->
                new DirectConnections(kafka) {
                  @Override
                  public Admin admin(KafkaCluster cluster) {
                    return cluster.spec().external() == null ? admin : kafka.clientAdmin();
                  }
                });
    laptop = castellan.laptop;
    List.of("shop", "shop-eu", "outside")
        .forEach(namespace -> castellan.api.createNamespace(namespace, Map.of("kafka", "main")));
    castellan.api.apply(
        KafkaCluster.class,
        """
        metadata: {name: main, namespace: kafka}
        spec:
          pools: [{name: nodes, roles: [controller, broker], replicas: 1}]
          tenants: [{namespaceSelector: {matchLabels: {kafka: main}}, prefix: "{namespace}-"}]
        """);
    castellan.api.apply(
        KafkaCluster.class,
        "metadata: {name: old, namespace: outside}\nspec: {external: {bootstrapServers: '%s'}}"
            .formatted(kafka.bootstrapServers()));
  }

  @AfterAll
  static void stop() throws Exception {
    castellan.close();
  }

  @Test
  void listsTheFurthestBehindFirstInRecordsOrInTime() throws Exception {
    create("ledger", Map.of());
    create("clicks", Map.of());
    write("ledger", 5 * HOUR, 3 * HOUR, 2 * HOUR);
    write("clicks", MINUTE, MINUTE, MINUTE, MINUTE);
    commit("slow", "ledger", 1);
    commit("swamped", "clicks", 0);
    commit("done", "clicks", 4);

    assertThat(laptop.run("groups").out(0))
        .containsPattern("^GROUP +TYPE +STATE +MEMBERS +LAG +TIME BEHIND +RETENTION +TOPICS\n")
        .containsPattern("\nslow +classic +Empty +0 +2 +3h +- +ledger\n")
        .containsPattern("\ndone +classic +Empty +0 +0 +0s +- +clicks\n")
        .containsSubsequence("\nswamped ", "\nslow ", "\ndone ");
    assertThat(laptop.run("groups --sort-by time -o json").json(0).findValuesAsText("name"))
        .containsSubsequence("slow", "swamped", "done");
    assertThat(group("slow").get("lagSeconds").asLong()).isBetween(10_800L, 10_900L);
    assertThat(laptop.run("groups slo").error())
        .contains("kafka/main has no consumer, share or streams group \"slo\"");
  }

  @Test
  void showsTheMembersAndPartitionsOfClassicConsumerAndShareGroups() throws Exception {
    create("jobs", Map.of());
    write("jobs", HOUR, HOUR);
    alter(ConfigResource.Type.GROUP, "share-jobs", "share.auto.offset.reset", "earliest");
    Clients worker = clients.named("worker");
    var text = new StringDeserializer();
    try (var classic = worker.with("group.id", "classic-jobs").consumer();
        var consumer =
            worker.with("group.id", "consumer-jobs").with("group.protocol", "consumer").consumer();
        var share =
            new KafkaShareConsumer<>(
                worker.with("group.id", "share-jobs").settings(), text, text)) {
      share.subscribe(List.of("jobs"));
      share.poll(Duration.ofMillis(200));
      for (var one : List.of(classic, consumer)) {
        one.subscribe(List.of("jobs"));
        patiently().until(() -> !one.poll(Duration.ofMillis(200)).isEmpty());
        one.commitSync(Map.of(new TopicPartition("jobs", 0), new OffsetAndMetadata(1)));
      }
      for (String type : List.of("classic", "consumer", "share")) {
        String lag = type.startsWith("c") ? "1 +2 +1 +1h" : "\\d +2 +0 +0s";
        patiently()
            .untilAsserted(
                () -> {
                  share.poll(Duration.ofMillis(100));
                  assertThat(laptop.run("groups " + type + "-jobs").out())
                      .contains("Group %1$s-jobs on kafka/main (%1$s): Stable".formatted(type))
                      .containsPattern("\njobs +0 +" + lag + " +- +\\S{20,}\n")
                      .containsPattern("\n\\S{20,} +worker\\S* +127.0.0.1 +- +1 +[01]\n");
                });
      }
    }
    write("jobs", 20 * MINUTE);
    assertThat(laptop.run("groups").out(0))
        .containsPattern("\nshare-jobs +share +\\w+ +\\d +1 +20m\\w* +- +jobs\n");
  }

  @Test
  void markersAndAbortedRecordsAreNeitherLagNorLoss() throws Exception {
    TopicPartition payments = create("payments", Map.of("retention.ms", "3600000"));
    try (var producer = clients.with("transactional.id", "pay").producer()) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("payments", "paid"));
      producer.commitTransaction();
      producer.beginTransaction();
      for (int i = 0; i < 3; i++) {
        long old = System.currentTimeMillis() - HOUR;
        producer.send(new ProducerRecord<>("payments", 0, old, null, "x".repeat(2_000))).get();
      }
      producer.abortTransaction();
      awaitEnd(payments, 6);
      commit("exactly-once", "payments", 1);

      assertThat(laptop.run("groups exactly-once").out(0))
          .contains("It has caught up.")
          .containsPattern("\npayments +0 +1 +6 +0 +0s +- +-\n");
      assertThat(laptop.run("describe payments").out(0))
          .containsPattern("exactly-once +Empty +0 +0\n");

      producer.beginTransaction();
      producer.send(new ProducerRecord<>("payments", "paid too"));
      producer.commitTransaction();
      awaitEnd(payments, 8);
    }
    assertThat(group("exactly-once").get("lag").asLong()).isEqualTo(7);
    assertThat(group("exactly-once").get("lagSeconds").asLong()).isLessThan(600);

    commit("exactly-once", "payments", 7);
    admin.deleteRecords(Map.of(payments, RecordsToDelete.beforeOffset(8))).all().get();
    assertThat(laptop.run("groups exactly-once").out(0))
        .contains("It has caught up.")
        .contains(
            "Not known: whether a single unread offset that retention takes from exactly-once")
        .doesNotContain("lost");
  }

  @Test
  void datesLargeAndCompressedBatchesAndManyOffsetsOfOnePartition() throws Exception {
    byte[] noise = new byte[100_000];
    new Random(1).nextBytes(noise);
    for (String codec : List.of("none", "gzip")) {
      String topic = "large-" + codec;
      admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1))).all().get();
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      try (var producer = clients.with("compression.type", codec).producer()) {
        for (int id = 0; id < 3; id++) {
          long time = System.currentTimeMillis() - (id + 1) * HOUR;
          String value = HexFormat.of().formatHex(noise);
          producer.send(new ProducerRecord<>(topic, id, time, null, value)).get();
          offsets.put(new TopicPartition(topic, id), new OffsetAndMetadata(0));
        }
      }
      admin.alterConsumerGroupOffsets(topic, offsets).all().get();

      assertThat(group(topic).get("partitions").findValues("lagSeconds"))
          .extracting(seconds -> seconds.asLong() / 3_600)
          .containsExactly(1L, 2L, 3L);
    }
    create("steps", Map.of());
    write("steps", 3 * HOUR, 2 * HOUR, HOUR);
    for (int offset = 0; offset < 3; offset++) {
      commit("step-" + offset, "steps", offset);
    }
    assertThat(laptop.run("groups").out(0))
        .containsPattern("step-0 .* 3h ")
        .containsPattern("step-1 .* 2h ")
        .containsPattern("step-2 .* 1h ");
  }

  @Test
  void aBatchTooLargeToFetchHidesNoOtherPartitionsTime() throws Exception {
    create("huge", Map.of("max.message.bytes", "20000000"));
    create("modest", Map.of());
    clients.with("max.request.size", 20_000_000).write("huge", "x".repeat(13 << 20), "small");
    write("modest", 2 * HOUR);
    commit("stuck", "huge", 0);
    commit("stuck", "modest", 0);

    assertThat(laptop.run("groups stuck").out(0))
        .containsPattern("\nhuge +0 +0 +2 +2 +- ")
        .containsPattern("\nmodest +0 +0 +1 +1 +2h ")
        .contains("Not known: the age of the oldest unread record in 1 partition");
    admin.deleteConsumerGroups(List.of("stuck")).all().get();
  }

  @Test
  void warnsOfWhatRetentionIsAboutToRemoveOrHasRemoved() throws Exception {
    TopicPartition brief = create("brief", Map.of("retention.ms", "36000000"));
    create("table", Map.of("retention.ms", "36000000", "cleanup.policy", "compact"));
    create("small", Map.of("retention.bytes", "10000"));
    for (String topic : List.of("brief", "table")) {
      write(topic, 9 * HOUR + 30 * MINUTE, 9 * HOUR + 30 * MINUTE, 9 * HOUR, 7 * HOUR, HOUR);
      commit("reads-" + topic, topic, 0);
    }
    commit("in-time", "brief", 3);
    clients.write(
        "small", IntStream.range(0, 10).mapToObj(i -> "x".repeat(930)).toArray(String[]::new));
    commit("reads-small", "small", 0);
    commit("within-size", "small", 5);

    assertThat(laptop.run("groups").out(0))
        .containsPattern("\nreads-brief .* 5 +9h30m +3 expiring +brief\n")
        .contains(
            "! reads-brief is about to lose 3 unread records of brief: retention.ms is 10h, so the first can go in 29m.",
            "! reads-small is about to lose 2 unread records of small: retention.bytes is 9.8KiB")
        .doesNotContain("! reads-table", "! in-time", "! within-size");

    admin.deleteRecords(Map.of(brief, RecordsToDelete.beforeOffset(2))).all().get();
    assertThat(laptop.run("groups reads-brief").out(0))
        .containsPattern("\nbrief +0 +0 +5 +5 +9h +2 lost, 1 expiring ")
        .contains("! reads-brief has lost 2 unread records of brief, which Kafka has removed.");

    alter(ConfigResource.Type.TOPIC, "brief", "retention.ms", "360000000");
    patiently().until(() -> group("reads-brief").get("expiringRecords").asLong() == 0);
  }

  @Test
  void withoutReadAnExternalClusterStillTellsTheTimeAndWarns() throws Exception {
    create("private", Map.of("retention.ms", "36000000"));
    write("private", 9 * HOUR + 30 * MINUTE, 9 * HOUR, 9 * HOUR, 2 * HOUR, HOUR);
    commit("auditor", "private", 2);
    var topic = new ResourcePattern(ResourceType.TOPIC, "private", PatternType.LITERAL);
    var noRead = new AccessControlEntry("User:*", "*", AclOperation.READ, AclPermissionType.DENY);
    admin.createAcls(List.of(new AclBinding(topic, noRead))).all().get();
    patiently()
        .until(
            () ->
                !admin
                    .describeAcls(new AclBinding(topic, noRead).toFilter())
                    .values()
                    .get()
                    .isEmpty());

    assertThat(laptop.run("groups auditor -n outside").out(0))
        .contains("Group auditor on outside/old (classic): Empty", "the first can go in 59m")
        .containsPattern("\nprivate +0 +2 +5 +3 +9h +1 expiring ")
        .contains("Not known: whether the lag in 1 partition is only transaction markers");
    assertThat(laptop.run("groups -A").out(0))
        .containsPattern("\nkafka/main +auditor ")
        .containsPattern("\noutside/old +auditor ");
  }

  @Test
  void aTenantSeesOnlyItsOwnGroupsAndTopics() throws Exception {
    String cluster = "cluster: {name: main, namespace: kafka}";
    castellan.apply(
        manifest("shop", "shop-carts", cluster)
            + manifest("shop-eu", "shop-eu-carts", cluster)
            + manifest("kafka", "prices", "sharedWith: [{namespace: shop, allow: [read]}]"));
    create("secrets", Map.of());
    for (String topic : List.of("shop-carts", "prices", "secrets")) {
      write(topic, HOUR);
      commit("shop-app", topic, 0);
    }
    commit("shop-eu-app", "shop-eu-carts", 0);
    commit("analytics", "shop-carts", 0);

    assertThat(laptop.run("groups -n shop").out(0))
        .containsPattern("\nshop-app +classic +Empty +0 +2 +1h +- +prices,shop-carts\n")
        .contains("Not known: the lag in topics that the namespace shop may not see.")
        .doesNotContain("shop-eu", "analytics", "secrets");
    assertThat(laptop.run("groups shop-app -n shop -o json").out(0)).doesNotContain("secrets");
    assertThat(laptop.run("groups shop-eu-app -n shop").error().replace("shop-eu-app", "shop-no"))
        .isEqualTo(laptop.run("groups shop-no -n shop").error());
    assertThat(laptop.run("groups -n shop-eu -o json").json(0).findValuesAsText("name"))
        .containsExactly("main", "shop-eu-app");
  }

  private static JsonNode group(String name) {
    return laptop.run("groups " + name + " -o json").json(0);
  }

  private static TopicPartition create(String topic, Map<String, String> config) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(config))).all().get();
    return new TopicPartition(topic, 0);
  }

  /** Writes a record of each age, in one batch if it can. */
  private static void write(String topic, long... ages) {
    long now = System.currentTimeMillis();
    try (var producer = clients.with("linger.ms", 60_000).producer()) {
      for (long age : ages) {
        producer.send(new ProducerRecord<>(topic, 0, now - age, "key", "value"));
      }
    }
  }

  private static void commit(String group, String topic, long offset) throws Exception {
    var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset));
    admin.alterConsumerGroupOffsets(group, offsets).all().get();
  }

  private static void awaitEnd(TopicPartition partition, long end) {
    patiently()
        .until(
            () ->
                admin
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition)
                        .get()
                        .offset()
                    == end);
  }

  private static void alter(ConfigResource.Type type, String name, String key, String value)
      throws Exception {
    var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(Map.of(new ConfigResource(type, name), List.of(change)))
        .all()
        .get();
  }
}
