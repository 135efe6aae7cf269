package dev.castellan.operator.user;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.castellan.broker.testing.Clients;
import dev.castellan.core.access.ClientFiles;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.pki.Credential;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * KafkaUsers against real nodes that deny by default. Clients connect with nothing but a user's
 * client.properties.
 */
class UsersTest {
  private static final String CLUSTER =
      """
      metadata: {name: main, namespace: kafka}
      spec:
        pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
        authorization: acl
        tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]
        listeners:
          - {name: scram, port: 9093, tls: true, authentication: scram-sha-512}
          - {name: mtls, port: 9094, authentication: mtls}
          - {name: clear, port: 9095, authentication: scram-sha-512}
      """;
  private static final String TENANT = "cluster: {name: main, namespace: kafka}, ";

  private static MockApi api;
  private static TestOperator operator;
  private static SecureKafka kafka;
  private static AutoCloseable feature;

  @BeforeAll
  static void start() throws Exception {
    api = new MockApi();
    List.of("kafka", "shop", "shop-eu", "leaving")
        .forEach(namespace -> api.createNamespace(namespace, Map.of("kafka", "main")));
    api.createNamespace("stranger", Map.of());
    api.apply(KafkaCluster.class, CLUSTER);
    operator = new TestOperator(api);
    kafka = new SecureKafka(operator.kube());
    kafka
        .admin()
        .createTopics(
            Stream.of("order.paid", "secret", "shop.orders", "shop-eu.orders")
                .map(name -> new NewTopic(name, 1, (short) 1))
                .toList())
        .all()
        .get();
    feature = Users.start(operator.kube(), kafka.connections());
  }

  @AfterAll
  static void stop() throws Exception {
    feature.close();
    kafka.close();
    operator.close();
    api.close();
  }

