package dev.castellan.operator.cluster.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.TestOperator;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The generated TLS files and settings, on real nodes. */
class CertificatesTest {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final String CLUSTER =
      """
      metadata: {name: main, namespace: kafka, annotations: {%s}}
      spec:
        pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
        certificates: {validity: 30d, caOverlap: 1d}
        authorization: none
        listeners:
          - {name: plain, port: 9092}
          - {name: internal, port: 9093, tls: true}
          - {name: mtls, port: 9094, authentication: mtls, clientCaSecret: company-ca}
          - {name: own-cert, port: 9095, tls: true, certificateSecret: served}
      """;

  /**
   * The operator starts in the past, so that what it issues later is valid on the nodes' real clock
   * too.
   */
  private static final ShiftedClock CLOCK = new ShiftedClock(Duration.ofDays(-25));

  private static final CertificateAuthority COMPANY =
      CertificateAuthority.create("Company", CLOCK.instant(), Duration.ofDays(100));

  private static MockApi api;
  private static TestOperator operator;
  private static SecureKafka kafka;

  @BeforeAll
  static void start() throws Exception {
    api = new MockApi();
    api.apply(KafkaCluster.class, CLUSTER.formatted(""));
    api.putSecret("kafka", "company-ca", Map.of("ca.crt", Pem.of(COMPANY.trusted())));
    api.putSecret(
        "kafka",
        "served",
        issue(COMPANY, CertificateSubject.listener("first", Set.of("localhost", "old.example")))
            .files());
    operator = new TestOperator(api, TestOperator.SETTINGS, CLOCK, () -> true);
    kafka = new SecureKafka(operator.kube());
  }

  @AfterAll
  static void stop() throws Exception {
    kafka.close();
    operator.close();
    api.close();
  }

