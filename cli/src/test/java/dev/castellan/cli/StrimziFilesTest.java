package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrimziFilesTest {
  private static final String TOPIC =
      "{apiVersion: kafka.strimzi.io/v1beta1, kind: KafkaTopic, metadata: {name: sales}, spec: {odd: 1}}\n";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kind: Template\nobjects:\n  - %s",
        "kind: Object\nspec:\n  manifest: %s",
        "- name: a task\n  k8s:\n    definition: %s",
        "data:\n  topic.yaml: |\n    %s"
      })
  void findsAResourceInsideAnotherDocument(String wrapper) throws IOException {
    write("wrapped.yaml", wrapper.replace("%s", TOPIC));
    write("unrelated.yaml", "a: {{ b }}: [");
    write(
        "templates/role.yaml", "{{- if .Values.rbac }}\nrules: [{apiGroups: [kafka.strimzi.io]}]");

    Run run = convert();

    assertThat(run.out(0)).contains("topicName: sales");
    assertThat(run.err()).contains("wrapped.yaml:3: warning: KafkaTopic/sales: spec.odd");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{{ .Values.name }}", "\"{{ .Release.Name }}-sales\""})
  void namesTheCommandForAHelmChart(String name) throws IOException {
    write("shop/templates/topic.yaml", TOPIC.replace("sales", name));

    assertThat(convert().error())
        .contains("helm template " + directory.resolve("shop") + " | kubectl castellan import");
  }

  @Test
  void namesTheCommandForTheOutermostKustomization() throws IOException {
    write("base/topic.yaml", TOPIC);
    write("base/kustomization.yaml", "resources: [topic.yaml]");
    write("prod/kustomization.yaml", "resources: [../base]");
    write("other/kustomization.yaml", "resources: [app.yaml]");

    assertThat(convert().error())
        .contains("kubectl kustomize " + directory.resolve("prod") + " | kubectl castellan import")
        .doesNotContain("other");
  }

  @Test
  void namesTheCommandForAnOpenShiftTemplate() throws IOException {
    write(
        "t.yaml",
        "kind: Template\nparameters: []\nobjects:\n- " + TOPIC.replace("sales", "'${A}'"));

    assertThat(convert().error()).contains("oc process --local");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{name: sales}, spec: {", "{name: other}, spec: {topicName: sales, "})
  void refusesTwoDefinitionsOfOneName(String second) throws IOException {
    write("a.yaml", TOPIC);
    write("b.yaml", TOPIC.replace("{name: sales}, spec: {", second));

    assertThat(convert().error()).contains("b.yaml:1", "sales is also defined at", "a.yaml:1");
  }

  @Test
  void refusesVariablesThatAreNotFilledIn() throws IOException {
    write("t.yaml", TOPIC.replace("odd: 1", "config: {retention.ms: '${RETENTION}'}"));

    assertThat(convert().error()).contains("t.yaml:1", "envsubst <");
  }

  @Test
  void takesAnEmptyValueAsAbsent() throws IOException {
    write(
        "a.yaml",
        """
        apiVersion: kafka.strimzi.io/v1
        kind: KafkaTopic
        metadata:
          name: sales
          labels: {strimzi.io/cluster: , team: }
        spec: {topicName: , config: {retention.ms: }}
        ---
        apiVersion: kafka.strimzi.io/v1
        kind: KafkaUser
        metadata: {name: reader}
        spec:
          authentication: {type: tls}
          authorization: {acls: [{resource: {type: topic, name: }, operations: [Read]}]}
        ---
        apiVersion: kafka.strimzi.io/v1
        kind: KafkaTopic
        metadata: {name: }
        """);

    Run run = convert();

    assertThat(run.out(0)).doesNotContain("null", "access", "cluster");
    assertThat(run.err()).contains("retention.ms is not carried over", "Converted 2 of 3");
  }

  @Test
  void lintRefusesAHugeValue() {
    String topic = "apiVersion: castellan.dev/v1\nkind: KafkaTopic\nspec:\n  topicName: ";

    assertThat(Run.of(topic + "a".repeat(10_000_000), "lint", "-f", "-").out(1))
        .contains(":4: error: spec.topicName is over 1 MB");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(directory.resolve(name).getParent());
    Files.writeString(directory.resolve(name), text);
  }

  private Run convert() {
    return Run.of("", "import", "--from-strimzi", "-f", directory.toString());
  }
}
