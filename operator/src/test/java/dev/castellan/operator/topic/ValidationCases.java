package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicFeatureTest.rig;
import static dev.castellan.operator.topic.TopicFeatureTest.tools;
import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Specs as people type them, right and wrong. */
abstract class ValidationCases {
  /** Only a real API server refuses an unknown field; the lifecycle suite shows that. */
  private static final String LEFT_TO_THE_SCHEMA = "pasted-from-a-pod";

  @Test
  void everyManifestAsTypedGivesTheResultStatedAboveIt() throws IOException {
    Map<KafkaTopic, List<String>> cases = new LinkedHashMap<>();
    for (String document :
        Files.readString(Path.of("src/test/resources/topics-as-typed.yaml")).split("(?m)^---\n")) {
      if (!document.isBlank() && !document.contains(LEFT_TO_THE_SCHEMA)) {
        KafkaTopic resource =
            rig.api.client().getKubernetesSerialization().unmarshal(document, KafkaTopic.class);
        cases.put(
            rig.api.client().resource(resource).inNamespace("kafka").create(),
            List.of(document.lines().findFirst().orElseThrow().substring(2).split(" ")));
      }
    }
    assertThat(cases).hasSize(26);
    cases.forEach(
        (resource, words) -> {
          TopicResource topic = rig.topic(resource.getMetadata().getName());
          List<String> expected = words.subList(1, words.size());
          if (words.get(0).equals("ready:")) {
            KafkaTopicStatus status = topic.awaitReady();
            Map<String, String> held =
                new HashMap<>(
                    eventually()
                        .ignoreExceptions()
                        .until(() -> tools.overrides(resource.topicName()), any -> true));
            held.putAll(
                Map.of(
                    "partitions",
                    "" + status.partitions(),
                    "replicationFactor",
                    "" + status.replicationFactor(),
                    "topicName",
                    status.topicName()));
            expected.stream()
                .map(pair -> pair.split("="))
                .forEach(
                    pair ->
                        assertThat(held.get(pair[0]))
                            .as("%s %s", topic.name(), pair[0])
                            .isIn(pair[1], pair[1] + ".0"));
          } else {
            eventually().until(() -> topic.ready().isPresent());
            assertThat(topic.ready().orElseThrow().holds()).as(topic.name()).isFalse();
            assertThat(topic.ready().orElseThrow().message()).contains(expected);
            assertThat(topic.status().topicId()).isNull();
            assertThat(tools.list()).doesNotContain(resource.topicName());
          }
        });
    rig.topic("single-replica").awaitReason("InSync", "any broker restart stops acks=all writes");
    assertThat(rig.topic("misspelt-key").awaitReason("InvalidSpec"))
        .containsIgnoringCase("did you mean");
    rig.topic("too-many-replicas").awaitReason("NotEnoughBrokers");
    rig.topic("stock-level-twin").awaitReason("NameConflict");
  }

  @ParameterizedTest
  @ValueSource(strings = {"crlf", "bom", "blank-lines"})
  void theExampleTopicWorksHoweverAnEditorSavedIt(String habit) throws IOException {
    String name = "saved-" + habit;
    String text =
        Files.readString(Path.of("../manifests/quickstart.yaml")).replace("order.paid", name);
    String saved =
        switch (habit) {
          case "crlf" -> text.replace("\n", "\r\n");
          case "bom" -> "\uFEFF" + text;
          default -> text.replace("\n", "\n\n");
        };
    rig
        .api
        .client()
        .load(new ByteArrayInputStream(saved.getBytes(StandardCharsets.UTF_8)))
        .items()
        .stream()
        .filter(item -> item.getKind().equals("KafkaTopic"))
        .forEach(item -> rig.api.client().resource(item).create());

    assertThat(rig.topic(name).awaitReady().partitions()).isEqualTo(3);
    tools.awaitOverrides(name, Map.of("min.insync.replicas", "2", "retention.ms", "2592000000"));
  }

  @Test
  void aBadNameOrAssignmentCreatesNothing() {
    TopicResource tooLong = rig.topic("n".repeat(250)).apply("");
    TopicResource unknownNode = rig.topic("unknown-node").apply("assignment: [[0, 7]]");
    TopicResource twice = rig.topic("node-twice").apply("assignment: [[0, 1], [2, 2]]");

    tooLong.awaitReason("InvalidSpec", "metadata.name", "249", "spec.topicName");
    unknownNode.awaitReason("InvalidSpec", "node 7", "[0, 1, 2]");
    twice.awaitReason("InvalidSpec", "spec.assignment[1]");
    assertThat(tools.list()).doesNotContain("unknown-node", "node-twice");
  }

  @Test
  void aNameThatCollidesWithAnUnmanagedTopicIsRefused() {
    tools.create("hand_made", 1, 1, Map.of());

    rig.topic("hand.made").apply("").awaitReason("NameConflict", "hand_made");
  }

  @Test
  void whatOnlyKafkaRefusesChangesNothingAndCanBeCorrected() {
    TopicResource topic =
        rig.topic("not-tiered").apply("partitions: 1, config: {remote.storage.enable: true}");
    topic.awaitReason("InvalidSpec", "Kafka refuses spec.config");
    topic.apply("partitions: 1").awaitReady();

    topic
        .apply("partitions: 2, config: {retention.ms: 1d, remote.storage.enable: true}")
        .awaitReason("InvalidSpec");

    assertThat(tools.replicas("not-tiered")).hasSize(1);
    assertThat(tools.overrides("not-tiered")).isEmpty();
  }
}
