package dev.castellan.operator.user;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.access.ExternalSettings;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Labels;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.user.UserSecrets.Wanted;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** How a user's Secret follows its spec and its CA, on the mock API server. */
class UserSecretsTest {
  private static final String CA = newCa();

  private static MockApi api;
  private static TestOperator operator;
  private static ResourceCache<Secret> cache;
  private static UserSecrets secrets;

  @BeforeAll
  static void start() {
    api = new MockApi();
    operator = new TestOperator(api);
    Kube kube = operator.kube();
    // It selects nothing, so that every plan starts from the API server's copy.
    cache =
        ResourceCache.labelled(
            kube.client(), kube.settings(), kube.informers(), Secret.class, Map.of("no", "such"));
    secrets =
        new UserSecrets(
            kube.client(),
            cache,
            kube.clusters(),
            new UserCredentials(kube.client(), kube.clock()));
  }

  @AfterAll
  static void stop() throws Exception {
    cache.close();
    operator.close();
    api.close();
  }

  @Test
  void theTrustStoreChangesOnlyWithTheCaOrWhenItIsDamaged() throws Exception {
    Secret first = reconcile("stable", "", CA);
    assertThat(trusted(first)).isEqualTo(Pem.certificates(CA));
    assertThat(reconcile("stable", "secretTemplate: {labels: {a: b}}", CA).getData())
        .isEqualTo(first.getData());

    String both = CA + newCa();
    Secret renewed = reconcile("stable", "", both);
    assertThat(trusted(renewed)).containsExactlyInAnyOrderElementsOf(Pem.certificates(both));
    assertThat(renewed.getData())
        .containsEntry("p12.password", first.getData().get("p12.password"));

    edit("stable", secret -> secret.getData().put("ca.p12", first.getData().get("ca.p12")));
    assertThat(trusted(reconcile("stable", "", both))).hasSize(2);
    assertThat(reconcile("stable", "", null).getData())
        .doesNotContainKeys("ca.p12", "p12.password", "ca.password");
  }

  @Test
  void aSecretOfTheFirstReleaseGainsTheKeysAndKeepsItsPassword() {
    Secret first = reconcile("old", "", CA);
    String iterations = "castellan.dev/scram-iterations";
    Set<String> released =
        Set.of(
            "client.properties",
            "kcat.conf",
            "bootstrap.servers",
            "ca.crt",
            "username",
            "password");
    edit(
        "old",
        secret -> {
          secret.getData().keySet().retainAll(released);
          secret.getMetadata().getAnnotations().keySet().retainAll(Set.of(iterations));
        });
    Map<String, String> before = Secrets.text(live("old"));

    Secret gained = reconcile("old", "", CA);
    assertThat(Secrets.text(gained))
        .containsAllEntriesOf(before)
        .containsOnlyKeys(first.getData().keySet());
    assertThat(gained.getMetadata().getAnnotations())
        .containsEntry(iterations, first.getMetadata().getAnnotations().get(iterations));
    assertThat(ExternalSettings.of(Secrets.text(gained))).isEqualTo(ExternalSettings.of(before));

    Map<String, String> renewed = Secrets.text(reconcile("old", "", newCa()));
    assertThat(UserSecretData.isRenewal(before, renewed)).isTrue();
  }

  @Test
  void theTemplatesKeysComeAndGoAndNoOthersDo() {
    reconcile(
        "template",
        "secretTemplate: {labels: {team: a, gone: b, app.kubernetes.io/managed-by: Helm}, annotations: {example.com/to: 'x,y', castellan.dev/scram-iterations: '1'}}",
        CA);
    edit("template", secret -> secret.getMetadata().getLabels().put("by-hand", "c"));
    assertThat(live("template").getMetadata().getAnnotations())
        .containsEntry("example.com/to", "x,y")
        .doesNotContainValue("1");

    Secret secret = reconcile("template", "secretTemplate: {labels: {team: z}}", CA);
    Map<String, String> labels = new HashMap<>(Map.of("team", "z", "by-hand", "c"));
    labels.putAll(Map.of(Labels.USER, "true", Labels.MANAGED_BY, Labels.CASTELLAN));
    assertThat(secret.getMetadata().getLabels()).isEqualTo(labels);
    assertThat(secret.getMetadata().getAnnotations()).doesNotContainKey("example.com/to");
  }

  /** Also checks that a second reconcile would write nothing. */
  private static Secret reconcile(String name, String spec, String ca) {
    KafkaUser user =
        api.apply(
            KafkaUser.class,
            "metadata: {name: %s, namespace: kafka}\nspec: {%s}".formatted(name, spec));
    UserSecretData files = new UserSecretData("SASL_SSL", "localhost:9093", ca);
    Wanted wanted = secrets.planExternal(user, name, files, UserState.NONE);
    assertThat(wanted.differs()).isTrue();
    secrets.write(wanted);
    assertThat(secrets.planExternal(user, name, files, UserState.NONE).differs()).isFalse();
    return live(name);
  }

  private static Secret live(String name) {
    return api.client().secrets().inNamespace("kafka").withName(name).get();
  }

  private static void edit(String name, Consumer<Secret> change) {
    Secret secret = live(name);
    change.accept(secret);
    api.client().resource(secret).update();
  }

  private static List<Certificate> trusted(Secret secret) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(
        new ByteArrayInputStream(Base64.getDecoder().decode(secret.getData().get("ca.p12"))),
        Secrets.text(secret).get("p12.password").toCharArray());
    List<Certificate> certificates = new ArrayList<>();
    for (String alias : Collections.list(store.aliases())) {
      certificates.add(store.getCertificate(alias));
    }
    return certificates;
  }

  private static String newCa() {
    return Pem.of(CertificateAuthority.create("ca", Instant.now(), Duration.ofDays(1)).trusted());
  }
}
