package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.crds.Annotations;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LintTest {
  private static final String TOPIC =
      "apiVersion: castellan.dev/v1\nkind: KafkaTopic\nmetadata:\n  name: orders\nspec:\n";
  private static final String CLUSTER = TOPIC.replace("KafkaTopic", "KafkaCluster");
  private static final String POOLS =
      "  pools:\n    - {name: a, roles: [controller, broker], replicas: 1}\n";
  private static final String USER = TOPIC.replace("KafkaTopic", "KafkaUser");

  /** One at a time, since several examples describe the same cluster. */
  static Stream<Path> examples() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("../manifests"))) {
      return files.filter(file -> file.toString().endsWith(".yaml")).toList().stream();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void passesEachExampleThatHasAResourceOfOurs(Path file) throws IOException {
    boolean ours = Files.readAllLines(file).contains("apiVersion: castellan.dev/v1");

    Run.of("", "lint", "--strict", "-f", file.toString()).out(ours ? 0 : 1);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(
            TOPIC + "  partitons: 3\n",
            6,
            "spec.partitons is not a field. Did you mean partitions?"),
        arguments(TOPIC + "  partitions: \"3\"\n", 6, "Remove the quotes."),
        arguments(TOPIC + "  partitions: 0\n", 6, "the least allowed is 1"),
        arguments(TOPIC + "  partitions: 1\n  partitions: 2\n", 7, "given twice, first on line 6"),
        arguments(TOPIC + "  topicName: no\n", 6, "is false, but must be text. Put it in quotes."),
        arguments(TOPIC + "  deletionPolicy: retain\n", 6, "Retain"),
        arguments(
            TOPIC + "  config:\n    segment.ms: 1d\n    retention.ms: 1M\n",
            8,
            "minutes or months"),
        arguments(TOPIC + "  config:\n    retension.ms: 1\n", 7, "Did you mean retention.ms?"),
        arguments(
            TOPIC + "  replicas: 2\n  config:\n    min.insync.replicas: 3\n",
            8,
            "replication factor is 2"),
        arguments(TOPIC + "  assignment:\n    - [0, 1]\n    - [1, 1]\n", 8, "names a node twice"),
        arguments(TOPIC + "\tpartitions: 3\n", 6, "This is not YAML"),
        arguments(TOPIC + "  partitions: {{ .Values.partitions }}\n", 6, "render it first"),
        arguments(TOPIC + "  config: &self {a: *self}\n", 6, "alias that contains itself"),
        arguments(TOPIC + "  topicName: \u0001\n", 6, "U+0001"),
        arguments(TOPIC.replace("kind: ", "kind:\u00a0"), 2, "no-break space"),
        arguments("```yaml\n" + TOPIC + "```\n", 1, "code fence"),
        arguments(TOPIC.replace("spec:", "  namespace: Team A"), 5, "metadata.namespace may hold"),
        arguments(TOPIC + TOPIC, 6, "put --- between two resources"),
        arguments(TOPIC + "---\n" + TOPIC, 10, "also used at (standard input):1"),
        arguments(
            TOPIC
                + "  topicName: a.b\n---\n"
                + TOPIC.replace("orders", "twin")
                + "  topicName: a_b\n",
            13,
            "does not tell '.' from '_'"),
        arguments(TOPIC.replace("orders", "My_Orders"), 4, "spec.topicName"),
        arguments(TOPIC.replace("v1", "v2"), 1, "Set it to castellan.dev/v1."),
        arguments(TOPIC.replace("castellan", "castelan"), 1, "Set it to castellan.dev/v1."),
        arguments(
            TOPIC.replace("spec:", "  annotations: {castellan.dev/paused: true}"),
            5,
            "Put it in quotes."),
        arguments(
            CLUSTER + "  pools:\n    - {name: a, roles: [broker], replicas: 1}\n",
            6,
            "no controller"),
        arguments(CLUSTER + POOLS + "  config:\n    node.id: 1\n", 9, "node.id"),
        arguments(
            CLUSTER + POOLS + "  config:\n    offsets.topic.replication.factor: 3\n",
            9,
            "needs 3 brokers"),
        arguments(CLUSTER + POOLS + "  topics:\n    gracePeriod: 24\n", 9, "24s or 24ms"),
        arguments(CLUSTER + "  version: 4.4.0\n", 5, "exactly one of pools and external"),
        arguments(USER + "  quotas:\n    produceRate: 10mb\n", 7, "10MB (powers of 1000) or 10MiB"),
        arguments(USER + "  access:\n    - {topic: a, allow: [Read]}\n", 7, "must be one of"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void namesTheLineAndTheWayOut(String yaml, int line, String message) {
    List<String> lines = Run.of(yaml, "lint", "-f", "-").out(1).lines().toList();

    assertThat(lines).hasSize(2);
    assertThat(lines.get(0)).startsWith("(standard input):" + line + ": error: ").contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFilesAsWindowsSavesThem(String encoding, @TempDir Path directory) throws IOException {
    String text = "\uFEFF\n" + TOPIC + "\n  partitions: 0\n---\n---\n\uFEFF" + USER;
    Files.writeString(
        directory.resolve("topics.YML"), text.replace("\n", "\r\n"), Charset.forName(encoding));

    JsonNode result = Run.of("", "lint", "-f", directory.toString(), "-o", "json").json(1);

    assertThat(result.path("checked").asInt()).isEqualTo(2);
    assertThat(result.path("findings").findValues("line"))
        .extracting(JsonNode::asInt)
        .containsExactly(8);
  }

  @Test
  void warnsOfTopicSettingsOnACluster() {
    String yaml =
        CLUSTER
            + POOLS
            + "  reassignment: {throttle: none}\n  config: {retention.ms: 600000, segment.ms: 300000}\n";

    assertThat(Run.of(yaml, "lint", "-f", "-").out(0))
        .contains("warning", "Use log.retention.ms", "Use log.roll.ms");
  }

  @Test
  void followsAnchorsAndMergeKeysInAList() {
    String yaml =
        """
        kind: List
        items:
          - {apiVersion: castellan.dev/v1, kind: KafkaTopic, metadata: {name: a}, spec: &base {replicas: 3, config: {min.insync.replicas: 2}}}
          - {apiVersion: castellan.dev/v1, kind: KafkaTopic, metadata: {name: b}, spec: {<<: *base, replicas: 2}}
        """;

    assertThat(Run.of(yaml, "lint", "-f", "-").out(0))
        .contains(":3: warning: KafkaTopic/b", "2 resources: 0 errors, 1 warning");
    assertThat(Run.of(yaml, "lint", "-f", "-", "--strict").exit()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {Annotations.ROTATE, Annotations.REPLACE_CA, Annotations.REBALANCE_DONE})
  void takesNoRealAnnotationForASlipButFindsOneInIt(String annotation) {
    String yaml = USER.replace("spec:", "  annotations: {%s: a}");

    assertThat(Run.of(yaml.formatted(annotation), "lint", "-f", "-").out(0)).contains("0 warnings");
    assertThat(Run.of(yaml.formatted(annotation + "s"), "lint", "-f", "-").out(0))
        .contains("Did you mean " + annotation + "?");
  }

  @Test
  void letsAnExternalClustersSettingThroughOnRequest() {
    String yaml = TOPIC + "  config: {vendor.tier: cold}\n";

    assertThat(Run.of(yaml, "lint", "-f", "-").exit()).isEqualTo(1);
    assertThat(Run.of(yaml, "lint", "-f", "-", "--allow-setting", "vendor.*").exit()).isZero();
  }

  @Test
  void doesNotPassAPathWithNothingToCheck(@TempDir Path empty) {
    assertThat(Run.of("", "lint", "-f", empty.toString()).error())
        .contains("No resource of castellan.dev/v1");
    assertThat(Run.of("", "lint", "-f", empty.resolve("gone").toString()).error())
        .contains("does not exist");
  }
}
