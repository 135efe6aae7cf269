package dev.castellan.e2e.security;

import static dev.castellan.e2e.security.Production.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Who is kept out. */
@Order(2)
class RefusalsTest {
  private static final String TOPIC = "order.paid";
  private static final String ACCESS = "access: [{topic: order.paid, allow: [read, write]}]\n";
  private static final String NOT_AUTHORIZED = "authorization failed";

  @BeforeAll
  static void start() throws IOException {
    Production.start();
  }

  @Tag("slice")
  @Execution(CONCURRENT)
  @Test
  void aWrongPassword() {
    Login billing = Login.of(NAMESPACE, "billing");
    billing
        .replacing(billing.files().get("password"), "wrong")
        .assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");
  }

  @Tag("slice")
  @Execution(CONCURRENT)
  @Test
  void aForeignCertificateOfTheRightName() throws IOException {
    Login genuine = Production.user(NAMESPACE, "genuine", "authentication: mtls\n" + ACCESS);
    genuine.write(TOPIC, "accepted");
    genuine
        .presenting(Login.selfSigned("genuine", "DNS:genuine"))
        .assertRefused(TOPIC, SslAuthenticationException.class, "ssl");
  }

  @Tag("slice")
  @Execution(CONCURRENT)
  @Test
  void aMissingPermission() {
    Login warehouse = Login.of(NAMESPACE, "warehouse");
    warehouse.kcat("", "-C", "-t", TOPIC, "-e", "-q").require();
    warehouse.assertRefused(TOPIC, TopicAuthorizationException.class, NOT_AUTHORIZED);
  }

  @Execution(CONCURRENT)
  @Test
  void aDeletedScramUserWhosePasswordHeldQuotes() {
    Kubernetes.kubectl(
        "create",
        "secret",
        "generic",
        "quoted",
        "-n",
        NAMESPACE,
        "--from-literal=password=a\"b'c\\d=e; #f");
    Login login = Production.user(NAMESPACE, "gone-scram", "passwordSecret: quoted\n" + ACCESS);
    login.assertWorks(TOPIC);
    Kubernetes.kubectl("delete", "cku", "gone-scram", "-n", NAMESPACE);
    login.assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");
    Kubernetes.awaitGone(Secret.class, NAMESPACE, "gone-scram");
  }

  @Execution(CONCURRENT)
  @Test
  void aDeletedMtlsUser() {
    Login login = Production.user(NAMESPACE, "gone-mtls", "authentication: mtls\n" + ACCESS);
    login.write(TOPIC, "accepted");
    Kubernetes.kubectl("delete", "cku", "gone-mtls", "-n", NAMESPACE);
    login.assertRefused(TOPIC, TopicAuthorizationException.class, NOT_AUTHORIZED);
  }

  @Execution(CONCURRENT)
  @Test
  void aUsersCertificateOnTheInternalListener() {
    Login login = Production.user(NAMESPACE, "insider", "authentication: mtls\n" + ACCESS);
    login
        .replacing(login.files().get("bootstrap.servers"), "main-bootstrap.kafka.svc:9091")
        .assertRefused(TOPIC, SslAuthenticationException.class, "ssl");
  }

  @Execution(CONCURRENT)
  @Test
  void aUserThatWantsTheOperatorsNameOrSecret() {
    Production.applyUser(NAMESPACE, "pretender", "principalName: 'castellan:operator'");
    Production.applyUser(NAMESPACE, "main-operator-tls", "authentication: mtls");
    Kubernetes.awaitReason(KafkaUser.class, NAMESPACE, "pretender", "InvalidSpec");
    Kubernetes.awaitReason(KafkaUser.class, NAMESPACE, "main-operator-tls", "NameConflict");
    assertThat(
            Kubernetes.tryApply(
                    NAMESPACE,
                    TestCluster.manifest(
                        "KafkaUser", "node", "access: [{cluster: true, allow: [clusterAction]}]"))
                .err())
        .contains("Unsupported value");
  }

  @Execution(CONCURRENT)
  @Test
  void aTenantInAnothersTopics() {
    Kubernetes.namespace("shop-eu", Map.of("kafka", "main"));
    Login neighbour =
        Production.user("shop-eu", "app", "access: [{topic: 'shop-eu.*', allow: [all]}]");
    Kubernetes.awaitReady(KafkaTopic.class, "shop", "shop.orders");
    Login shop = Login.of("shop", "app");
    assertThat(List.of(shop.files().get("username"), neighbour.files().get("username")))
        .containsExactly("shop.app", "shop-eu.app");
    shop.assertWorks("shop.orders");
    shop.assertRefused(TOPIC, TopicAuthorizationException.class, NOT_AUTHORIZED);
    neighbour.assertRefused("shop.orders", TopicAuthorizationException.class, NOT_AUTHORIZED);
    Kubernetes.kubectl("delete", "namespace", "shop-eu");
    neighbour.assertRefused(
        "shop.orders", SaslAuthenticationException.class, "authentication failed");
  }

  @Execution(CONCURRENT)
  @Test
  void aTenantThatAsksForMoreAndANamespaceThatIsNoTenant() {
    Kubernetes.namespace("stranger", Map.of());
    Map<String, String> specs =
        Map.of(
            "shop/wide",
            "access: [{topic: 'shop*', allow: [read]}]",
            "shop/groups",
            "access: [{group: '*', allow: [read]}]",
            "shop/cluster",
            "access: [{cluster: true, allow: [describe]}]",
            "shop/renamed",
            "principalName: billing",
            "stranger/app",
            "access: [{topic: 'stranger.*', allow: [read]}]");
    specs.forEach(
        (path, spec) -> Production.applyUser(path.split("/")[0], path.split("/")[1], spec));
    for (String path : specs.keySet()) {
      Kubernetes.awaitReason(KafkaUser.class, path.split("/")[0], path.split("/")[1], "NotAllowed");
      assertThat(Kubernetes.get(Secret.class, path.split("/")[0], path.split("/")[1])).isNull();
    }
    Login auditor =
        Production.user(NAMESPACE, "auditor", "access: [{cluster: true, allow: [describe]}]");
    Login.of("shop", "app");
    try (Admin admin = Admin.create(auditor.java())) {
      String[] refused =
          specs.keySet().stream().map(path -> path.replace('/', '.')).toArray(String[]::new);
      assertThat(Wait.result(admin.describeUserScramCredentials().users()))
          .contains("shop.app")
          .doesNotContain(refused);
      assertThat(Wait.result(admin.describeAcls(AclBindingFilter.ANY).values()))
          .extracting(acl -> acl.entry().principal().replace("User:", ""))
          .contains("shop.app")
          .doesNotContain(refused);
    }
  }
}
