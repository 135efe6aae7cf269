package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.security.token.delegation.DelegationToken;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One cluster goes from no settings to a secured one, and locks nobody out unasked. */
@Order(0)
class DefaultsTest {
  private static final String NAMESPACE = "defaults";
  private static final String TOPIC = "orders";
  private static final String PLAIN = "{name: plain, port: 9092}";
  private static final String SCRAM =
      "{name: apps, port: 9093, tls: true, authentication: scram-sha-512}";
  private static final String ACCESS = "access: [{topic: orders, allow: [read, write]}]\n";
  private static TestCluster cluster;
  private static Login anonymous;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            NAMESPACE,
            TestCluster.nodes(1)
                + "tenants: [{namespaceSelector: {matchLabels: {kafka: defaults}}}]");
    cluster.topic(TOPIC, "partitions: 1");
    anonymous = Login.anonymous(cluster.bootstrap(), null);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Order(1)
  void theDefaultListenerAdmitsItsNamespaceAndItsTenants() {
    assertThat(Kubernetes.get(NetworkPolicy.class, NAMESPACE, "main-kafka").getSpec().getIngress())
        .filteredOn(rule -> rule.getPorts().get(0).getPort().getIntVal() == 9092)
        .singleElement()
        .extracting(rule -> Kubernetes.CLIENT.getKubernetesSerialization().asJson(rule.getFrom()))
        .isEqualTo(
            "[{\"podSelector\":{}},{\"namespaceSelector\":{\"matchLabels\":{\"kafka\":\"defaults\"}}}]");
  }

  @Test
  @Order(2)
  void aLoadBalancerMustStateItsSecurityAndGetsTheSourceRanges() {
    apply(PLAIN + ", {name: out, port: 9094, type: loadbalancer}", "");
    assertThat(awaitReason("InvalidSpec")).contains("tls is missing", "authentication is missing");
    assertThat(Kubernetes.get(Service.class, NAMESPACE, "main-out-bootstrap")).isNull();

    apply(
        PLAIN
            + ", {name: out, port: 9094, type: loadbalancer, tls: true, authentication: none,"
            + " allowFrom: [{ipBlock: {cidr: 203.0.113.0/24, except: [203.0.113.128/25]}}]}",
        "");
    awaitReason("WaitingForListeners");
    for (String name : List.of("main-out-bootstrap", "main-out-0")) {
      ServiceSpec service = Kubernetes.get(Service.class, NAMESPACE, name).getSpec();
      assertThat(service.getLoadBalancerSourceRanges()).containsExactly("203.0.113.0/25");
      assertThat(service.getExternalTrafficPolicy()).isEqualTo("Local");
    }
    apply(PLAIN, "");
    cluster.awaitReady();
  }

  @Test
  @Order(3)
  void aNarrowerAllowFromWaitsForTheClientsThatItWouldLeaveOut() {
    anonymous.assertWorks(TOPIC);
    cluster.tool("main-nodes-0", "kafka-topics.sh", "--list").require();

    apply("{name: plain, port: 9092, allowFrom: [{podSelector: {}}]}", "");
    assertThat(awaitReason("ChangeNeedsApproval"))
        .contains("\"rdkafka\" (User:ANONYMOUS, 127.", "\"producer-")
        .doesNotContain("main-nodes-0");
    apply("{name: plain, port: 9092, allowFrom: []}", "");
    assertThat(awaitReason("ChangeNeedsApproval")).contains("pod defaults/main-nodes-0");
    apply(PLAIN, "");
    cluster.awaitReady();
  }

  @Test
  @Order(4)
  void aListenerWithALoginTurnsAclsOnOnceTheClientsInUseHaveTheirGrants() {
    apply(PLAIN + ", " + SCRAM, "");
    assertThat(awaitReason("ChangeNeedsApproval"))
        .contains("Authorization goes from none to acl", "\"rdkafka\"", "write topic orders");
    assertThat(cluster.resource().status().listeners()).hasSize(1);
    anonymous.assertWorks(TOPIC);

    apply(PLAIN + ", " + SCRAM, "authorization: none");
    cluster.awaitReady();
    Login app = user("app", ACCESS);
    Login stranger = user("stranger", "authentication: scram-sha-512");
    app.assertWorks(TOPIC);
    apply(PLAIN + ", " + SCRAM, "");
    assertThat(awaitReason("ChangeNeedsApproval"))
        .contains("User:ANONYMOUS")
        .doesNotContain("User:app");

    user("anyone", "principalName: ANONYMOUS\n" + ACCESS);
    cluster.awaitReady();
    assertThat(cluster.resource().status().pendingChange()).isNull();
    anonymous.assertWorks(TOPIC);
    app.assertWorks(TOPIC);
    stranger.assertRefused(TOPIC, TopicAuthorizationException.class, "authorization failed");
  }

  @Test
  @Order(5)
  void removingAUserNeverWaitsAndRemovingAListenerInUseDoes() {
    Kubernetes.kubectl("delete", "kafkauser", "-n", NAMESPACE, "anyone");
    anonymous.assertRefused(TOPIC, TopicAuthorizationException.class, "authorization failed");

    apply(SCRAM, "");
    assertThat(awaitReason("ChangeNeedsApproval"))
        .contains("The listener plain no longer has port 9092")
        .doesNotContain("User:app");
    Kubernetes.annotate(
        KafkaCluster.class,
        NAMESPACE,
        "main",
        Annotations.APPROVE_CHANGE,
        cluster.resource().status().pendingChange().id());
    assertThat(cluster.awaitReady().status().listeners()).hasSize(1);
    Login.of(NAMESPACE, "app").assertWorks(TOPIC);
  }

  @Test
  @Order(6)
  void aSettingFromASecretReachesKafkaAndNothingElse() {
    String value = "canary-" + UUID.randomUUID();
    apply(SCRAM, "config: {delegation.token.secret.key: typed}");
    assertThat(awaitReason("InvalidSpec")).contains("spec.configFrom");
    apply(
        SCRAM,
        """
        configFrom:
          - {key: delegation.token.secret.key, secret: plugin, secretKey: password}
          - {key: some.plugin.password, secret: plugin, secretKey: password}
        """);
    assertThat(awaitReason("InvalidSpec")).contains("names the Secret plugin");

    Kubernetes.kubectl(
        "create",
        "secret",
        "generic",
        "plugin",
        "-n",
        NAMESPACE,
        "--from-literal=password=" + value + "\n");
    cluster.awaitReady();
    assertSignsTokensWith(value);
    String log = cluster.log("main-nodes-0");

    Kubernetes.patch(Secret.class, NAMESPACE, "plugin", "stringData: {password: " + value + "-2}");
    Wait.until("the new value").untilAsserted(() -> assertSignsTokensWith(value + "-2"));
    assertThat(
            List.of(
                Kubernetes.kubectl(
                    "get",
                    "castellan,configmaps,events,pods,statefulsets,services,pvc",
                    "-n",
                    NAMESPACE,
                    "-o",
                    "yaml"),
                log,
                cluster.log("main-nodes-0"),
                Castellan.log()))
        .allSatisfy(text -> assertThat(text).isNotEmpty().doesNotContain(value));

    apply(SCRAM, "");
    Wait.until("the copy to be emptied")
        .until(() -> Login.secret(NAMESPACE, "main-node-config").isEmpty());
    cluster.awaitReady();
  }

  /** A delegation token's HMAC shows which key the broker has. */
  private static void assertSignsTokensWith(String key) {
    try (Admin admin = Admin.create(Login.of(NAMESPACE, "app").java())) {
      DelegationToken token = Wait.result(admin.createDelegationToken().delegationToken());
      Mac mac = Mac.getInstance("HmacSHA512");
      mac.init(new SecretKeySpec(key.getBytes(StandardCharsets.UTF_8), "HmacSHA512"));
      assertThat(token.hmac())
          .isEqualTo(mac.doFinal(token.tokenInfo().tokenId().getBytes(StandardCharsets.UTF_8)));
    } catch (GeneralSecurityException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static void apply(String listeners, String more) {
    cluster.apply(TestCluster.nodes(1) + "listeners: [" + listeners + "]\n" + more);
  }

  private static String awaitReason(String reason) {
    return Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", reason).message();
  }

  private static Login user(String name, String spec) {
    Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaUser", name, spec));
    return Login.of(NAMESPACE, name);
  }
}
