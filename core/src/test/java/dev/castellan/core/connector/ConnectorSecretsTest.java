package dev.castellan.core.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Labels;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ConnectorSecretsTest {
  private static final SecretSetting PASSWORD = new SecretSetting("password", "db", "password");
  private static final String ENTRY = SecretFiles.entry("orders", PASSWORD);
  private static final SecretFiles NONE = new SecretFiles(Map.of());

  @Test
  void thePlaceholderChangesWithTheValueAndTellsNothingOfIt() {
    SecretFiles first = with(NONE, "one");
    SecretFiles second = with(first, "two");
    Map<String, String> before = Map.of("password", first.placeholder(ENTRY));
    Map<String, String> after = Map.of("password", second.placeholder(ENTRY));

    assertThat(with(first, "one")).isEqualTo(first);
    assertThat(after).isNotEqualTo(before);
    assertThat(SecretFiles.sameButForVersions(before, after)).isTrue();
    assertThat(SecretFiles.entriesIn(after)).containsExactly(ENTRY);
    assertThat(SecretFiles.versionsIn(after))
        .containsExactly(second.files().get(ENTRY + ".version"));
    assertThat(with(NONE, "one").placeholder(ENTRY)).isNotEqualTo(first.placeholder(ENTRY));
  }

  @Test
  void aValueGoesWithTheLastConfigThatNamesIt() {
    SecretFiles files = with(with(NONE, "one"), "two");

    assertThat(files.valuesOf("orders")).containsExactly("two");
    assertThat(files.valuesOf("other")).isEmpty();
    assertThat(files.with(Map.of(), ENTRY::equals, () -> "unused")).isEqualTo(files);
    assertThat(files.with(Map.of(), entry -> false, () -> "unused")).isEqualTo(NONE);
  }

  @Test
  void aValueIsHiddenInEveryFormThatAMessageMayQuote() {
    var text =
        new FailureText(
            List.of(
                "p@ss word\n",
                "abcd",
                "cdef",
                "",
                "Module required password=\"inner\";",
                "line1\nline2"));

    assertThat(text.redact("p@ss word, p%40ss+word, abcdef, inner, line2, else"))
        .isEqualTo("[hidden], [hidden], [hidden], [hidden], [hidden], else");
  }

  @Test
  void aCauseIsTheFirstAndTheRootExceptionAndIsHiddenBeforeItIsCut() {
    String secret = "s".repeat(500);
    String trace =
        """
        org.apache.kafka.connect.errors.ConnectException: Cannot log in
        \tat a.B.c(B.java:1)
        Caused by: java.io.IOException: between
        Caused by: org.postgresql.util.PSQLException: wrong %s
        \t... 3 more
        """
            .formatted(secret);

    assertThat(new FailureText(List.of(secret)).cause(trace))
        .isEqualTo("ConnectException: Cannot log in. Caused by: PSQLException: wrong [hidden].");
  }

  @Test
  void configFromMayNameOnlySecretsThatAreMeantForClients() {
    Map<String, String> ofUser = Map.of(Labels.USER, "true", Labels.MANAGED_BY, Labels.CASTELLAN);

    assertThat(isAllowed("db", Map.of(), "Opaque")).isTrue();
    assertThat(isAllowed("mirror", ofUser, "Opaque")).isTrue();
    assertThat(isAllowed("main-ca-cert", Labels.ofCluster("main"), "Opaque")).isTrue();
    assertThat(isAllowed("main-ca", Labels.ofCluster("main"), "Opaque")).isFalse();
    assertThat(isAllowed("etl-connect", ofUser, "Opaque")).isFalse();
    assertThat(isAllowed("etl-connect-worker", Labels.ofConnect("etl"), "Opaque")).isFalse();
    assertThat(isAllowed("admin", Map.of(), "Opaque")).isFalse();
    assertThat(isAllowed("token", Map.of(), "kubernetes.io/service-account-token")).isFalse();
  }

  private static boolean isAllowed(String name, Map<String, String> labels, String type) {
    var yaml = new KubernetesSerialization();
    return SecretAccess.of(
            List.of(yaml.unmarshal("metadata: {namespace: a, name: etl}", KafkaConnect.class)),
            List.of(yaml.unmarshal("spec: {external: {clientSecret: admin}}", KafkaCluster.class)))
        .refusal(
            new SecretBuilder()
                .withType(type)
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .endMetadata()
                .build())
        .isEmpty();
  }

  private static SecretFiles with(SecretFiles files, String value) {
    return files.with(Map.of(ENTRY, value), entry -> false, () -> UUID.randomUUID().toString());
  }
}
