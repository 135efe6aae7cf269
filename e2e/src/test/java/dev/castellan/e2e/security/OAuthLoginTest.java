package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.InstallsOperator;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.OAuth2Config;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * A cluster with an OAuth listener, which is also another KafkaCluster's external Kafka. The
 * provider names a token after the client, and makes the scope its audience.
 */
@InstallsOperator
class OAuthLoginTest {
  private static final String NAMESPACE = "oauth";
  private static final String BOOTSTRAP = "main-bootstrap.oauth.svc:9094";
  private static final String CLIENT_SECRET = "known-only-to-the-provider";
  private static final String LIBRDKAFKA_PRODUCER =
      """
      import json, sys, time, urllib.request
      from confluent_kafka import Producer
      def token(_):
          form = b'grant_type=client_credentials&scope=kafka&client_id=billing&client_secret=any'
          answer = json.load(urllib.request.urlopen(sys.argv[2], form))
          return answer['access_token'], time.time() + answer['expires_in']
      producer = Producer({'bootstrap.servers': sys.argv[1], 'security.protocol': 'SASL_SSL',
          'ssl.ca.pem': sys.stdin.read(), 'sasl.mechanism': 'OAUTHBEARER', 'oauth_cb': token})
      producer.poll(0)
      producer.produce('orders', 'from librdkafka')
      sys.exit(producer.flush(30))
      """;

  private static MockOAuth2Server provider;
  private static String tokenUrl;
  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    assumeTrue(Pods.areProcesses(), "The provider listens on loopback");
    provider = new MockOAuth2Server(new OAuth2Config());
    provider.start(InetAddress.getLoopbackAddress(), 0);
    String issuer = "http://127.0.0.1:" + provider.baseUrl().port() + "/realm";
    tokenUrl = issuer + "/token";
    System.setProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", tokenUrl);
    Castellan.install("--set", "oauthTokenUrls={" + tokenUrl + "}");
    cluster =
        TestCluster.start(
            NAMESPACE,
            TestCluster.nodes(1)
                + """
                superUsers: [platform]
                config: {group.initial.rebalance.delay.ms: 0, offsets.topic.num.partitions: 1}
                listeners:
                  - {name: sso, port: 9094, tls: true, authentication: oauth, oauth: {issuer: '%s', audience: kafka}}
                """
                    .formatted(issuer));
    cluster.topic("orders", "partitions: 1");
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
    if (provider != null) {
      provider.shutdown();
    }
  }

  @Test
  @Order(1)
  void aTokenGetsWhatItsKafkaUserAllowsAndAnInvalidOneIsRefused() {
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaUser",
            "billing",
            "authentication: none\naccess: [{topic: orders, allow: [read, write]}]"));
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "billing");

    Login billing = login("billing", "kafka");
    billing.write("orders", "paid");
    Command.attempt(
            Login.secret(NAMESPACE, "main-ca-cert").get("ca.crt"),
            "/usr/bin/python3",
            "-c",
            LIBRDKAFKA_PRODUCER,
            BOOTSTRAP,
            tokenUrl)
        .require();
    assertThat(cluster.read("orders", billing.java())).contains("paid", "from librdkafka");
    assertThat(billing.kcat("", "-L", "-m", "3").err()).contains("invalid_token");
    assertThatThrownBy(() -> login("stranger", "kafka").write("orders", "no"))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThatThrownBy(() -> login("billing", "other").write("orders", "no"))
        .isInstanceOf(SaslAuthenticationException.class);
    assertThat(cluster.log("main-nodes-0")).contains("its aud lacks").doesNotContain("eyJ");
    assertThat(cluster.exec("main-nodes-0", "", "sh", "-c", "kafka-topics.sh --list").require())
        .contains("orders");
  }

  @Test
  @Order(2)
  void theOperatorTheBackupARestoreAndConnectLogInToAnExternalCluster() {
    Login platform = login("platform", "kafka");
    platform.write("orders", "backed up");
    Secret secret = new Secret().edit().withNewMetadata().withName("login").endMetadata().build();
    secret.setStringData(Map.of("client.properties", platform.files().get("client.properties")));
    Kubernetes.namespace("oauth-user", Map.of());
    Kubernetes.CLIENT.resource(secret).inNamespace("oauth-user").create();
    try (Bucket store = new Bucket("oauth");
        TestCluster external = new TestCluster("oauth-user", "theirs")) {
      external.apply(
          """
          external: {bootstrapServers: '%s', clientSecret: login}
          backup: {%s, %s, exclude: ['etl-*']}
          """
              .formatted(BOOTSTRAP, store.accessFrom("oauth-user"), Backups.QUICK));
      Kubernetes.apply(
          "oauth-user",
          TestCluster.manifest(
              "KafkaConnect",
              "etl",
              "podTemplate: " + TestCluster.QUICK_POD.replace("name: kafka", "name: connect")));

      Backups.awaitCaughtUp(external);
      Backups.restore("oauth-user", "copy", "topics: [{name: orders, as: orders.copy}]");
      assertThat(cluster.read("orders.copy", platform.java())).contains("backed up");
      Kubernetes.awaitReady(KafkaConnect.class, "oauth-user", "etl");

      assertThat(
              List.of(
                  Castellan.log(),
                  external.log("etl-connect-0"),
                  external.log(Backups.workers(external).get(0).getMetadata().getName())))
          .noneMatch(log -> log.contains(CLIENT_SECRET) || log.contains("eyJ"));
      Kubernetes.delete(KafkaConnect.class, "oauth-user", "etl");
    }
  }

  @Test
  @Order(3)
  void aSuperUserCannotDeleteAManagedTopicAndIsNotLockedOutUnasked() {
    try (Admin platform = Admin.create(login("platform", "kafka").java())) {
      assertThat(Wait.result(platform.listTopics().names())).contains("orders");
      assertThatThrownBy(() -> Wait.result(platform.deleteTopics(List.of("orders")).all()))
          .isInstanceOf(TopicAuthorizationException.class);
    }

    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", "spec: {superUsers: []}");

    assertThat(
            Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "ChangeNeedsApproval")
                .message())
        .contains("spec.superUsers no longer has \"platform\"", "User:platform");
  }

  /** Java's client asks the provider with Kafka's own classes. kcat makes an unsigned token. */
  private static Login login(String client, String scope) {
    String ca = Login.secret(NAMESPACE, "main-ca-cert").get("ca.crt");
    Map<String, String> files =
        new HashMap<>(Login.anonymous(BOOTSTRAP, ca).replacing("=SSL", "=SASL_SSL").files());
    files.merge(
        "client.properties",
        """
            sasl.mechanism=OAUTHBEARER
            sasl.oauthbearer.token.endpoint.url=%s
            sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler
            sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required clientId="%s" clientSecret="%s" scope="%s";
            """
            .formatted(tokenUrl, client, CLIENT_SECRET, scope),
        String::concat);
    files.merge(
        "kcat.conf",
        """
        sasl.mechanism=OAUTHBEARER
        enable.sasl.oauthbearer.unsecure.jwt=true
        sasl.oauthbearer.config=principal=%s
        """
            .formatted(client),
        String::concat);
    return new Login(files);
  }
}
