package dev.castellan.e2e.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * docs/migration.md to its end, from a Kafka under traffic to what the import makes of its setup.
 */
@Order(6)
class MigrationTest {
  private static final String INVOICES = "Billing_Invoices";

  /** Has no KafkaTopic on either side. */
  private static final String CLICKS = "clicks";

  private static final String STRIMZI_CRDS = "e2e/src/test/resources/connect/strimzi-crds.yaml";
  private static final TestCluster NEW = new TestCluster("new", "my-cluster");

  @Test
  void losesNoRecordAndTheGroupsResume(@TempDir Path directory) throws IOException {
    try (NEW;
        TestCluster old =
            TestCluster.start(
                "old", TestCluster.nodes(1) + "config: {group.initial.rebalance.delay.ms: 0}")) {
      createTopics(old);
      createStrimzisResources();
      MigrationGuide guide = new MigrationGuide(directory, old.bootstrap());
      List<String> billed = new ArrayList<>();
      List<String> audited;
      try (Traffic traffic = new Traffic(old, INVOICES)) {
        Wait.until("the first records").until(() -> old.read(INVOICES).size() >= 20);
        billed.addAll(consume(old, Map.of(), "billing"));
        // This group stays behind, at a place that the mirror passes long after it stopped.
        audited = consume(old, Map.of(), "audit");
        guide.run("1.");
        guide.run("2.");
        assertThat(NEW.resource().spec().listeners()).allMatch(one -> one.nodePort() == null);
        guide.run("3.");
        int before = old.read(INVOICES).size();
        Wait.until("the mirror to copy records that were written after it started")
            .until(() -> NEW.read(INVOICES, login()).size() > before);
        traffic.assertNothingLost();
      }
      billed.addAll(consume(old, Map.of(), "billing"));
      List<String> written = old.read(INVOICES);
      assertThat(billed).containsExactlyInAnyOrderElementsOf(written);

      Map<TopicPartition, Long> ends = offsets(old, Map.of(), "billing");
      Wait.until("the groups' offsets to arrive")
          .until(
              () ->
                  offsets(NEW, login(), "billing").equals(ends)
                      && offsets(NEW, login(), "audit").keySet().equals(ends.keySet()));
      Wait.until("step 4 to show that the mirror has caught up")
          .untilAsserted(
              () -> {
                String shown = guide.run("4.");
                assertThat(shown).containsPattern("billing +\\w+ +0 +0\\b").contains("audit");
                ends.values()
                    .forEach(
                        end -> assertThat(shown).containsPattern("offset\\W+" + (end - 1) + "\\b"));
              });

      try (var producer = NEW.producer(login())) {
        Wait.result(producer.send(new ProducerRecord<>(INVOICES, "moved", "moved")));
      }
      assertThat(consume(NEW, login(), "billing")).containsExactly("moved");
      assertLaggingGroupResumes(old, audited);
      assertThat(describe(NEW, login(), CLICKS))
          .hasSize(1)
          .isEqualTo(describe(old, Map.of("isolation.level", "read_committed"), CLICKS));
      assertThat(old.topicNames()).noneMatch(name -> name.endsWith(".internal"));

      guide.run("5.");
      Kubernetes.awaitGone(KafkaConnect.class, NEW.namespace(), "mirror");
      Kubernetes.awaitGone(KafkaCluster.class, "kafka", "my-cluster");
      guide.run("Adopt them");
      guide.run("Remove Strimzi's KafkaTopics");
      assertThat(Kubernetes.kubectl("get", "kafkatopics.kafka.strimzi.io", "-A", "-o", "name"))
          .isBlank();
      Kubernetes.kubectl("-n", "kafka", "delete", "ckt", "--all");
      Kubernetes.kubectl("-n", "kafka", "delete", "-f", "manifests/migration/cluster.yaml");
      NEW.awaitReady();
      assertThat(Kubernetes.kubectl("-n", NEW.namespace(), "get", "services")).contains(":31590/");
      assertThat(old.read(INVOICES)).containsExactlyInAnyOrderElementsOf(written);
      assertThat(describe(NEW, login(), INVOICES))
          .containsAll(describe(old, Map.of(), INVOICES))
          .hasSize(written.size() + 1);
    } finally {
      Kubernetes.kubectl("delete", "--ignore-not-found", "--wait=false", "-f", STRIMZI_CRDS);
    }
  }

