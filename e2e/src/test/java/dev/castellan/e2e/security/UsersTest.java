package dev.castellan.e2e.security;

import static dev.castellan.e2e.security.Production.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Users' PKCS12 stores and templates, users without credentials, and users of external clusters.
 */
@Order(2)
class UsersTest {
  private static final String TOPIC = "order.paid";
  private static final String ACCESS = "access: [{topic: order.paid, allow: [read, write]}]\n";
  private static final String ELSEWHERE = "elsewhere";

  @BeforeAll
  static void start() throws IOException {
    Production.start();
  }

  @Test
  void theStoresWorkForJavaAndKcatAndOutlastAChangeOfTheTemplate(@TempDir Path mounted)
      throws IOException {
    String spec = "authentication: mtls\nlistener: mtls\n" + ACCESS;
    Map<String, String> files =
        Production.user(
                NAMESPACE,
                "stores",
                spec + "secretTemplate: {labels: {team: a}, annotations: {example.com/to: shop}}")
            .files();
    Secret secret = Kubernetes.get(Secret.class, NAMESPACE, "stores");
    assertThat(secret.getMetadata().getAnnotations()).containsEntry("example.com/to", "shop");
    for (String store : List.of("user.p12", "ca.p12")) {
      Files.write(mounted.resolve(store), Base64.getDecoder().decode(secret.getData().get(store)));
    }
    String common =
        """
        bootstrap.servers=%s
        security.protocol=SSL
        ssl.keystore.location=%s/user.p12
        ssl.keystore.password=%s
        """
            .formatted(files.get("bootstrap.servers"), mounted, files.get("p12.password"));
    String java =
        """
        ssl.keystore.type=PKCS12
        ssl.truststore.type=PKCS12
        ssl.truststore.location=%s/ca.p12
        ssl.truststore.password=%s
        """
            .formatted(mounted, files.get("p12.password"));
    new Login(
            Map.of(
                "client.properties", common + java,
                "kcat.conf", common + "ssl.ca.location=ca.crt\n",
                "ca.crt", files.get("ca.crt")))
        .assertWorks(TOPIC);

    Production.user(NAMESPACE, "stores", spec + "secretTemplate: {labels: {team: b}}");
    Secret changed = Kubernetes.get(Secret.class, NAMESPACE, "stores");
    assertThat(changed.getMetadata().getLabels()).containsEntry("team", "b");
    assertThat(changed.getMetadata().getAnnotations()).doesNotContainKey("example.com/to");
    assertThat(changed.getData()).isEqualTo(secret.getData());
  }

  @Test
  void aSwitchToNoneKeepsAclsAndQuotasAndEndsThePassword() {
    String spec = ACCESS + "quotas: {requestPercentage: 200, controllerMutationRate: 0.5}\n";
    Login before = Production.user(NAMESPACE, "switched", spec);
    Production.applyUser(NAMESPACE, "switched", spec + "authentication: none");
    KafkaUser user = Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "switched");
    assertThat(user.status().acls()).hasSize(2);
    assertThat(user.status().quotas())
        .isEqualTo(Map.of("requestPercentage", 200L, "controllerMutationRate", 0.5));
    Kubernetes.awaitGone(Secret.class, NAMESPACE, "switched");
    before.assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");
  }

  /** The suite's cluster stands in for someone else's, and a KafkaUser's Secret for the login. */
  @Test
  void anExternalClusterGetsUsersAndKeepsThoseOfOthers() {
    Production.user(NAMESPACE, "remote-admin", "access: [{cluster: true, allow: [all]}]");
    Kubernetes.namespace(ELSEWHERE, Map.of());
    Kubernetes.CLIENT
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(ELSEWHERE)
                .withName("login")
                .endMetadata()
                .withData(Kubernetes.get(Secret.class, NAMESPACE, "remote-admin").getData())
                .build())
        .create();
    String external =
        "external: {bootstrapServers: '%s', clientSecret: login, scramListener: {bootstrapServers: '%s', tls: false}}"
            .formatted(
                Production.address("apps").bootstrapServers(),
                Production.address("scram-clear").bootstrapServers());
    Kubernetes.apply(ELSEWHERE, TestCluster.manifest("KafkaCluster", "theirs", external));
    for (String name : List.of("remote-app", "billing", "remote-admin")) {
      Kubernetes.apply(ELSEWHERE, TestCluster.manifest("KafkaUser", name, ACCESS));
    }
    Login app = Login.of(ELSEWHERE, "remote-app");
    app.assertWorks(TOPIC);
    Kubernetes.awaitReason(KafkaUser.class, ELSEWHERE, "billing", "NameConflict");
    Kubernetes.awaitReason(KafkaUser.class, ELSEWHERE, "remote-admin", "NotAllowed");
    assertThat(records())
        .singleElement()
        .satisfies(one -> assertThat(one.getData()).containsEntry("principal", "remote-app"));

    Kubernetes.apply(
        ELSEWHERE,
        TestCluster.manifest(
            "KafkaUser", "remote-app", "access: [{topic: other, allow: [write]}]"));
    app.assertRefused(TOPIC, TopicAuthorizationException.class, "authorization failed");

    Kubernetes.kubectl("delete", "kafkausers", "--all", "-n", ELSEWHERE);
    assertThat(records()).isEmpty();
    app.assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");
    Login.of(NAMESPACE, "billing").write(TOPIC, "still theirs");
    Kubernetes.delete(KafkaCluster.class, ELSEWHERE, "theirs");
    Kubernetes.awaitGone(KafkaCluster.class, ELSEWHERE, "theirs");
  }

  private static List<ConfigMap> records() {
    return Kubernetes.CLIENT
        .configMaps()
        .inNamespace(ELSEWHERE)
        .withLabel("castellan.dev/users-of", "theirs")
        .list()
        .getItems();
  }
}
