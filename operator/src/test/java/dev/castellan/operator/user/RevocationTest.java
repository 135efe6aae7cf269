package dev.castellan.operator.user;

import static dev.castellan.operator.user.UserRig.assertDenied;
import static dev.castellan.operator.user.UserRig.assertNoLogin;
import static dev.castellan.operator.user.UserRig.assertWrites;
import static dev.castellan.operator.user.UserRig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.broker.testing.Clients;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserStatus;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Credentials that have ended, on real nodes without ACLs, where nothing else would stop them. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RevocationTest {
  private static final String CLUSTER =
      """
      metadata: {name: main, namespace: kafka, annotations: {%s}}
      spec:
        pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
        authorization: none
        tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]
        listeners:
          - {name: scram, port: 9093, tls: true, authentication: scram-sha-512}
          - {name: mtls, port: 9094, authentication: mtls, clientCaSecret: company}
          - {name: own, port: 9095, tls: true, authentication: scram-sha-512, certificateSecret: own}
      """;
  private static final String TOPIC = "orders";
  private static final String MTLS = "authentication: mtls";
  private static final Duration YEAR = Duration.ofDays(365);

  /** Another cluster's clients CA, whose name is of the same form as this one's. */
  private static final CertificateAuthority COMPANY =
      ClusterAuthorities.create(Instant.now(), YEAR).clients();

  private static UserRig rig;
  private static MockApi api;

  @BeforeAll
  static void start() throws Exception {
    api = new MockApi();
    api.createNamespace("kafka", Map.of());
    api.putSecret("kafka", "company", Map.of("ca.crt", Pem.of(COMPANY.trusted())));
    api.putSecret(
        "kafka",
        "own",
        COMPANY
            .issue(CertificateSubject.listener("own", Set.of("localhost")), Instant.now(), YEAR)
            .files());
    rig = new UserRig(api, CLUSTER.formatted(""));
    rig.kafka.admin().createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
  }

  @Order(1)
  @Test
  void anUpgradeKeepsTheCertificatesOfLiveUsersAndRefusesTheOthers() throws Exception {
    CertificateAndKey live = firstReleaseUser("live", MTLS);
    CertificateAndKey stalled = firstReleaseUser("stalled", MTLS + ", quotas: {produceRate: 0}");
    CertificateAndKey renewed =
        clientsCa().issue(CertificateSubject.client("live"), Instant.now(), YEAR);
    CertificateAndKey predecessor =
        clientsCa().issue(CertificateSubject.client("live"), Instant.now().minusSeconds(60), YEAR);
    CertificateAndKey deleted =
        clientsCa().issue(CertificateSubject.client("deleted"), Instant.now(), YEAR);
    assertWrites(presenting(deleted), TOPIC);

    try (Producer<String, String> steady = producer(presenting(live));
        Producer<String, String> refusedSpec = producer(presenting(stalled))) {
      rig.startUsers();
      patiently()
          .until(
              () -> {
                send(steady);
                send(refusedSpec);
                return MarkerCache.read(rig.kafka.admin()).clientsCa() != null;
              });
      assertDenied(presenting(deleted), TOPIC);
      assertDenied(presenting(predecessor), TOPIC);
      presenting(renewed).write(TOPIC, "x");
      send(refusedSpec);
      send(steady);

      rotate("live", MTLS);
      assertDeniedOn(steady);
      assertDenied(presenting(renewed), TOPIC);
      assertWrites(rig.clients("kafka", "live"), TOPIC);
    }
  }

  @Order(2)
  @Test
  void aCertificateEndsWithItsUserOnOpenConnectionsAndOnTheController() throws Exception {
    rig.ready("kafka", "app", MTLS);
    Clients first = rig.clients("kafka", "app").named("retrying");
    Clients foreign =
        presenting(COMPANY.issue(CertificateSubject.client("app"), Instant.now(), YEAR));
    assertWrites(foreign, TOPIC);
    try (Producer<String, String> open = producer(first);
        Admin admin = Admin.create(first.settings())) {
      send(open);
      admin.createTopics(List.of(new NewTopic("before", 1, (short) 1))).all().get();

      rig.delete("kafka", "app");
      assertDeniedOn(open);
      assertThatThrownBy(
              () -> admin.createTopics(List.of(new NewTopic("after", 1, (short) 1))).all().get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      assertDenied(foreign, TOPIC);
      presenting(COMPANY.issue(CertificateSubject.client("unmanaged"), Instant.now(), YEAR))
          .write(TOPIC, "x");

      Instant denied = Instant.now();
      assertDeniedOn(open);
      assertThat(
              new GuardClient(rig.connections)
                  .use(rig.kafka.cluster(), Map.of(0, "localhost", 1, "localhost"), List.of(TOPIC))
                  .clients(TOPIC))
          .anyMatch(use -> use.clientId().equals("retrying") && use.lastUse().isAfter(denied));

      rig.ready("kafka", "app", MTLS);
      Clients second = rig.clients("kafka", "app");
      assertWrites(second, TOPIC);
      assertDeniedOn(open);

      rig.ready("kafka", "app", "authentication: scram-sha-512");
      assertDenied(second, TOPIC);
    }
  }

  @Order(3)
  @Test
  void anOpenConnectionHasAccessOnlyWhileItsPasswordIsTheUsers() throws Exception {
    api.putSecret("kafka", "given", Map.of("password", "the-same"));
    rig.ready("kafka", "scram", "passwordSecret: given");
    rig.ready("kafka", "rotated", "");
    assertWrites(rig.clients("kafka", "rotated"), TOPIC);
    try (Producer<String, String> open = producer(rig.clients("kafka", "scram"));
        Producer<String, String> leaked = producer(rig.clients("kafka", "rotated"));
        Admin admin = Admin.create(rig.clients("kafka", "scram").settings())) {
      send(open);
      admin.createTopics(List.of(new NewTopic("allowed", 1, (short) 1))).all().get();
      send(leaked);
      rig.delete("kafka", "scram");
      assertDeniedOn(open);
      assertThatThrownBy(
              () ->
                  admin.createTopics(List.of(new NewTopic("forwarded", 1, (short) 1))).all().get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      rig.ready("kafka", "scram", "");
      assertDeniedOn(open);
      rig.ready("kafka", "scram", "passwordSecret: given");
      patiently().ignoreExceptions().untilAsserted(() -> send(open));

      rotate("rotated", "");
      assertDeniedOn(leaked);
      assertWrites(rig.clients("kafka", "rotated"), TOPIC);
    }
  }

  @Order(4)
  @Test
  void aConnectionThatOutlivedItsPasswordEndsWithARotation() throws Exception {
    String spec = "passwordSecret: changing";
    rig.putSecret("kafka", "changing", "leaked");
    rig.ready("kafka", "changed", spec);
    assertWrites(rig.clients("kafka", "changed"), TOPIC);
    try (Producer<String, String> open = producer(rig.clients("kafka", "changed"))) {
      send(open);
      rig.putSecret("kafka", "changing", "fresh");
      patiently().until(() -> rig.secret("kafka", "changed").get("password").equals("fresh"));
      assertWrites(rig.clients("kafka", "changed"), TOPIC);
      send(open);

      api.apply(
          KafkaUser.class,
          "metadata: {name: changed, namespace: kafka, annotations: {%s: now}}\nspec: {%s}"
              .formatted(Annotations.ROTATE, spec));
      assertDeniedOn(open);
    }
  }

  @Order(4)
  @Test
  void aPausedUserOfTheSameNameKeepsNoEarlierCredentialAlive() throws Exception {
    rig.ready("kafka", "again", MTLS);
    Clients earlier = rig.clients("kafka", "again");
    assertWrites(earlier, TOPIC);

    rig.stopUsers();
    var resource = api.client().resources(KafkaUser.class).inNamespace("kafka").withName("again");
    resource.patch(
        PatchContext.of(PatchType.JSON),
        "[{\"op\": \"remove\", \"path\": \"/metadata/finalizers\"}]");
    resource.delete();
    api.apply(
        KafkaUser.class,
        "metadata: {name: again, namespace: kafka, annotations: {%s: 'true'}}\nspec: {%s}"
            .formatted(Annotations.PAUSED, MTLS));
    rig.startUsers();
    assertDenied(earlier, TOPIC);
  }

  @Order(4)
  @Test
  void aUserOfTheSameNameWhoseSecretIsRefusedKeepsNoEarlierCredentialAlive() throws Exception {
    Map<String, String> replaced = Map.of("full-mtls", MTLS, "full-scram", "");
    Map<String, String> live = Map.of("full-live-mtls", MTLS, "full-live-scram", "");
    replaced.forEach((name, spec) -> rig.ready("kafka", name, spec));
    live.forEach((name, spec) -> rig.ready("kafka", name, spec));
    Clients mtls = rig.clients("kafka", "full-mtls");
    Clients scram = rig.clients("kafka", "full-scram");
    List<Clients> kept =
        List.of(rig.clients("kafka", "full-live-mtls"), rig.clients("kafka", "full-live-scram"));
    assertWrites(mtls, TOPIC);
    assertWrites(scram, TOPIC);

    rig.stopUsers();
    live.keySet()
        .forEach(name -> api.client().secrets().inNamespace("kafka").withName(name).delete());
    replaced.forEach(
        (name, spec) -> {
          api.client()
              .resource(rig.user("kafka", name))
              .patch(
                  PatchContext.of(PatchType.JSON),
                  "[{\"op\": \"remove\", \"path\": \"/metadata/finalizers\"}]");
          rig.delete("kafka", name);
          rig.apply("kafka", name, spec);
        });
    api.fail(request -> request.matches("(POST|PUT) .*/kafka/secrets.*"), 403);
    try {
      rig.startUsers();
      assertDenied(mtls, TOPIC);
      assertNoLogin(scram);
      live.keySet().forEach(name -> rig.awaitReason("kafka", name, Reason.NOT_ALLOWED));
      kept.forEach(onlyLostItsSecret -> assertWrites(onlyLostItsSecret, TOPIC));
    } finally {
      api.fail(request -> false);
    }
    for (String name : replaced.keySet()) {
      rig.awaitReason("kafka", name, Reason.IN_SYNC);
      assertWrites(rig.clients("kafka", name), TOPIC);
    }
    assertDenied(mtls, TOPIC);
  }

  @Order(4)
  @Test
  void aListenersOwnCertificateWithoutACaGivesTheUserNone() {
    rig.apply("kafka", "outside", "listener: own");
    assertThat(rig.awaitReason("kafka", "outside", Reason.IN_SYNC))
        .contains("clients need ca.crt in the Secret own");
    assertThat(rig.secret("kafka", "outside")).doesNotContainKey("ca.crt");
  }

  @Order(5)
  @Test
  void aReplacedCaKeepsTheEarlierCertificate() throws Exception {
    rig.ready("kafka", "steady", MTLS);
    CertificateAndKey before = CertificateAndKey.read(rig.secret("kafka", "steady")).orElseThrow();
    api.apply(KafkaCluster.class, CLUSTER.formatted(Annotations.REPLACE_CA + ": once"));
    rig.kafka.reconcile();
    rig.ready("kafka", "steady", MTLS + ", listener: mtls");
    CertificateAndKey after = CertificateAndKey.read(rig.secret("kafka", "steady")).orElseThrow();
    assertThat(clientsCa().signed(after.certificate())).isTrue();
    presenting(before).write(TOPIC, "x");
    presenting(after).write(TOPIC, "x");

    rotate("steady", MTLS);
    assertDenied(presenting(before), TOPIC);
    assertDenied(presenting(after), TOPIC);
  }

  @Order(6)
  @Test
  void usersThatWentMeanwhileAreRemovedAndComeBackWithTheirSecrets() throws Exception {
    rig.ready("kafka", "kept-scram", "access: [{topic: orders, allow: [write]}]");
    rig.ready("kafka", "kept-mtls", MTLS);
    Clients scram = rig.clients("kafka", "kept-scram");
    Clients mtls = rig.clients("kafka", "kept-mtls");
    var password = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4100);
    rig.kafka
        .admin()
        .alterUserScramCredentials(
            List.of(new UserScramCredentialUpsertion("by-hand", password, "pw")))
        .all()
        .get();

    rig.stopUsers();
    for (KafkaUser user :
        api.client().resources(KafkaUser.class).inNamespace("kafka").list().getItems()) {
      api.client()
          .resource(user)
          .patch(
              PatchContext.of(PatchType.JSON),
              "[{\"op\": \"add\", \"path\": \"/metadata/finalizers\", \"value\": []}]");
      api.client().resource(user).delete();
    }
    rig.startUsers();
    assertNoLogin(scram);
    assertDenied(mtls, TOPIC);
    patiently()
        .until(
            () ->
                api.events("kafka", "main").stream()
                    .anyMatch(event -> event.contains("kafka/kept-mtls is gone")));
    assertThat(rig.held("kept-scram")).isEqualTo(UserState.NONE);
    assertThat(rig.held("by-hand").scramIterations()).isEqualTo(4100);

    // One Secret is back before its user, and the other is applied over a new one.
    var secrets = api.client().secrets().inNamespace("kafka");
    Secret backup = secrets.withName("kept-scram").get();
    secrets.withName("kept-scram").delete();
    secrets
        .withName("kept-mtls")
        .unlock()
        .accept(secret -> secret.getMetadata().setOwnerReferences(List.of()));
    rig.stopUsers();
    rig.startUsers();
    rig.ready("kafka", "kept-mtls", MTLS);
    rig.ready("kafka", "kept-scram", "");
    secrets.withName("kept-scram").unlock().accept(secret -> secret.setData(backup.getData()));
    assertWrites(scram, TOPIC);
    assertWrites(mtls, TOPIC);
  }

  @Test
  void aSwitchToNoneEndsThePasswordAndRemovesTheSecret() throws Exception {
    rig.ready("kafka", "switched", "");
    Clients before = rig.clients("kafka", "switched");
    assertWrites(before, TOPIC);
    assertThat(rig.ready("kafka", "switched", "authentication: none").status().secret()).isNull();
    assertThat(rig.secret("kafka", "switched")).isEmpty();
    UserRig.assertNoLogin(before);
  }

  @Test
  void aUserWithoutCredentialsLeavesThoseFromElsewhereAlone() throws Exception {
    String name = "Jane Doe|7@example.com";
    UserState password = UserState.NONE.withScram(8192);
    new KafkaUserClient(rig.kafka.admin())
        .apply(
            Stream.of(name, "visitor.taken")
                .map(
                    one ->
                        new KafkaUserClient.Write(
                            new UserChange(one, UserState.NONE, password), "theirs"))
                .toList());
    api.createNamespace("visitor", Map.of("kafka", "main"));
    patiently().until(() -> rig.held("visitor.taken").equals(password));
    rig.apply("visitor", "taken", "cluster: {name: main, namespace: kafka}, authentication: none");
    rig.ready(
        "kafka",
        "jane",
        "authentication: none, principalName: '%s', access: [{topic: orders, allow: [write]}], quotas: {requestPercentage: 90}"
            .formatted(name));
    patiently()
        .until(() -> rig.held(name).acls().size() == 1 && rig.held(name).quotas().size() == 1);
    assertThat(rig.secret("kafka", "jane")).isEmpty();
    rig.awaitReason("visitor", "taken", Reason.NAME_CONFLICT);

    rig.delete("kafka", "jane");
    patiently().until(() -> rig.held(name).equals(password));
    patiently().until(() -> MarkerCache.read(rig.kafka.admin()).user(name) == null);
    assertWrites(
        presenting(COMPANY.issue(CertificateSubject.client(name), Instant.now(), YEAR)), TOPIC);
  }

  /** A bound user and its Secret, as release 0.1.0 left them. */
  private static CertificateAndKey firstReleaseUser(String name, String spec) {
    rig.apply("kafka", name, spec);
    KafkaUser user = rig.user("kafka", name);
    user.setStatus(
        new KafkaUserStatus(
            null, null, new ClusterRef("main", "kafka"), name, name, null, null, null));
    api.client().resource(user).updateStatus();
    CertificateAndKey credential =
        clientsCa().issue(CertificateSubject.client(name), Instant.now(), YEAR);
    api.client()
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace("kafka")
                .withName(name)
                .withLabels(UserSecrets.LABELS)
                .endMetadata()
                .withData(Secrets.data(credential.files()))
                .build())
        .create();
    return credential;
  }

  private static void rotate(String name, String spec) {
    Map<String, String> before = rig.secret("kafka", name);
    api.apply(
        KafkaUser.class,
        "metadata: {name: %s, namespace: kafka, annotations: {castellan.dev/rotate: once}}\nspec: {%s}"
            .formatted(name, spec));
    patiently().until(() -> !rig.secret("kafka", name).equals(before));
  }

  private static CertificateAuthority clientsCa() {
    return ClusterAuthorities.read(rig.secret("kafka", "main-ca")).orElseThrow().clients();
  }

  private static Clients presenting(CertificateAndKey credential) {
    return new Clients(
        Map.of(
            "bootstrap.servers", rig.kafka.address(0, 9094),
            "security.protocol", "SSL",
            "ssl.truststore.type", "PEM",
            "ssl.truststore.certificates", rig.secret("kafka", "main-ca-cert").get("ca.crt"),
            "ssl.keystore.type", "PEM",
            "ssl.keystore.key", Pem.of(credential.key()),
            "ssl.keystore.certificate.chain", Pem.of(credential.chain())));
  }

  private static Producer<String, String> producer(Clients clients) {
    return clients.with("enable.idempotence", false).with("retries", 0).producer();
  }

  private static void send(Producer<String, String> producer) throws Exception {
    producer.send(new ProducerRecord<>(TOPIC, "x")).get();
  }

  private static void assertDeniedOn(Producer<String, String> open) {
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> send(open))
                    .hasCauseInstanceOf(TopicAuthorizationException.class));
  }
}
