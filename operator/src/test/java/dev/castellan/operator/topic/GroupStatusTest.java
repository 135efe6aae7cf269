package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.TopicReport;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.topic.KafkaTopicStatus.ConsumerGroup;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What status, the metrics and the plugin's describe say of a topic's groups. */
class GroupStatusTest {
  private static EmbeddedKafka kafka;
  private static DirectConnections connections;
  private static TopicRig rig;
  private static TestOperator queries;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.start();
    connections = new DirectConnections(kafka);
    rig = new TopicRig(kafka);
    rig.cluster("kafka", "main");
    queries =
        new TestOperator(
            rig.api, (sdk, kube) -> TestWiring.registerQueries(sdk, kube, connections, null));
  }

  @AfterAll
  static void stop() throws Exception {
    queries.close();
    rig.close();
    connections.close();
    kafka.close();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aShareGroupShowsWithItsLagRunningOrStoppedAndItsOffsetsGoWithTheTopic() throws Exception {
    TopicResource topic = rig.topic("jobs").apply("");
    topic.awaitReady();
    Clients clients = Clients.of(kafka);
    clients.write("jobs", "a", "b");
    var earliest =
        new AlterConfigOp(
            new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
    kafka
        .admin()
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.GROUP, "workers"), List.of(earliest)))
        .all()
        .get();
    try (var worker =
        new KafkaShareConsumer<>(
            clients.with("group.id", "workers").settings(),
            new StringDeserializer(),
            new StringDeserializer())) {
      worker.subscribe(List.of("jobs"));
      eventually().until(() -> !worker.poll(Duration.ofMillis(200)).isEmpty());
      worker.commitSync();
      awaitMetric("group=\"workers\",namespace=\"kafka\",topic=\"jobs\"} 0.0");
      assertThat(describe("jobs", "running"))
          .containsExactly(new TopicReport.Group("workers", "Stable", 1, 0L));
    }
    clients.write("jobs", "c", "d", "e");

    topic.awaitStatus(
        status ->
            assertThat(status.consumerGroups())
                .containsExactly(new ConsumerGroup("workers", "Empty", 0)));
    awaitMetric("group=\"workers\",namespace=\"kafka\",topic=\"jobs\"} 3.0");
    assertThat(describe("jobs", "stopped"))
        .containsExactly(new TopicReport.Group("workers", "Empty", 0, 3L));

    topic.annotate(Annotations.FORCE_DELETE, "true").delete().awaitGone();
    topic.apply("").awaitReady();
    assertThat(GroupReader.read(kafka.admin()).of("jobs")).isEmpty();
    eventually()
        .untilAsserted(
            () ->
                assertThat(rig.api.events("kafka", "main"))
                    .anyMatch(
                        event -> event.contains("The offsets of group \"workers\" went with it"))
                    .noneMatch(event -> event.contains("outlived")));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void oddNamesAreEscapedAndStayApart() throws Exception {
    TopicResource topic = rig.topic("odd").apply("");
    topic.awaitReady();
    Clients.of(kafka).write("odd", "one");
    for (String group : List.of("bad" + (char) 0x7f, "bad\\u007f", "größe")) {
      Clients.of(kafka).with("group.id", group).named("reader").read("odd", 1);
    }

    String[] shown = {"bad\\u007f", "bad\\u005cu007f", "größe"};
    topic.awaitStatus(
        status ->
            assertThat(status.consumerGroups())
                .extracting(ConsumerGroup::name)
                .containsExactlyInAnyOrder(shown));
    for (String name : shown) {
      awaitMetric("group=\"" + name.replace("\\", "\\\\") + "\"");
    }
    assertThat(describe("odd", "odd"))
        .extracting(TopicReport.Group::name)
        .containsExactlyInAnyOrder(shown);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void theMetricsWarnOfRetentionOnAnUnmanagedTopic() throws Exception {
    var topic = new NewTopic("by-hand", 1, (short) 1).configs(Map.of("retention.ms", "36000000"));
    kafka.admin().createTopics(List.of(topic)).all().get();
    try (var producer = Clients.of(kafka).producer()) {
      for (int hours : List.of(9, 9, 9, 1)) {
        long time = System.currentTimeMillis() - Duration.ofHours(hours).toMillis();
        producer.send(new ProducerRecord<>("by-hand", 0, time, null, "value")).get();
      }
    }
    var partition = new TopicPartition("by-hand", 0);
    kafka.admin().deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2))).all().get();
    kafka
        .admin()
        .alterConsumerGroupOffsets("late", Map.of(partition, new OffsetAndMetadata(0)))
        .all()
        .get();

    String labels = "{cluster=\"main\",group=\"late\",namespace=\"kafka\",topic=\"by-hand\"}";
    eventually()
        .untilAsserted(
            () ->
                assertThat(rig.kube().meters().scrape())
                    .contains(
                        "castellan_group_expiring_records" + labels + " 1.0",
                        "castellan_group_lost_records" + labels + " 2.0",
                        "castellan_group_unchecked_partitions{cluster=\"main\",namespace=\"kafka\"} 0.0")
                    .doesNotContain("castellan_group_lag" + labels));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aTransactionMarkerIsNoLagInTheMetrics() throws Exception {
    rig.topic("paid").apply("").awaitReady();
    try (var producer = Clients.of(kafka).with("transactional.id", "pay").producer()) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("paid", 0, null, "one"));
      producer.commitTransaction();
    }
    var partition = new TopicPartition("paid", 0);
    eventually()
        .until(
            () ->
                kafka
                        .admin()
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition)
                        .get()
                        .offset()
                    == 2);
    kafka
        .admin()
        .alterConsumerGroupOffsets("once", Map.of(partition, new OffsetAndMetadata(1)))
        .all()
        .get();

    awaitMetric("group=\"once\",namespace=\"kafka\",topic=\"paid\"} 0.0");
  }

  private static void awaitMetric(String part) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        rig.kube()
                            .meters()
                            .scrape()
                            .lines()
                            .filter(line -> line.startsWith("castellan_group_lag")))
                    .anyMatch(line -> line.contains(part)));
  }

  private static List<TopicReport.Group> describe(String topic, String queryName) {
    KafkaQuery query =
        rig.api.apply(
            KafkaQuery.class,
            "metadata: {name: %s, namespace: kafka}\nspec: {question: describe, topic: %s}"
                .formatted(queryName, topic));
    var status =
        eventually()
            .until(() -> rig.api.client().resource(query).get().status(), one -> one.answered());
    return CompressedJson.unpack(
            Objects.requireNonNull(status.answer(), status.error()), TopicReport.class)
        .groups();
  }
}
