package dev.castellan.operator.kafka.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Connections to a Kafka that someone else runs, over each protocol. */
class ExternalConnectionsTest {
  private static final String PASSWORD = "p\"a\\ss = word";
  private static final CertificateAuthority CA =
      CertificateAuthority.create("Theirs", Instant.now(), Duration.ofDays(1));
  private static final String CA_CRT = Pem.of(CA.trusted());
  private static final Map<String, Integer> PORTS =
      Stream.of("TLS", "MTLS", "SASL", "SASLTLS")
          .collect(Collectors.toMap(name -> name, name -> FreePorts.next()));
  private static final ShiftedClock CLOCK = new ShiftedClock(Duration.ZERO);

  private static EmbeddedKafka kafka;
  private static MockApi api;
  private static TestOperator operator;
  private static SecretKafkaConnections connections;

  @BeforeAll
  static void start() throws Exception {
    CertificateAndKey server =
        CA.issue(
            CertificateSubject.listener("theirs", Set.of("localhost")),
            Instant.now(),
            Duration.ofDays(1));
    Map<String, String> settings =
        new HashMap<>(
            ExternalSettings.of(
                Map.of(
                    "ca.crt",
                    CA_CRT,
                    "tls.key",
                    Pem.of(server.key()),
                    "tls.crt",
                    Pem.of(server.chain()))));
    settings.remove("security.protocol");
    settings.put(
        "listener.security.protocol.map",
        "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:PLAINTEXT,TLS:SSL,MTLS:SSL,SASL:SASL_PLAINTEXT,SASLTLS:SASL_SSL");
    settings.put("listener.name.mtls.ssl.client.auth", "required");
    settings.put("listener.name.sasl.sasl.enabled.mechanisms", "PLAIN");
    settings.put(
        "listener.name.sasl.plain.sasl.jaas.config",
        ClientConfigText.PLAIN_MODULE + " required user_admin=\"plain\";");
    settings.put("listener.name.sasltls.sasl.enabled.mechanisms", "SCRAM-SHA-256,SCRAM-SHA-512");
    settings.put(
        "listener.name.sasltls.scram-sha-256.sasl.jaas.config",
        ClientConfigText.SCRAM_MODULE + " required;");
    settings.put(
        "listener.name.sasltls.scram-sha-512.sasl.jaas.config",
        ClientConfigText.SCRAM_MODULE + " required;");
    kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .settings(settings)
            .extraListeners(
                id -> PORTS.keySet().stream().map(name -> name + "://" + address(name)).toList())
            .start();
    for (ScramMechanism mechanism :
        List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
      kafka
          .admin()
          .alterUserScramCredentials(
              List.of(
                  new UserScramCredentialUpsertion(
                      "admin", new ScramCredentialInfo(mechanism, 4096), PASSWORD)))
          .all()
          .get();
    }
    api = new MockApi();
    operator = new TestOperator(api, TestOperator.SETTINGS, CLOCK, () -> true);
    connections = TestWiring.connections(operator.kube());
  }

  @AfterAll
  static void stop() throws Exception {
    connections.close();
    operator.close();
    api.close();
    kafka.close();
  }

  @Test
  void plaintextNeedsNoSecret() {
    assertConnects(
        api.apply(
            KafkaCluster.class,
            "metadata: {name: open, namespace: kafka}\nspec: {external: {bootstrapServers: '%s'}}"
                .formatted(kafka.bootstrapServers())));
    assertThat(
            operator
                .kube()
                .meters()
                .get("castellan.kafka.calls")
                .tags("cluster", "open", "call", "describeCluster")
                .counter()
                .count())
        .isPositive();
  }

  @Test
  void aClientMakesNoCallOnceTheLeaseHasLapsed() throws Exception {
    AtomicBoolean lapsed = new AtomicBoolean();
    LeaderLease leadership =
        new LeaderLease() {
          @Override
          public boolean confirm() {
            return !lapsed.get();
          }

          @Override
          public boolean lapsed() {
            return lapsed.get();
          }
        };
    try (TestOperator paused = new TestOperator(api, TestOperator.SETTINGS, CLOCK, leadership);
        SecretKafkaConnections its = TestWiring.connections(paused.kube())) {
      Admin admin = its.admin(cluster("lapsing", address("TLS"), Map.of("ca.crt", CA_CRT)));
      assertThat(admin.describeCluster().clusterId().get()).isEqualTo(kafka.clusterId());

      lapsed.set(true);
      assertThatThrownBy(() -> admin.createTopics(List.of(new NewTopic("stale", 1, (short) 1))))
          .isInstanceOf(ClusterUnavailableException.class);
    }
  }

  @Test
  void tlsChecksTheServersCertificate() {
    assertConnects(cluster("tls", address("TLS"), Map.of("ca.crt", CA_CRT)));
    KafkaCluster foreign =
        cluster(
            "foreign",
            address("TLS"),
            Map.of(
                "ca.crt",
                Pem.of(
                    CertificateAuthority.create("Other", Instant.now(), Duration.ofDays(1))
                        .trusted())));
    assertThatThrownBy(() -> connections.admin(foreign).describeCluster().clusterId().get())
        .hasCauseInstanceOf(SslAuthenticationException.class);
  }

  @Test
  void mtlsTakesAKeyAsCertManagerWritesIt() throws IOException {
    CertificateAndKey client =
        CA.issue(CertificateSubject.client("admin"), Instant.now(), Duration.ofDays(1));
    assertConnects(
        cluster(
            "mtls",
            address("MTLS"),
            Map.of("ca.crt", CA_CRT, "tls.crt", Pem.of(client.chain()), "tls.key", sec1(client))));
  }

