package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** lint on spec.backup and on KafkaRestores. */
class LintBackupTest {
  private static final String EXTERNAL = "external: {bootstrapServers: kafka:9092}, ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "KafkaRestore | topics: [{name: order.*}], until: \"2030-01-01T12:00:00Z\" | 0 | 0 errors",
        "KafkaRestore | topics: [{name: a}], until: yesterday | 1 | spec.until",
        "KafkaRestore | topics: [{name: order.*, as: b}] | 1 | is a glob",
        "KafkaRestore | topic: [{name: a}] | 1 | spec.topic",
        "KafkaCluster | " + EXTERNAL + "backup: {destination: s3://bucket} | 0 | 0 errors",
        "KafkaCluster | " + EXTERNAL + "backup: {destination: bucket} | 1 | spec.backup.destination"
      })
  void theOperatorsRulesApply(String kind, String spec, int exitCode, String words) {
    String manifest =
        "{apiVersion: castellan.dev/v1, kind: %s, metadata: {name: main}, spec: {%s}}"
            .formatted(kind, spec);

    assertThat(Run.of(manifest, "lint", "-f", "-").out(exitCode)).contains(words);
  }
}