  /** The mirror never places it too late, and the guide's reset leaves next to no repeats. */
  private static void assertLaggingGroupResumes(TestCluster old, List<String> audited) {
    Map<TopicPartition, Long> stopped = offsets(old, Map.of(), "audit");
    offsets(NEW, login(), "audit")
        .forEach(
            (partition, offset) -> assertThat(offset).isLessThanOrEqualTo(stopped.get(partition)));
    List<ConsumerRecord<String, String>> all =
        read(old, Map.of("auto.offset.reset", "earliest"), INVOICES);
    List<ConsumerRecord<String, String>> unread =
        all.stream().filter(one -> !audited.contains(one.value())).toList();
    long oldest = unread.stream().mapToLong(ConsumerRecord::timestamp).min().orElseThrow();
    String time =
        DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSX")
            .format(Instant.ofEpochMilli(oldest).atOffset(ZoneOffset.UTC));
    NEW.exec(
            "my-cluster-nodes-0",
            "",
            "kafka-consumer-groups.sh",
            "--group",
            "audit",
            "--topic",
            INVOICES,
            "--reset-offsets",
            "--to-datetime",
            time,
            "--execute")
        .require();

    assertThat(consume(NEW, login(), "audit"))
        .containsAll(unread.stream().map(ConsumerRecord::value).toList())
        .doesNotContainAnyElementsOf(
            all.stream()
                .filter(one -> one.timestamp() < oldest)
                .map(ConsumerRecord::value)
                .toList());
  }

  private static void createTopics(TestCluster old) {
    NewTopic invoices =
        new NewTopic(INVOICES, 2, (short) 1)
            .configs(Map.of("retention.ms", "2592000000", "cleanup.policy", "compact,delete"));
    Wait.result(
        old.admin().createTopics(List.of(invoices, new NewTopic(CLICKS, 3, (short) 1))).all());
    try (var producer = old.producer(Map.of("transactional.id", "clicks"))) {
      producer.initTransactions();
      producer.beginTransaction();
      Wait.result(producer.send(new ProducerRecord<>(CLICKS, 2, "key", "aborted")));
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(
          new ProducerRecord<>(
              CLICKS,
              2,
              "key",
              "committed",
              List.of(new RecordHeader("trace", "é1".getBytes(UTF_8)))));
      producer.commitTransaction();
    }
  }

  private static void createStrimzisResources() throws IOException {
    Kubernetes.namespace("kafka", Map.of());
    Kubernetes.kubectl("apply", "-f", STRIMZI_CRDS);
    Kubernetes.kubectl("wait", "--for=condition=Established", "-f", STRIMZI_CRDS);
    String topics = Files.readString(Path.of("manifests/migration/strimzi-topics.yaml"));
    String setup = Files.readString(Path.of("e2e/src/test/resources/connect/strimzi-setup.yaml"));
    Wait.until("the API server to serve Strimzi's types")
        .untilAsserted(() -> Kubernetes.tryApply("kafka", topics + "---\n" + setup).require());
  }

  /** Reads from the group's offsets to the present end, as an application does, and commits. */
  private static List<String> consume(TestCluster cluster, Map<String, ?> login, String group) {
    Map<String, Object> settings = new HashMap<>(login);
    settings.put("group.id", group);
    // On the new cluster, a group without offsets must fail.
    settings.put("auto.offset.reset", cluster == NEW ? "none" : "earliest");
    List<String> values = new ArrayList<>();
    read(cluster, settings, INVOICES).forEach(record -> values.add(record.value()));
    return values;
  }

  /** All of each record but its offset. */
  private static List<String> describe(TestCluster cluster, Map<String, ?> login, String topic) {
    Map<String, Object> settings = new HashMap<>(login);
    settings.put("auto.offset.reset", "earliest");
    return read(cluster, settings, topic).stream()
        .map(
            one ->
                List.of(
                        one.partition(),
                        one.timestamp(),
                        one.key(),
                        one.value(),
                        List.of(one.headers().toArray()))
                    .toString())
        .toList();
  }

  private static List<ConsumerRecord<String, String>> read(
      TestCluster cluster, Map<String, Object> settings, String topic) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (var consumer = cluster.consumer(settings)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      boolean inGroup = settings.containsKey("group.id");
      if (inGroup) {
        consumer.subscribe(Set.of(topic));
      } else {
        consumer.assign(partitions);
      }
      Wait.until("the end of " + topic)
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(records::add);
                return !consumer.assignment().isEmpty()
                    && partitions.stream().allMatch(one -> consumer.position(one) >= ends.get(one));
              });
      if (inGroup) {
        consumer.commitSync();
      }
    }
    return records;
  }

  /** The converted user's settings, which have the password that it had under Strimzi. */
  private static Map<String, String> login() {
    Kubernetes.awaitReady(KafkaUser.class, NEW.namespace(), "billing");
    Map<String, String> login =
        PropertiesText.read(
            ConnectFixture.secretText(NEW.namespace(), "billing", "client.properties"));
    assertThat(login.get("sasl.jaas.config")).contains("from-strimzi");
    return login;
  }

  private static Map<TopicPartition, Long> offsets(
      TestCluster cluster, Map<String, ?> login, String group) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    try (Admin admin = Admin.create(cluster.settings(login))) {
      Wait.result(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
          .forEach((partition, offset) -> offsets.put(partition, offset.offset()));
    }
    return offsets;
  }
}
