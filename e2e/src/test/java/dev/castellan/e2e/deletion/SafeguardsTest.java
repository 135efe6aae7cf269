package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
import static dev.castellan.e2e.deletion.DeletionFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What other tools may and may not delete, and what becomes of offsets. */
@Order(2)
class SafeguardsTest {
  @BeforeAll
  static void start() {
    DeletionFixture.ensure();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aManagedTopicCannotBeDeletedByNameOrById() {
    Uuid id = Uuid.fromString(DeletionFixture.filled("managed", "one").status().topicId());

    assertThat(
            CLUSTER.tool("main-nodes-0", "kafka-topics.sh", "--delete", "--topic", "managed").all())
        .containsIgnoringCase("authorization failed");
    assertThatThrownBy(
            () ->
                Wait.result(
                    CLUSTER.admin().deleteTopics(TopicCollection.ofTopicIds(List.of(id))).all()))
        .isInstanceOf(TopicAuthorizationException.class);

    assertThat(CLUSTER.read("managed")).containsExactly("one");
    Wait.until("the reason in the log")
        .until(
            () ->
                DeletionFixture.brokerLog()
                    .anyMatch(line -> line.contains("kafka/managed manages it")));
  }

  @Test
  @Tag("slice")
  @Execution(ExecutionMode.CONCURRENT)
  void neitherAClientNorATypoEmptiesATopic() {
    DeletionFixture.filled("guarded", "one", "two");

    assertThat(
            CLUSTER
                .tool(
                    "main-nodes-0",
                    "kafka-configs.sh",
                    "--alter",
                    "--topic",
                    "guarded",
                    "--add-config",
                    "retention.ms=1")
                .all())
        .contains("retention.ms", "KafkaTopic");
    Kubernetes.awaitEvent(NAMESPACE, "main", "ChangeRefused", "guarded", "pod kafka/main-nodes-0");
    Kubernetes.patch(KafkaTopic.class, NAMESPACE, "guarded", "spec: {config: {retention.ms: 7}}");
    DeletionFixture.awaitReason("guarded", "ChangeNeedsApproval", "from 7d to 7ms", "2 records");
    assertThat(CLUSTER.read("guarded")).containsExactly("one", "two");

    String id =
        Kubernetes.get(KafkaTopic.class, NAMESPACE, "guarded").status().pendingChange().id();
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, "guarded", Annotations.APPROVE_CHANGE, id);
    Wait.until("the approved retention")
        .untilAsserted(
            () ->
                assertThat(CLUSTER.config(ConfigResource.Type.TOPIC, "guarded"))
                    .containsEntry("retention.ms", "7"));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void protectHoldsAgainstForceAndAgainstDeleteRecords() {
    CLUSTER.topic("ledger", "partitions: 1\ndeletionPolicy: Protect");
    CLUSTER.write("ledger", "one");

    DeletionFixture.annotate("ledger", Annotations.FORCE_DELETE);
    DeletionFixture.delete("ledger");
    DeletionFixture.awaitReason("ledger", "Protected");
    var all = Map.of(new TopicPartition("ledger", 0), RecordsToDelete.beforeOffset(1));
    assertThatThrownBy(() -> Wait.result(CLUSTER.admin().deleteRecords(all).all()))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThat(CLUSTER.read("ledger")).containsExactly("one");

    DeletionFixture.setPolicy("ledger", "Delete");
    DeletionFixture.awaitDeleted("ledger");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aGroupSkipsNothingOnATopicThatIsAppliedAgain() {
    DeletionFixture.filled("reborn", "1", "2", "3", "4", "5");
    assertThat(DeletionFixture.consume("reborn", "accounts")).hasSize(5);

    DeletionFixture.delete("reborn");
    DeletionFixture.awaitDeleted("reborn");
    Kubernetes.awaitEvent(NAMESPACE, "main", "Deleted", "reborn", "group \"accounts\"");
    DeletionFixture.filled("reborn", "a", "b", "c", "d", "e", "f", "g");

    assertThat(DeletionFixture.consume("reborn", "accounts"))
        .containsExactly("a", "b", "c", "d", "e", "f", "g");
    Wait.until("the tombstone to be lifted")
        .until(() -> DeletionFixture.tombstone("reborn").isEmpty());
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aStreamsApplicationStartsAgainAfterItsResetTool(@TempDir Path state) {
    String internal = "counter-by-word-repartition";
    DeletionFixture.filled("words", "one");
    CLUSTER.topic("words.out", "partitions: 1");
    runStreams(state, List.of("one"));

    CLUSTER
        .tool(
            "main-nodes-1",
            "kafka-streams-application-reset.sh",
            "--application-id",
            "counter",
            "--input-topics",
            "words",
            "--force")
        .require();
    Wait.until("a tombstone").until(() -> DeletionFixture.tombstone(internal).isPresent());

    runStreams(state, List.of("one", "one"));
    Wait.until("the tombstone to be lifted")
        .until(() -> DeletionFixture.tombstone(internal).isEmpty());
  }

  private static void runStreams(Path state, List<String> expected) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("words").repartition(Repartitioned.as("by-word")).to("words.out");
    var settings =
        CLUSTER.settings(
            Map.of(
                "application.id",
                "counter",
                "state.dir",
                state.toString(),
                "default.key.serde",
                Serdes.StringSerde.class,
                "default.value.serde",
                Serdes.StringSerde.class));
    try (KafkaStreams streams = new KafkaStreams(builder.build(), new StreamsConfig(settings))) {
      streams.start();
      Wait.until("the application's output")
          .until(() -> CLUSTER.read("words.out"), expected::equals);
    }
  }
}
