package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.testing.TestWiring;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/migration.md on a Kafka that Castellan does not run. */
class MigrationTest {
  private static final Path EXAMPLES = Path.of("../manifests/migration");
  private static final List<String> TOPICS =
      List.of("Billing_Invoices", "clicks", "app-store-changelog");

  @Test
  void takesOverAClustersTopicsWithNoRecordOrSettingChanged(@TempDir Path directory)
      throws Exception {
    EmbeddedKafka kafka = EmbeddedKafka.builder().withoutGuard().start();
    try (Installation castellan = new Installation(directory, kafka, TestWiring::connections)) {
      kafka
          .clientAdmin()
          .createTopics(
              List.of(
                  new NewTopic(TOPICS.get(0), 2, (short) 1)
                      .configs(
                          Map.of(
                              "retention.ms",
                              "2592000000",
                              "cleanup.policy",
                              "compact,delete",
                              "segment.ms",
                              "3600000")),
                  new NewTopic(TOPICS.get(1), 1, (short) 1)
                      .configs(
                          Map.of("min.insync.replicas", "2", "min.cleanable.dirty.ratio", "0.1")),
                  new NewTopic(TOPICS.get(2), 1, (short) 1)))
          .all()
          .get();
      for (String topic : TOPICS) {
        castellan.write("app", topic, 3);
      }
      List<Object> before = state(kafka.clientAdmin());
      Laptop laptop = castellan.laptop;

      castellan.api.apply(
          KafkaCluster.class,
          Files.readString(EXAMPLES.resolve("cluster.yaml"))
              .replace("metadata:", "metadata:\n  namespace: kafka")
              .replaceFirst("my-cluster-kafka-bootstrap\\S+", kafka.bootstrapServers()));
      String converted =
          laptop
              .run("import --from-strimzi -n kafka -f " + EXAMPLES.resolve("strimzi-topics.yaml"))
              .out(0);
      Installation.patiently()
          .untilAsserted(
              () ->
                  assertThat(laptop.run("plan -f -", converted).out(0))
                      .contains("1 to adopt unchanged"));
      List<KafkaTopic> resources = new ArrayList<>(castellan.apply(converted));
      Run rest = laptop.run("import");
      assertThat(rest.documents(0))
          .extracting(manifest -> manifest.at("/spec/topicName").asText())
          .containsExactly("clicks");
      assertThat(rest.err()).contains("spec.config.min.insync.replicas is not carried over");
      assertThat(laptop.run("plan -f -", rest.out()).out(0)).contains("1 to adopt unchanged");
      resources.addAll(castellan.apply(rest.out()));

      assertThat(laptop.run("plan -f -", converted + rest.out()).out(0)).contains("2 in sync");
      assertThat(laptop.run("import").out(0)).isEmpty();
      assertThat(state(kafka.clientAdmin())).isEqualTo(before);
      assertThat(laptop.run("describe invoices").out(0))
          .contains("no guard", "kafka/invoices")
          .containsPattern("segment.ms +3600000 \\(1h\\) +topic");
      assertThat(laptop.run("unused --for 1h -o json").json(0).path("topics")).isEmpty();
      assertThat(laptop.run("restart").error()).contains("external cluster");

      resources.forEach(resource -> castellan.api.client().resource(resource).delete());
      Installation.patiently()
          .until(
              () ->
                  resources.stream()
                      .allMatch(
                          resource -> castellan.api.client().resource(resource).get() == null));
      assertThat(state(kafka.clientAdmin())).isEqualTo(before);
    }
  }

  /** Each topic's id, replicas, settings and range of offsets. */
  private static List<Object> state(Admin admin) throws Exception {
    List<Object> state = new ArrayList<>();
    for (String name : TOPICS) {
      var topic = admin.describeTopics(List.of(name)).allTopicNames().get().get(name);
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
      state.add(topic.topicId());
      state.add(topic.partitions());
      state.add(
          Set.<ConfigEntry>copyOf(
              admin.describeConfigs(List.of(resource)).all().get().get(resource).entries()));
      TopicPartition written = new TopicPartition(name, 0);
      for (OffsetSpec end : List.of(OffsetSpec.earliest(), OffsetSpec.latest())) {
        state.add(admin.listOffsets(Map.of(written, end)).partitionResult(written).get().offset());
      }
    }
    return state;
  }
}
