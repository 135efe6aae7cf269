package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Manifests as people write them, through kubectl and the real API server. The comment above each
 * gives the right result.
 */
@Order(3)
class ManifestsAsTypedTest {
  @BeforeAll
  static void start() {
    Quickstart.ensure();
  }

  static Stream<String> manifests() throws IOException {
    return Stream.of(
            Files.readString(Path.of("operator/src/test/resources/topics-as-typed.yaml"))
                .split("(?m)^---$"))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }

  @Test
  void eachGivesTheResultStatedAboveIt() throws IOException {
    assertThat(manifests())
        .hasSizeGreaterThan(25)
        .allSatisfy(
            manifest -> {
              List<String> expected =
                  List.of(manifest.lines().findFirst().orElseThrow().split(" "));
              List<String> words = expected.subList(2, expected.size());
              String name =
                  Kubernetes.CLIENT
                      .getKubernetesSerialization()
                      .unmarshal(manifest, JsonNode.class)
                      .at("/metadata/name")
                      .asText();
              Command applied = Kubernetes.tryApply(NAMESPACE, manifest);
              if (expected.get(1).equals("ready:")) {
                applied.require();
                assertHolds(
                    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, name).status(), words);
              } else if (applied.exitCode() != 0) {
                assertThat(applied.err()).contains(words);
              } else {
                Condition ready =
                    Kubernetes.awaitCondition(KafkaTopic.class, NAMESPACE, name, condition -> true);
                assertThat(ready.holds()).isFalse();
                assertThat(ready.message()).contains(words);
                assertThat(Quickstart.status(name).topicId()).isNull();
                assertThat(CLUSTER.topicNames()).doesNotContain(name);
                Kubernetes.delete(KafkaTopic.class, NAMESPACE, name);
                Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, name);
              }
            });
  }

  private static void assertHolds(KafkaTopicStatus status, List<String> pairs) {
    Wait.until("Kafka to hold " + pairs)
        .untilAsserted(
            () -> {
              Map<String, String> held =
                  new HashMap<>(CLUSTER.config(ConfigResource.Type.TOPIC, status.topicName()));
              held.putAll(
                  Map.of(
                      "partitions",
                      status.partitions().toString(),
                      "replicationFactor",
                      status.replicationFactor().toString(),
                      "topicName",
                      status.topicName()));
              for (String pair : pairs) {
                String[] keyAndValue = pair.split("=");
                assertThat(held.get(keyAndValue[0]).replaceFirst("\\.0$", ""))
                    .as(keyAndValue[0])
                    .isEqualTo(keyAndValue[1]);
              }
            });
  }

  static Stream<Arguments> savings() {
    return Stream.of(
        Arguments.of("CRLF", (UnaryOperator<String>) text -> text.replace("\n", "\r\n")),
        Arguments.of("byte-order mark", (UnaryOperator<String>) text -> "\uFEFF" + text),
        Arguments.of(
            "blank lines", (UnaryOperator<String>) text -> "\n" + text.replace("\n", "\n\n")));
  }

  @ParameterizedTest
  @MethodSource("savings")
  void theQuickstartMeansTheSameSavedWith(String how, UnaryOperator<String> save)
      throws IOException {
    String applied =
        Kubernetes.tryApply(
                NAMESPACE, save.apply(Files.readString(Path.of("manifests/quickstart.yaml"))))
            .require();
    assertThat(applied.lines()).as(how).hasSize(2).allMatch(line -> line.endsWith("unchanged"));
  }
}
