package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrimziImportTest {
  private static final Run RUN =
      Run.of(
          "",
          "import",
          "--from-strimzi",
          "-f",
          "src/test/resources/strimzi.yaml",
          "--ignore",
          "*-changelog");

  @Test
  void keepsWhatHasACounterpart() {
    assertThat(RUN.out(0))
        .isEqualToNormalizingNewlines(
            """
        ---
        apiVersion: castellan.dev/v1
        kind: KafkaTopic
        metadata:
          name: orders
          namespace: shop
          labels:
            team: shop
          annotations:
            castellan.dev/paused: "true"
        spec:
          cluster:
            name: old
          topicName: "1e3"
          partitions: 12
          replicationFactor: 2
          config:
            retention.ms: 2592000000
          deletionPolicy: Retain
        ---
        apiVersion: castellan.dev/v1
        kind: KafkaUser
        metadata:
          name: billing
          namespace: shop
        spec:
          cluster:
            name: old
          authentication: scram-sha-512
          passwordSecret: billing-password
          access:
            - topic: "order.*"
              allow:
                - read
                - describeConfigs
            - group: billing
              allow:
                - read
            - cluster: true
              allow:
                - idempotentWrite
          quotas:
            produceRate: 1048576
            requestPercentage: 55
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      9  | KafkaTopic/orders: metadata.annotations.argocd.argoproj.io/tracking-id is not carried over
      16 | KafkaTopic/orders: spec.config.message.format.version is not carried over
      17 | KafkaTopic/orders: spec.config.min.insync.replicas is not carried over
      18 | KafkaTopic/orders: spec.affinity.zone is not carried over
      20 | KafkaTopic/app-store-changelog: Skipped: app-store-changelog is ignored
      24 | KafkaTopic/store: Skipped: __strimzi_store_topic is an internal topic
      29 | KafkaTopic/let-go: Skipped: Strimzi does not manage it
      39 | KafkaUser/billing: spec.authentication: to keep the password
      48 | KafkaUser/billing: spec.authorization.acls[2]: the operation ClusterAction is not carried over
      50 | KafkaUser/billing: spec.authorization.acls[3] is not carried over
      53 | KafkaUser/billing: spec.authorization.acls[4].resource is not carried over
      64 | KafkaUser/all-but-secrets: spec.authorization.acls has a deny rule
      68 | Kafka/old: Skipped
      """)
  void reportsTheRestByLine(int line, String note) {
    assertThat(RUN.err()).contains("strimzi.yaml:" + line + ": warning: " + note);
  }

  @Test
  void writesManifestsThatPassLintInBothFormats() {
    String json =
        Run.of(
                "",
                "import",
                "--from-strimzi",
                "-f",
                "src/test/resources/strimzi.yaml",
                "-o",
                "json",
                "--cluster",
                "kafka/main",
                "-n",
                "shop")
            .out(0);

    assertThat(Run.of(RUN.out(0), "lint", "--strict", "-f", "-").out(0)).contains("2 resources");
    assertThat(Run.of(json, "lint", "--strict", "-f", "-").out(0)).contains("3 resources");
    assertThat(json).contains("\"namespace\" : \"kafka\"");
  }

  @Test
  void convertsNothingFromAFileThatIsCutShort() {
    assertThat(
            Run.of("kind: KafkaTopic\nspec: [1,\n", "import", "--from-strimzi", "-f", "-").error())
        .contains("(standard input):3: This is not YAML");
  }
}