  @Test
  void saslWorksFromKeysAndFromAPropertiesFile() {
    assertConnects(
        cluster(
            "scram512",
            address("SASLTLS"),
            Map.of("ca.crt", CA_CRT, "username", "admin\n", "password", PASSWORD + "\n")));
    assertConnects(
        cluster(
            "scram256",
            address("SASLTLS"),
            Map.of(
                "ca.crt",
                CA_CRT,
                "username",
                "admin",
                "password",
                PASSWORD,
                "sasl.mechanism",
                "SCRAM-SHA-256")));
    assertConnects(
        cluster(
            "plain",
            address("SASL"),
            Map.of(
                "client.properties",
                "# theirs\r\nsecurity.protocol=SASL_PLAINTEXT\r\nsasl.jaas.config="
                    + ClientConfigText.PLAIN_MODULE
                    + " required username='admin' password='plain';\r\n")));
  }

  @Test
  void aChangedSecretGivesANewClientAndAnUnreachableApiServerKeepsIt() {
    KafkaCluster cluster =
        cluster(
            "rotating",
            address("SASLTLS"),
            Map.of("ca.crt", CA_CRT, "username", "admin", "password", "wrong"));
    assertThatThrownBy(() -> connections.admin(cluster).describeCluster().clusterId().get())
        .hasCauseInstanceOf(SaslAuthenticationException.class);
    api.putSecret(
        "kafka", "rotating", Map.of("ca.crt", CA_CRT, "username", "admin", "password", PASSWORD));
    assertConnects(cluster);
    Admin admin = connections.admin(cluster);
    api.fail(request -> request.endsWith("/secrets/rotating"));
    CLOCK.advance(Duration.ofMinutes(1));
    assertThat(connections.admin(cluster)).isSameAs(admin);
  }

  @Test
  void aClientGoesBackToTheBootstrapAddressesOnlyWhenItsNodesAreGone() throws Exception {
    KafkaCluster steady = cluster("steady", address("TLS"), Map.of("ca.crt", CA_CRT));
    assertConnects(steady);
    Admin unused = connections.admin(steady);
    String before = "localhost:" + FreePorts.next();
    String after = "localhost:" + FreePorts.next();
    KafkaCluster moving = cluster("moving", before + "," + after, Map.of());
    try (EmbeddedKafka first = listeningAt(before)) {
      assertConnects(moving, first);
    }

    try (EmbeddedKafka second = listeningAt(after)) {
      assertConnects(moving, second);
    }

    assertThat(connections.admin(steady)).isSameAs(unused);
  }

  @Test
  void whatCannotWorkIsExplainedWithoutQuotingTheSecret() {
    assertUnavailable(
        cluster("reporter", address("TLS"), Map.of("metric.reporters", "com.example.Hidden")),
        "spec.external.clientSecret",
        "metric.reporters");
    assertUnavailable(
        cluster("garbled", address("TLS"), Map.of("ca.crt", "Hidden")), "garbled", "PEM");
    assertUnavailable(cluster("portless", "localhost", Map.of()), "spec.external.bootstrapServers");
    assertUnavailable(
        api.apply(
            KafkaCluster.class,
            "metadata: {name: lacking, namespace: kafka}\nspec: {external: {bootstrapServers: '%s', clientSecret: nowhere}}"
                .formatted(address("TLS"))),
        "nowhere",
        "does not exist");
  }

  /** The form "EC PRIVATE KEY", which Kafka cannot read. */
  private static String sec1(CertificateAndKey credential) throws IOException {
    var info = org.bouncycastle.asn1.pkcs.PrivateKeyInfo.getInstance(credential.key().getEncoded());
    var key =
        new org.bouncycastle.asn1.sec.ECPrivateKey(
            256,
            ((java.security.interfaces.ECPrivateKey) credential.key()).getS(),
            info.getPrivateKeyAlgorithm().getParameters());
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(
          new org.bouncycastle.util.io.pem.PemObject("EC PRIVATE KEY", key.getEncoded()));
    }
    return text.toString();
  }

  private static String address(String listener) {
    return "localhost:" + PORTS.get(listener);
  }

  private static KafkaCluster cluster(String name, String address, Map<String, String> secret) {
    api.putSecret("kafka", name, secret);
    return api.apply(
        KafkaCluster.class,
        "metadata: {name: %s, namespace: kafka}\nspec: {external: {bootstrapServers: '%s', clientSecret: %1$s}}"
            .formatted(name, address));
  }

  private static EmbeddedKafka listeningAt(String address) {
    return EmbeddedKafka.builder()
        .withoutGuard()
        .setting(
            "listener.security.protocol.map",
            "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:PLAINTEXT,OPEN:PLAINTEXT")
        .extraListeners(id -> List.of("OPEN://" + address))
        .start();
  }

  private static void assertConnects(KafkaCluster cluster) {
    assertConnects(cluster, kafka);
  }

  private static void assertConnects(KafkaCluster cluster, EmbeddedKafka to) {
    DescribeClusterOptions briefly = new DescribeClusterOptions().timeoutMs(3_000);
    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptionsInstanceOf(ExecutionException.class)
        .until(
            () -> connections.admin(cluster).describeCluster(briefly).clusterId().get(),
            to.clusterId()::equals);
  }

  private static void assertUnavailable(KafkaCluster cluster, String... words) {
    assertThatThrownBy(() -> connections.admin(cluster))
        .isInstanceOf(ClusterUnavailableException.class)
        .hasMessageContainingAll(words)
        .hasMessageNotContaining("Hidden")
        .hasNoCause();
  }
}