  @Test
  void theOperatorReachesBrokersControllersAndTheGuard() throws Exception {
    assertThat(kafka.admin().describeCluster().nodes().get()).hasSize(2);
    assertThat(
            kafka
                .connections()
                .controllerAdmin(kafka.cluster())
                .describeMetadataQuorum()
                .quorumInfo()
                .get()
                .leaderId())
        .isZero();
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("https://" + kafka.address(1, ClusterNames.GUARD_PORT) + "/"))
            .build();
    assertThat(
            kafka
                .connections()
                .guardClient(kafka.cluster())
                .send(request, HttpResponse.BodyHandlers.discarding())
                .sslSession())
        .isPresent();
    assertThat(
            operator
                .kube()
                .meters()
                .get("castellan.kafka.calls")
                .tags("cluster", "main", "call", "describeMetadataQuorum")
                .counter()
                .count())
        .isPositive();
  }

  @Test
  void theGuardsPortRefusesAUsersCertificate() {
    CertificateAndKey impostor = issue(authorities().clients(), CertificateSubject.OPERATOR);
    assertThatThrownBy(() -> askGuard(impostor)).isInstanceOf(IOException.class);
  }

  @Test
  void clientsReachThePlainAndTheTlsListener() throws Exception {
    connect(Map.of("bootstrap.servers", kafka.address(0, 9092)));
    connect(tls(0, 9093, publicCa(), null));
  }

  @Test
  void mtlsAcceptsTheClientsCaAndTheUsersOwnButNoOther() throws Exception {
    connect(
        tls(
            0,
            9094,
            publicCa(),
            issue(authorities().clients(), CertificateSubject.client("alice"))));
    connect(tls(0, 9094, publicCa(), issue(COMPANY, CertificateSubject.client("bob"))));
    assertRefused(
        tls(
            0,
            9094,
            publicCa(),
            issue(
                CertificateAuthority.create("Foreign", Instant.now(), Duration.ofDays(1)),
                CertificateSubject.client("alice"))));
    assertRefused(tls(0, 9094, publicCa(), null));
  }

  @Test
  void noClientOrListenerCertificateOpensAnInternalListener() {
    CertificateAndKey impostor = issue(authorities().clients(), CertificateSubject.OPERATOR);
    String listener = kafka.secret("main-node-tls").get("listener-internal.pem");
    assertRefused(tls(0, ClusterNames.INTERNAL_PORT, publicCa(), impostor));
    assertRefused(tls(0, ClusterNames.CONTROLLER_PORT, publicCa(), impostor));
    assertRefused(
        tls(
            0,
            ClusterNames.INTERNAL_PORT,
            publicCa(),
            CertificateAndKey.read(listener, listener).orElseThrow()));
  }

  @Test
  void theUsersOwnCertificateIsServedAndReloadedEvenWithOtherNames() throws Exception {
    connect(tls(1, 9095, Pem.of(COMPANY.trusted()), null));
    CertificateAuthority next =
        CertificateAuthority.create("Next", Instant.now(), Duration.ofDays(100));
    assertRefused(tls(1, 9095, Pem.of(next.trusted()), null));
    api.putSecret(
        "kafka",
        "served",
        issue(next, CertificateSubject.listener("second", Set.of("localhost"))).files());
    kafka.reconcile();
    connect(tls(1, 9095, Pem.of(next.trusted()), null));
  }

  @Test
  void renewalAndCaReplacementUnderTrafficLoseNothing() throws Exception {
    kafka
        .admin()
        .createTopics(List.of(new NewTopic("traffic", Map.of(0, List.of(0, 1)))))
        .all()
        .get();
    String oldCa = publicCa();
    CertificateAndKey oldUser = issue(authorities().clients(), CertificateSubject.client("alice"));
    CertificateAndKey oldOperator =
        CertificateAndKey.read(kafka.secret("main-operator-tls")).orElseThrow();
    Map<String, Object> settings = new HashMap<>(tls(0, 9094, oldCa, oldUser));
    // Idle connections close at once, so most records need a new handshake.
    settings.put("connections.max.idle.ms", 1000);
    List<Future<?>> sent = new CopyOnWriteArrayList<>();
    ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      // A second batch could overtake a first that the new leader refuses, and block the partition.
      sent.add(producer.send(new ProducerRecord<>("traffic", "record")));
      sent.get(0).get();
      traffic.scheduleWithFixedDelay(
          () -> sent.add(producer.send(new ProducerRecord<>("traffic", "record"))),
          0,
          20,
          TimeUnit.MILLISECONDS);
      renewByItself();
      replaceCaOneNodeAtATime(oldCa, oldUser);
      // A node that starts now has only the new CA, and must reach the controller and the leader.
      kafka.restart(1);
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(
              () ->
                  kafka
                          .admin()
                          .describeTopics(List.of("traffic"))
                          .allTopicNames()
                          .get()
                          .get("traffic")
                          .partitions()
                          .get(0)
                          .isr()
                          .size()
                      == 2);
      traffic.shutdown();
      assertThat(traffic.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      for (Future<?> record : sent) {
        record.get();
      }
    } finally {
      traffic.shutdownNow();
    }
    TopicPartition partition = new TopicPartition("traffic", 0);
    assertThat(
            kafka
                .admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset())
        .isPositive()
        .isEqualTo(sent.size());
    assertRefused(tls(0, ClusterNames.INTERNAL_PORT, oldCa, oldOperator));
    CertificateAndKey newOperator =
        CertificateAndKey.read(kafka.secret("main-operator-tls")).orElseThrow();
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> askGuard(newOperator).contains("principal=User%3Aalice"));

    CLOCK.advance(Duration.ofDays(1));
    kafka.reconcile();
    assertRefused(tls(0, 9094, oldCa, oldUser));
    connect(
        tls(0, 9094, oldCa, issue(authorities().clients(), CertificateSubject.client("alice"))));
  }

  private static void renewByItself() throws Exception {
    double before = expiry("node");
    CLOCK.advance(Duration.ofDays(21));
    String supplied = kafka.secret("main-node-tls").get("listener-own-cert.pem");
    // As for a paused cluster. Applying the spec then finds nothing to add.
    kafka.access().renew(kafka.cluster(), SecureKafka.NODES);
    Map<String, String> renewed = kafka.secret("main-node-tls");
    assertThat(renewed).containsEntry("listener-own-cert.pem", supplied);
    kafka.reconcile();
    assertThat(kafka.secret("main-node-tls")).isEqualTo(renewed);
    assertThat(expiry("node") - before).isGreaterThanOrEqualTo(Duration.ofDays(20).toSeconds());
    assertThat(expiry("listener/mtls")).isEqualTo(expiry("node"));
    assertThat(expiry("admin")).isEqualTo(expiry("node"));
    await()
        .atMost(PATIENCE)
        .until(() -> kafka.access().confirm(kafka.cluster(), SecureKafka.NODES).isEmpty());
  }

  private static void replaceCaOneNodeAtATime(String oldCa, CertificateAndKey oldUser)
      throws Exception {
    KafkaCluster cluster =
        api.apply(KafkaCluster.class, CLUSTER.formatted("castellan.dev/replace-ca: once"));
    kafka.access().ensure(cluster, ClientAccess.of(cluster.spec()), SecureKafka.NODES);
    kafka.mount(0);
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(kafka.access().confirm(cluster, SecureKafka.NODES))
                    .hasValueSatisfying(
                        message ->
                            assertThat(message)
                                .contains("main-nodes-1")
                                .doesNotContain("main-nodes-0")));
    kafka.access().ensure(cluster, ClientAccess.of(cluster.spec()), SecureKafka.NODES);
    assertThat(Pem.certificates(publicCa()))
        .as("the old CA stays while a node is behind")
        .hasSize(2);
    CertificateAndKey newUser = issue(authorities().clients(), CertificateSubject.client("alice"));
    CertificateAndKey newOperator =
        CertificateAndKey.read(kafka.secret("main-operator-tls")).orElseThrow();
    for (int node : List.of(0, 1)) {
      connect(tls(node, 9094, oldCa, oldUser));
      connect(tls(node, 9094, publicCa(), newUser));
      connect(tls(node, ClusterNames.INTERNAL_PORT, publicCa(), newOperator));
    }
    CLOCK.advance(Duration.ofMinutes(1));
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              kafka.reconcile();
              kafka.access().confirm(cluster, SecureKafka.NODES);
              return Pem.certificates(publicCa()).size() == 1;
            });
    assertThat(publicCa()).isNotEqualTo(oldCa);
    connect(tls(1, 9094, oldCa, oldUser));
    connect(tls(1, 9094, publicCa(), newUser));
  }

  /** Node 0's record of use. */
  private static String askGuard(CertificateAndKey credential) throws Exception {
    URI use = URI.create("https://" + kafka.address(0, ClusterNames.GUARD_PORT) + "/v1/use");
    return HttpClient.newBuilder()
        .sslContext(credential.tls(Pem.certificates(publicCa())))
        .build()
        .send(HttpRequest.newBuilder(use).build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }

  private static double expiry(String certificate) {
    return operator
        .kube()
        .meters()
        .get("castellan.certificate.expiry")
        .tag("certificate", certificate)
        .gauge()
        .value();
  }

  private static String publicCa() {
    return kafka.secret("main-ca-cert").get("ca.crt");
  }

  private static ClusterAuthorities authorities() {
    return ClusterAuthorities.read(kafka.secret("main-ca")).orElseThrow();
  }

  private static CertificateAndKey issue(CertificateAuthority ca, CertificateSubject subject) {
    return ca.issue(subject, Instant.now(), Duration.ofDays(1));
  }

  private static Map<String, Object> tls(
      int node, int port, String trusted, CertificateAndKey credential) {
    Map<String, String> secret = new HashMap<>(Map.of("ca.crt", trusted));
    if (credential != null) {
      secret.putAll(credential.files());
    }
    Map<String, Object> settings = new HashMap<>(ExternalSettings.of(secret));
    settings.put("bootstrap.servers", kafka.address(node, port));
    return settings;
  }

  private static void connect(Map<String, Object> settings) throws Exception {
    try (Admin admin = Admin.create(settings)) {
      assertThat(admin.describeCluster().clusterId().get()).isNotEmpty();
    }
  }

  private static void assertRefused(Map<String, Object> settings) {
    assertThatThrownBy(() -> connect(settings))
        .hasCauseInstanceOf(SslAuthenticationException.class);
  }
}
