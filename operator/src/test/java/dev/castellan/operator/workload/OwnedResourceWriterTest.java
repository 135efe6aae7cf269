package dev.castellan.operator.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** With an owner that is no KafkaCluster. */
class OwnedResourceWriterTest {
  private final MockApi api = new MockApi();
  private final TestOperator operator = new TestOperator(api);
  private final WorkloadOwner owner =
      new WorkloadOwner(
          api.apply(KafkaUser.class, "metadata: {name: app, namespace: shop}\nspec: {}"),
          "user",
          Labels.USER,
          Map.of(Labels.USER, "app", Labels.MANAGED_BY, Labels.CASTELLAN),
          "spec");
  private final OwnedResourceWriter writer =
      new OwnedResourceWriter(api.client(), operator.kube().events(), owner);

  @AfterEach
  void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void anEditIsPutBackWithAnEventAndThenNothingIsWritten() {
    ConfigMap edited = writer.apply(files(Map.of()), null);
    edited.getData().put("file", "edited");
    edited.getMetadata().getLabels().put("theirs", "kept");
    assertThat(OwnedResourceWriter.wasEdited(api.client().resource(edited).update())).isTrue();

    ConfigMap back = writer.apply(files(Map.of()), null);
    assertThat(back.getData()).isEqualTo(Map.of("file", "text"));
    assertThat(back.getMetadata().getLabels()).containsKey("theirs");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(api.events("shop", "app"))
                    .containsExactly(
                        "DriftCorrected: ConfigMap files was edited, and is put back. Change the KafkaUser instead."));

    int writes = api.writes().size();
    assertThat(writer.apply(files(Map.of()), null)).isEqualTo(back);
    assertThat(api.writes()).hasSize(writes);
  }

  @Test
  void anAnnotationThatIsNoLongerWantedGoes() {
    writer.apply(files(Map.of("old", "1")), null);
    assertThat(writer.apply(files(Map.of()), null).getMetadata().getAnnotations())
        .doesNotContainKey("old");
  }

  @Test
  void aSecretIsNotOverwrittenOnAStaleRead() {
    writer.writeSecret(null, owner.metadata("keys"), Map.of("key", "first"));
    Secret stale = writer.get(Secret.class, "keys");
    writer.writeSecret(stale, owner.metadata("keys", stale), Map.of("key", "second"));

    for (Secret read : new Secret[] {stale, null}) {
      assertThatThrownBy(
              () -> writer.writeSecret(read, owner.metadata("keys", read), Map.of("key", "third")))
          .isInstanceOfSatisfying(
              KubernetesClientException.class,
              failure -> assertThat(failure.getCode()).isEqualTo(409));
    }
    assertThat(Secrets.text(writer.get(Secret.class, "keys"))).containsEntry("key", "second");
  }

  @Test
  void aCertificateIsKeptUntilItIsDue() {
    Instant now = Instant.now();
    Duration validity = Duration.ofDays(30);
    CertificateAuthority ca =
        new CaSecretReconciler(
                writer, "app-ca", CertificateLifetimes.of(KafkaClusterSpec.EMPTY), now)
            .ensure(null, false, null)
            .cluster();
    var secrets = new CertificateSecretReconciler(writer, ca);
    CertificateSubject subject = CertificateSubject.client("app");
    CertificateAndKey first = secrets.ensure("app-tls", subject, now, validity);

    assertThat(writer.get(Secret.class, "app-tls").hasOwnerReferenceFor(owner.resource())).isTrue();
    assertThat(
            secrets
                .ensure("app-tls", subject, now.plus(Duration.ofDays(19)), validity)
                .certificate())
        .isEqualTo(first.certificate());
    assertThat(
            secrets.ensure("app-tls", subject, now.plus(Duration.ofDays(21)), validity).expires())
        .isAfter(first.expires());
  }

  private ConfigMap files(Map<String, String> annotations) {
    return new ConfigMapBuilder()
        .withMetadata(owner.metadata("files").addToAnnotations(annotations).build())
        .addToData("file", "text")
        .build();
  }
}