  @Test
  void aScramUserGetsWhatItsSpecAllowsUntilItIsDeleted() throws Exception {
    KafkaUser user =
        ready(
            "kafka",
            "billing",
            "access: [{topic: 'order.*', allow: [read, write]}, {group: billing, allow: [read]}], quotas: {produceRate: 10MiB}");
    assertThat(user.status().acls())
        .containsExactly("read group billing", "read topic order.*", "write topic order.*");
    assertThat(user.status().quotas()).isEqualTo(Map.of("produceRate", 10_485_760L));
    assertThat(secret("kafka", "billing"))
        .containsOnlyKeys(
            "client.properties",
            "kcat.conf",
            "bootstrap.servers",
            "ca.crt",
            "username",
            "password");
    Clients billing = clients("kafka", "billing");
    patiently().ignoreExceptions().untilAsserted(() -> billing.write("order.paid", "paid"));
    patiently()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(billing.with("group.id", "billing").read("order.paid", 1))
                    .contains("paid"));
    assertThatThrownBy(() -> billing.write("secret", "x"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    assertNoLogin(
        billing.with(
            "sasl.jaas.config", ClientFiles.jaas(ClientFiles.SCRAM_MODULE, "billing", "wrong")));

    assertThat(
            ready("kafka", "billing", "access: [{topic: 'order.*', allow: [read]}]")
                .status()
                .quotas())
        .isNull();
    patiently().untilAsserted(() -> assertThat(held("billing").quotas()).isEmpty());
    patiently().untilAsserted(() -> assertThat(held("billing").acls()).hasSize(1));

    delete("kafka", "billing");
    patiently().untilAsserted(() -> assertThat(held("billing")).isEqualTo(UserState.NONE));
    assertNoLogin(billing);
  }

  @Test
  void anMtlsUserWithALongNameIsKnownByItsCertificateUntilItIsDeleted() throws Exception {
    String name = "a-name-longer-than-the-sixty-four-characters-that-a-common-name-usually-has";
    KafkaUser user =
        ready("kafka", name, "authentication: mtls, access: [{topic: order.paid, allow: [write]}]");
    assertThat(user.status().certificateExpires())
        .isEqualTo(Credential.read(secret("kafka", name)).orElseThrow().expires().toString());
    patiently()
        .untilAsserted(
            () ->
                assertThat(
                        operator
                            .kube()
                            .meters()
                            .get("castellan.certificate.expiry")
                            .tag("certificate", "user/" + name)
                            .gauge()
                            .value())
                    .isEqualTo(Instant.parse(user.status().certificateExpires()).getEpochSecond()));
    Clients clients = clients("kafka", name);
    patiently().ignoreExceptions().untilAsserted(() -> clients.write("order.paid", "paid"));
    String key = secret("kafka", name).get("tls.key");
    api.apply(
        KafkaUser.class,
        "metadata: {name: %s, namespace: kafka, annotations: {castellan.dev/rotate: '1'}}\nspec: {authentication: mtls, access: [{topic: order.paid, allow: [write]}]}"
            .formatted(name));
    patiently().until(() -> !secret("kafka", name).get("tls.key").equals(key));
    clients("kafka", name).write("order.paid", "paid");
    delete("kafka", name);
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> clients.write("order.paid", "x"))
                    .hasCauseInstanceOf(TopicAuthorizationException.class));
  }

  @Test
  void aSuppliedPasswordStaysTextAndFollowsItsSecret() throws Exception {
    String password = "a\"b\\n c=d; é${env:X} password=\"x";
    putSecret("kafka", "given", password);
    ready("kafka", "supplied", "passwordSecret: given, listener: clear");
    assertThat(secret("kafka", "supplied")).containsEntry("password", password);
    Clients before = clients("kafka", "supplied");
    assertLogin(before);
    putSecret("kafka", "given", "second");
    assertNoLogin(before);
    assertLogin(clients("kafka", "supplied"));
    putSecret("kafka", "given", "third\nsasl.mechanism=PLAIN");
    assertThat(awaitReason("kafka", "supplied", Reason.INVALID_SPEC))
        .contains("spec.passwordSecret", "one line")
        .doesNotContain("third");
    assertThat(api.events("kafka", "supplied"))
        .noneMatch(event -> event.contains("second") || event.contains("c=d"));
  }

  @Test
  void kcatTakesTheSecretAsItIs(@TempDir Path mounted) throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/kcat")), "kcat is not installed");
    putSecret("kafka", "for-kcat", "a\"b'c\\d=e; #f");
    ready(
        "kafka", "kcat", "passwordSecret: for-kcat, access: [{topic: order.paid, allow: [read]}]");
    assertLogin(clients("kafka", "kcat"));
    for (Map.Entry<String, String> file : secret("kafka", "kcat").entrySet()) {
      Files.writeString(mounted.resolve(file.getKey()), file.getValue());
    }
    Process kcat =
        new ProcessBuilder("/usr/bin/kcat", "-F", "kcat.conf", "-L", "-m", "60")
            .directory(mounted.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(kcat.getInputStream().readAllBytes(), UTF_8)).contains("order.paid");
  }

  @Test
  void rotationReplacesAGeneratedPassword() throws Exception {
    ready("kafka", "rotated", "");
    Clients before = clients("kafka", "rotated");
    assertLogin(before);
    api.apply(
        KafkaUser.class,
        "metadata: {name: rotated, namespace: kafka, annotations: {castellan.dev/rotate: once}}\nspec: {}");
    assertNoLogin(before);
    assertLogin(clients("kafka", "rotated"));
  }

  @Test
  void driftIsPutBackButADenyIsLeft() throws Exception {
    ready(
        "kafka",
        "drifting",
        "access: [{topic: order.paid, allow: [write]}], quotas: {consumeRate: 1MiB}");
    UserState wanted =
        patiently()
            .until(
                () -> held("drifting"),
                state ->
                    state.scramIterations() != null
                        && !state.acls().isEmpty()
                        && !state.quotas().isEmpty());
    AclBinding deny = acl("drifting", AclPermissionType.DENY);
    kafka.admin().createAcls(List.of(acl("drifting", AclPermissionType.ALLOW), deny)).all().get();
    kafka.admin().deleteAcls(wanted.acls().stream().map(AclBinding::toFilter).toList()).all().get();
    kafka
        .admin()
        .alterUserScramCredentials(
            List.of(
                new UserScramCredentialUpsertion(
                    "drifting",
                    new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                    "taken-over")))
        .all()
        .get();
    kafka
        .admin()
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    new ClientQuotaEntity(Map.of("user", "drifting")),
                    List.of(new ClientQuotaAlteration.Op(UserState.CONSUME_RATE, 5.0)))))
        .all()
        .get();
    patiently()
        .until(
            () ->
                api.events("kafka", "drifting").stream()
                        .anyMatch(event -> event.startsWith("DriftCorrected"))
                    && held("drifting").equals(wanted));
    assertLogin(clients("kafka", "drifting"));
    assertThat(kafka.admin().describeAcls(deny.toFilter()).values().get()).hasSize(1);
  }

  @Test
  void tenantsOfLikeNamesStayApart() throws Exception {
    assertThat(
            ready("shop", "app", TENANT + "access: [{topic: 'shop.*', allow: [write]}]")
                .status()
                .principal())
        .isEqualTo("shop.app");
    assertThat(
            ready("shop-eu", "app", TENANT + "access: [{topic: 'shop-eu.*', allow: [write]}]")
                .status()
                .principal())
        .isEqualTo("shop-eu.app");
    Clients shop = clients("shop", "app");
    patiently().ignoreExceptions().untilAsserted(() -> shop.write("shop.orders", "x"));
    assertThatThrownBy(() -> shop.write("shop-eu.orders", "x"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);

    apply("shop", "greedy", TENANT + "access: [{topic: 'shop*', allow: [read]}]");
    apply("stranger", "app", TENANT);
    apply("kafka", "shop.app", "");
    awaitReason("shop", "greedy", Reason.NOT_ALLOWED);
    awaitReason("stranger", "app", Reason.NOT_ALLOWED);
    assertThat(awaitReason("kafka", "shop.app", Reason.NAME_CONFLICT)).contains("shop/app");
    assertThat(List.of(held("shop.greedy"), held("stranger.app"))).containsOnly(UserState.NONE);
    assertThat(secret("stranger", "app")).isEmpty();
    delete("kafka", "shop.app");
    shop.write("shop.orders", "deleting the loser took nothing");
  }

  @Test
  void aNamespaceThatIsNoLongerAdmittedLosesItsAccess() throws Exception {
    ready("leaving", "app", TENANT + "access: [{topic: 'leaving.*', allow: [all]}]");
    api.editNamespaceLabels("leaving", labels -> labels.remove("kafka"));
    awaitReason("leaving", "app", Reason.NOT_ALLOWED);
    patiently().untilAsserted(() -> assertThat(held("leaving.app")).isEqualTo(UserState.NONE));
  }

  @Test
  void aTenantCannotKeepItsAccessByRemovingTheFinalizer() {
    ready("shop", "clinging", TENANT + "access: [{topic: 'shop.*', allow: [read]}]");
    KafkaUser user = user("shop", "clinging");

    api.client()
        .resource(user)
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"add\", \"path\": \"/metadata/finalizers\", \"value\": []}]");
    api.client().resource(user).delete();
    patiently().until(() -> held("shop.clinging").equals(UserState.NONE));
  }

  @Test
  void aSecretOfSomeoneElseIsNeverOverwrittenAndTheExistingIdentityIsKept() throws Exception {
    kafka.admin().createAcls(List.of(acl("squatter", AclPermissionType.ALLOW))).all().get();
    putSecret("kafka", "squatter", "theirs");
    Map<String, String> authorities = secret("kafka", "main-ca");
    for (String name : List.of("squatter", "main-ca")) {
      apply("kafka", name, "");
      assertThat(awaitReason("kafka", name, Reason.NAME_CONFLICT)).contains("The Secret " + name);
      delete("kafka", name);
    }
    assertThat(secret("kafka", "squatter")).isEqualTo(Map.of("password", "theirs"));
    assertThat(secret("kafka", "main-ca")).isEqualTo(authorities);
    assertThat(held("squatter").acls()).hasSize(1);
  }

  @Test
  void aPausedUserIsOnlyObserved() throws Exception {
    api.apply(
        KafkaUser.class,
        "metadata: {name: paused, namespace: kafka, annotations: {castellan.dev/paused: 'true'}}\nspec: {access: [{topic: secret, allow: [read]}]}");
    assertThat(awaitReason("kafka", "paused", Reason.PAUSED))
        .contains("write the Secret", "allow read topic secret");
    assertThat(held("paused")).isEqualTo(UserState.NONE);
    assertThat(secret("kafka", "paused")).isEmpty();
  }

  @Test
  void aPausedUserStillGetsACertificateThatWorks() throws Exception {
    ready("kafka", "renewed", "authentication: mtls");
    ready("kafka", "stranger", "authentication: mtls");
    api.apply(
        KafkaUser.class,
        "metadata: {name: renewed, namespace: kafka, annotations: {castellan.dev/paused: 'true'}}\nspec: {authentication: mtls, access: [{topic: secret, allow: [read]}]}");
    awaitReason("kafka", "renewed", Reason.PAUSED);
    String unfit = secret("kafka", "stranger").get("tls.crt");

    api.client()
        .secrets()
        .inNamespace("kafka")
        .withName("renewed")
        .unlock()
        .accept(
            live ->
                live.getData()
                    .put(
                        "tls.crt",
                        Base64.getEncoder()
                            .encodeToString(unfit.getBytes(StandardCharsets.UTF_8))));

    patiently().until(() -> !secret("kafka", "renewed").get("tls.crt").equals(unfit));
    assertThat(Credential.read(secret("kafka", "renewed"))).isPresent();
    assertThat(held("renewed").acls()).isEmpty();
  }

  @Test
  void aPausedClusterPausesItsUsers() throws Exception {
    Consumer<String> pause =
        value ->
            api.apply(
                KafkaCluster.class,
                CLUSTER.replaceFirst(
                    "namespace: kafka",
                    "namespace: kafka, annotations: {castellan.dev/paused: '" + value + "'}"));
    ready("kafka", "waiting", "");
    pause.accept("true");
    try {
      patiently()
          .until(
              () ->
                  Annotations.isTrue(operator.kube().clusters().all().get(0), Annotations.PAUSED));
      apply("kafka", "waiting", "access: [{topic: secret, allow: [read]}]");
      assertThat(awaitReason("kafka", "waiting", Reason.PAUSED)).contains("on the cluster");
      assertThat(held("waiting").acls()).isEmpty();
    } finally {
      pause.accept("false");
    }
    awaitReason("kafka", "waiting", Reason.IN_SYNC);
  }

  @Test
  void aRestoredSecretKeepsItsPassword() throws Exception {
    api.client()
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace("kafka")
                .withName("restored")
                .withLabels(UserSecrets.LABELS)
                .endMetadata()
                .withData(Secrets.data(Map.of("password", "from-backup")))
                .build())
        .create();
    ready("kafka", "restored", "");
    assertThat(secret("kafka", "restored")).containsEntry("password", "from-backup");
    assertLogin(clients("kafka", "restored"));
  }

  @Test
  void aUserWithoutAClusterSaysSoAndCanBeDeleted() {
    apply("stranger", "early", "");
    awaitReason("stranger", "early", Reason.CLUSTER_NOT_FOUND);
    delete("stranger", "early");
  }

  @Test
  void aFinalizerThatCannotBeRemovedHoldsUpNoOtherUser() {
    List<String> names = List.of("a", "b", "c", "d", "e");
    var users = api.client().resources(KafkaUser.class).inNamespace("stranger");
    for (String name : names) {
      api.apply(
          KafkaUser.class,
          "metadata: {name: %s, namespace: stranger, finalizers: [castellan.dev/user]}\nspec: {}"
              .formatted(name));
    }
    api.fail(request -> request.matches("PATCH .*/stranger/kafkausers/[a-d](\\?.*)?"), 403);
    try {
      names.subList(0, 4).forEach(name -> users.withName(name).delete());
      delete("stranger", "e");
      assertThat(user("stranger", "a")).isNotNull();
    } finally {
      api.fail(request -> false);
    }
    patiently().until(() -> names.stream().allMatch(name -> user("stranger", name) == null));
  }

  @Test
  void aRestartedOperatorWritesNothingForUsersInSync() throws Exception {
    ready(
        "kafka",
        "idle-scram",
        "access: [{topic: order.paid, allow: [read]}], quotas: {produceRate: 1MiB}");
    ready("kafka", "idle-mtls", "authentication: mtls");
    feature.close();
    int writes = api.writes().size();
    double changes =
        calls("alterUserScramCredentials") + calls("createAcls") + calls("alterClientQuotas");
    double passes = calls("describeAcls");
    feature = Users.start(operator.kube(), kafka.connections());
    patiently().until(() -> calls("describeAcls") >= passes + 2);
    assertThat(api.writes().stream().skip(writes)).noneMatch(write -> write.contains("idle-"));
    assertThat(
            calls("alterUserScramCredentials") + calls("createAcls") + calls("alterClientQuotas"))
        .isEqualTo(changes);
  }

  private static double calls(String call) {
    return operator
        .kube()
        .meters()
        .get("castellan.kafka.calls")
        .tag("call", call)
        .counter()
        .count();
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90));
  }

  private static void apply(String namespace, String name, String spec) {
    api.apply(
        KafkaUser.class,
        "metadata: {name: %s, namespace: %s}\nspec: {%s}".formatted(name, namespace, spec));
  }

  private static KafkaUser ready(String namespace, String name, String spec) {
    apply(namespace, name, spec);
    awaitReason(namespace, name, Reason.IN_SYNC);
    return user(namespace, name);
  }

  private static KafkaUser user(String namespace, String name) {
    return api.client().resources(KafkaUser.class).inNamespace(namespace).withName(name).get();
  }

  private static String awaitReason(String namespace, String name, Reason reason) {
    return patiently()
        .until(
            () -> {
              KafkaUser user = user(namespace, name);
              return Condition.find(user.status().conditions(), Condition.READY)
                  .filter(
                      ready ->
                          user.getMetadata().getGeneration().equals(ready.observedGeneration()));
            },
            ready -> ready.isPresent() && ready.get().reason().equals(reason.text()))
        .orElseThrow()
        .message();
  }

  private static void delete(String namespace, String name) {
    api.client().resources(KafkaUser.class).inNamespace(namespace).withName(name).delete();
    patiently().until(() -> user(namespace, name) == null);
  }

  private static Map<String, String> secret(String namespace, String name) {
    return Secrets.text(api.client().secrets().inNamespace(namespace).withName(name).get());
  }

  private static void putSecret(String namespace, String name, String password) {
    api.putSecret(namespace, name, Map.of("password", password));
  }

  private static UserState held(String principal) throws Exception {
    return new KafkaAccounts(kafka.admin()).read().getOrDefault(principal, UserState.NONE);
  }

  private static AclBinding acl(String principal, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, "secret", PatternType.LITERAL),
        new AccessControlEntry("User:" + principal, "*", AclOperation.READ, permission));
  }

  private static Clients clients(String namespace, String name) throws IOException {
    Properties file = new Properties();
    file.load(
        new ByteArrayInputStream(secret(namespace, name).get("client.properties").getBytes(UTF_8)));
    return new Clients(
        file.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, file::get)));
  }

  private static void login(Clients clients) throws Exception {
    try (Admin admin = Admin.create(clients.settings())) {
      admin.listTopics().names().get();
    }
  }

  private static void assertLogin(Clients clients) {
    patiently().ignoreExceptions().untilAsserted(() -> login(clients));
  }

  private static void assertNoLogin(Clients clients) {
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> login(clients))
                    .hasCauseInstanceOf(SaslAuthenticationException.class));
  }
}
