package dev.castellan.operator.user;

import static dev.castellan.operator.user.UserRig.assertDenied;
import static dev.castellan.operator.user.UserRig.assertLogin;
import static dev.castellan.operator.user.UserRig.assertNoLogin;
import static dev.castellan.operator.user.UserRig.assertWrites;
import static dev.castellan.operator.user.UserRig.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.castellan.broker.testing.Clients;
import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.micrometer.core.instrument.search.MeterNotFoundException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * KafkaUsers against real nodes that deny by default. Clients connect with nothing but a user's
 * client.properties.
 */
class UserFeatureTest {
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

  private static UserRig rig;
  private static MockApi api;
  private static TestOperator operator;
  private static SecureKafka kafka;

  @BeforeAll
  static void start() throws Exception {
    api = new MockApi();
    List.of("kafka", "shop", "shop-eu", "leaving", "order")
        .forEach(namespace -> api.createNamespace(namespace, Map.of("kafka", "main")));
    api.createNamespace("stranger", Map.of());
    rig = new UserRig(api, CLUSTER);
    operator = rig.operator;
    kafka = rig.kafka;
    kafka
        .admin()
        .createTopics(
            Stream.of("order.paid", "secret", "shop.orders", "shop-eu.orders")
                .map(name -> new NewTopic(name, 1, (short) 1))
                .toList())
        .all()
        .get();
    rig.startUsers();
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
  }

  @Test
  void aScramUserGetsWhatItsSpecAllowsUntilItIsDeleted(@TempDir Path mounted) throws Exception {
    KafkaUser user =
        rig.ready(
            "kafka",
            "billing",
            "access: [{topic: 'order.*', allow: [read, write]}, {group: billing, allow: [read]}], quotas: {produceRate: 10MiB}");
    assertThat(user.status().acls())
        .containsExactly("read group billing", "read topic order.*", "write topic order.*");
    assertThat(user.status().quotas()).isEqualTo(Map.of("produceRate", 10_485_760L));
    assertThat(rig.secret("kafka", "billing"))
        .containsOnlyKeys(
            "client.properties",
            "kcat.conf",
            "bootstrap.servers",
            "ca.crt",
            "username",
            "password",
            "sasl.jaas.config",
            "ca.p12",
            "ca.password",
            "p12.password");
    assertWrites(rig.clientsWithStores("billing", mounted), "order.paid");
    Clients billing = rig.clients("kafka", "billing");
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
            "sasl.jaas.config",
            ClientConfigText.jaas(ClientConfigText.SCRAM_MODULE, "billing", "wrong")));

    assertThat(
            rig.ready("kafka", "billing", "access: [{topic: 'order.*', allow: [read]}]")
                .status()
                .quotas())
        .isNull();
    patiently().untilAsserted(() -> assertThat(rig.held("billing").quotas()).isEmpty());
    patiently().untilAsserted(() -> assertThat(rig.held("billing").acls()).hasSize(1));

    rig.delete("kafka", "billing");
    patiently().untilAsserted(() -> assertThat(rig.held("billing")).isEqualTo(UserState.NONE));
    assertNoLogin(billing);
  }

  @Test
  void anMtlsUserWithALongNameIsKnownByItsCertificateUntilItIsDeleted(@TempDir Path mounted)
      throws Exception {
    String name = "a-name-longer-than-the-sixty-four-characters-that-a-common-name-usually-has";
    KafkaUser user =
        rig.ready(
            "kafka", name, "authentication: mtls, access: [{topic: order.paid, allow: [write]}]");
    assertThat(user.status().certificateExpires())
        .isEqualTo(
            CertificateAndKey.read(rig.secret("kafka", name)).orElseThrow().expires().toString());
    patiently()
        .ignoreException(MeterNotFoundException.class)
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
    Clients clients = rig.clients("kafka", name);
    patiently().ignoreExceptions().untilAsserted(() -> clients.write("order.paid", "paid"));
    String key = rig.secret("kafka", name).get("tls.key");
    api.apply(
        KafkaUser.class,
        "metadata: {name: %s, namespace: kafka, annotations: {castellan.dev/rotate: '1'}}\nspec: {authentication: mtls, access: [{topic: order.paid, allow: [write]}]}"
            .formatted(name));
    patiently().until(() -> !rig.secret("kafka", name).get("tls.key").equals(key));
    rig.clients("kafka", name).write("order.paid", "paid");
    rig.clientsWithStores(name, mounted).write("order.paid", "paid");
    assertThat(ExternalSettings.of(rig.secret("kafka", name)))
        .containsEntry("security.protocol", "SSL");
    rig.delete("kafka", name);
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> clients.write("order.paid", "x"))
                    .hasCauseInstanceOf(TopicAuthorizationException.class));
  }

  @Test
  void aSuppliedPasswordStaysTextAndFollowsItsSecret() throws Exception {
    String password = "a\"b\\n c=d; é${env:X} password=\"x";
    rig.putSecret("kafka", "given", password);
    rig.ready("kafka", "supplied", "passwordSecret: given, listener: clear");
    assertThat(rig.secret("kafka", "supplied")).containsEntry("password", password);
    Clients before = rig.clients("kafka", "supplied");
    assertLogin(before);
    rig.putSecret("kafka", "given", "second");
    assertNoLogin(before);
    assertLogin(rig.clients("kafka", "supplied"));
    rig.putSecret("kafka", "given", "third\nsasl.mechanism=PLAIN");
    assertThat(rig.awaitReason("kafka", "supplied", Reason.INVALID_SPEC))
        .contains("spec.passwordSecret", "one line")
        .doesNotContain("third");
    assertThat(api.events("kafka", "supplied"))
        .noneMatch(event -> event.contains("second") || event.contains("c=d"));
  }

  @Test
  void kcatTakesTheSecretAsItIs(@TempDir Path mounted) throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/kcat")), "kcat is not installed");
    rig.putSecret("kafka", "for-kcat", "a\"b'c\\d=e; #f");
    rig.ready(
        "kafka", "kcat", "passwordSecret: for-kcat, access: [{topic: order.paid, allow: [read]}]");
    assertLogin(rig.clients("kafka", "kcat"));
    for (Map.Entry<String, String> file : rig.secret("kafka", "kcat").entrySet()) {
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
    rig.ready("kafka", "rotated", "");
    Clients before = rig.clients("kafka", "rotated");
    assertLogin(before);
    api.apply(
        KafkaUser.class,
        "metadata: {name: rotated, namespace: kafka, annotations: {castellan.dev/rotate: once}}\nspec: {}");
    assertNoLogin(before);
    assertLogin(rig.clients("kafka", "rotated"));
  }

  @Test
  void driftIsPutBackButADenyIsLeft() throws Exception {
    rig.ready(
        "kafka",
        "drifting",
        "access: [{topic: order.paid, allow: [write]}], quotas: {consumeRate: 1MiB}");
    UserState wanted =
        patiently()
            .until(
                () -> rig.held("drifting"),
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
                    && rig.held("drifting").equals(wanted));
    assertLogin(rig.clients("kafka", "drifting"));
    assertThat(kafka.admin().describeAcls(deny.toFilter()).values().get()).hasSize(1);
  }

  @Test
  void aRequestQuotaThatWasSetByHandStaysAndADeclaredOneFollowsTheSpec() throws Exception {
    var byHand = new ClientQuotaAlteration.Op(UserState.REQUEST_PERCENTAGE, 80.0);
    var entity = new ClientQuotaEntity(Map.of("user", "limited"));
    kafka
        .admin()
        .alterClientQuotas(List.of(new ClientQuotaAlteration(entity, List.of(byHand))))
        .all()
        .get();
    assertThat(
            rig.ready("kafka", "limited", "quotas: {controllerMutationRate: 0.5}")
                .status()
                .quotas())
        .isEqualTo(Map.of("controllerMutationRate", 0.5));
    patiently().until(() -> rig.held("limited").quotas().size() == 2);
    rig.ready("kafka", "limited", "");
    patiently().until(() -> rig.held("limited").quotas().equals(Map.of(byHand.key(), 80.0)));
  }

  @Test
  void tenantsOfLikeNamesStayApart() throws Exception {
    assertThat(
            rig.ready("shop", "app", TENANT + "access: [{topic: 'shop.*', allow: [write]}]")
                .status()
                .principal())
        .isEqualTo("shop.app");
    assertThat(
            rig.ready("shop-eu", "app", TENANT + "access: [{topic: 'shop-eu.*', allow: [write]}]")
                .status()
                .principal())
        .isEqualTo("shop-eu.app");
    Clients shop = rig.clients("shop", "app");
    patiently().ignoreExceptions().untilAsserted(() -> shop.write("shop.orders", "x"));
    assertThatThrownBy(() -> shop.write("shop-eu.orders", "x"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);

    rig.apply("shop", "greedy", TENANT + "access: [{topic: 'shop*', allow: [read]}]");
    rig.apply("stranger", "app", TENANT);
    rig.apply("kafka", "shop.app", "");
    rig.awaitReason("shop", "greedy", Reason.NOT_ALLOWED);
    rig.awaitReason("stranger", "app", Reason.NOT_ALLOWED);
    assertThat(rig.awaitReason("kafka", "shop.app", Reason.NAME_CONFLICT)).contains("shop/app");
    assertThat(List.of(rig.held("shop.greedy"), rig.held("stranger.app")))
        .containsOnly(UserState.NONE);
    assertThat(rig.secret("stranger", "app")).isEmpty();
    rig.delete("kafka", "shop.app");
    shop.write("shop.orders", "deleting the loser took nothing");
  }

  @Test
  void aTenantCannotTakeOverAPrincipalThatWasMadeByHand() throws Exception {
    Map<String, UserState> theirs =
        Map.of(
            "keeper", UserState.NONE.withAcls(Set.of(acl("shop.keeper", AclPermissionType.ALLOW))),
            "owner", UserState.NONE.withScram(8192),
            "throttled", UserState.NONE.withQuotas(Map.of(UserState.REQUEST_PERCENTAGE, 80.0)));
    for (String name : theirs.keySet()) {
      var change = new UserChange("shop." + name, UserState.NONE, theirs.get(name));
      new KafkaUserClient(kafka.admin()).apply(List.of(new KafkaUserClient.Write(change, "pw")));
      patiently().until(() -> rig.held("shop." + name).equals(theirs.get(name)));
    }
    rig.ready("shop", "throttled", TENANT); // Its spec leaves that quota alone.
    for (String name : List.of("keeper", "owner")) {
      rig.apply("shop", name, TENANT);
      assertThat(rig.awaitReason("shop", name, Reason.NAME_CONFLICT)).contains("no KafkaUser");
      rig.delete("shop", name);
      assertThat(rig.held("shop." + name)).isEqualTo(theirs.get(name));
    }
  }

  @Test
  void aTenantGetsAnothersTopicOnlyAsFarAsItsOwnerSharesIt() throws Exception {
    String topic = "metadata: {name: %s, namespace: %s%s}\nspec: {" + TENANT + "%s}";
    String paused = ", annotations: {castellan.dev/paused: 'true'}";
    String share = "sharedWith: [{namespace: shop, allow: [write]}]";
    rig.apply("shop", "partner", TENANT + "access: [{topic: order.audit, allow: [write]}]");
    rig.ready("order", "app", TENANT + "access: [{topic: 'order.*', allow: [all]}]");
    Clients tenant = rig.clients("order", "app");
    try (AutoCloseable topics = rig.startTopics()) {
      api.apply(KafkaTopic.class, topic.formatted("order.own", "order", "", ""));
      api.apply(KafkaTopic.class, topic.formatted("order.audit", "kafka", "", ""));
      api.apply(KafkaTopic.class, topic.formatted("order.paid", "kafka", paused, ""));
      // Neither cuts the tenant off, nor shares what is not its own.
      api.apply(KafkaTopic.class, topic.formatted("order.own", "shop", "", share));
      api.apply(KafkaTopic.class, topic.formatted("order.audit", "shop", "", share));
      patiently().until(() -> kafka.admin().listTopics().names().get().contains("order.audit"));
      assertThatThrownBy(() -> tenant.write("order.audit", "x"))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      assertWrites(tenant, "order.own");
      assertDenied(tenant, "order.paid");
      assertThat(rig.awaitReason("shop", "partner", Reason.NOT_ALLOWED))
          .contains("the topic order.audit", "{namespace: shop, allow: [write]}")
          .doesNotContain("kafka/order.audit");
      patiently().until(() -> rig.awaitReason("order", "app", Reason.IN_SYNC).contains("order.*"));

      api.apply(KafkaTopic.class, topic.formatted("order.audit", "kafka", "", share));
      rig.awaitReason("shop", "partner", Reason.IN_SYNC);
      Clients partner = rig.clients("shop", "partner");
      assertWrites(partner, "order.audit");

      api.apply(KafkaTopic.class, topic.formatted("order.audit", "kafka", paused, ""));
      rig.awaitReason("shop", "partner", Reason.NOT_ALLOWED);
      assertDenied(partner, "order.audit");
    }
  }

  @Test
  void aNamespaceThatIsNoLongerAdmittedLosesItsAccess() throws Exception {
    rig.ready("leaving", "app", TENANT + "access: [{topic: 'leaving.*', allow: [all]}]");
    api.editNamespaceLabels("leaving", labels -> labels.remove("kafka"));
    rig.awaitReason("leaving", "app", Reason.NOT_ALLOWED);
    patiently().untilAsserted(() -> assertThat(rig.held("leaving.app")).isEqualTo(UserState.NONE));
  }

  @Test
  void aTenantCannotKeepItsAccessByRemovingTheFinalizer() {
    rig.ready("shop", "clinging", TENANT + "access: [{topic: 'shop.*', allow: [read]}]");
    KafkaUser user = rig.user("shop", "clinging");

    api.client()
        .resource(user)
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"add\", \"path\": \"/metadata/finalizers\", \"value\": []}]");
    api.client().resource(user).delete();
    patiently().until(() -> rig.held("shop.clinging").equals(UserState.NONE));
  }

  @Test
  void aSecretOfSomeoneElseIsNeverOverwrittenAndTheExistingIdentityIsKept() throws Exception {
    kafka.admin().createAcls(List.of(acl("squatter", AclPermissionType.ALLOW))).all().get();
    rig.putSecret("kafka", "squatter", "theirs");
    Map<String, String> authorities = rig.secret("kafka", "main-ca");
    for (String name : List.of("squatter", "main-ca")) {
      rig.apply("kafka", name, "");
      assertThat(rig.awaitReason("kafka", name, Reason.NAME_CONFLICT))
          .contains("he Secret " + name)
          .doesNotContainIgnoringCase("delete");
      rig.delete("kafka", name);
    }
    assertThat(rig.secret("kafka", "squatter")).isEqualTo(Map.of("password", "theirs"));
    assertThat(rig.secret("kafka", "main-ca")).isEqualTo(authorities);
    assertThat(rig.held("squatter").acls()).hasSize(1);
  }

  @Test
  void theSecretsOfAClusterAreReservedBeforeItExists() {
    List<String> names = List.of("two-ca", "two-ca-cert", "two-node-tls", "two-operator-tls");
    names.forEach(name -> rig.apply("kafka", name, ""));
    for (String name : names) {
      assertThat(rig.awaitReason("kafka", name, Reason.NAME_CONFLICT))
          .contains("a KafkaCluster named two", "another name");
      assertThat(rig.secret("kafka", name)).isEmpty();
    }
  }

  @Test
  void aPausedUserIsOnlyObserved() throws Exception {
    api.apply(
        KafkaUser.class,
        "metadata: {name: paused, namespace: kafka, annotations: {castellan.dev/paused: 'true'}}\nspec: {access: [{topic: secret, allow: [read]}]}");
    assertThat(rig.awaitReason("kafka", "paused", Reason.PAUSED))
        .contains("write the Secret", "allow read topic secret");
    assertThat(rig.held("paused")).isEqualTo(UserState.NONE);
    assertThat(rig.secret("kafka", "paused")).isEmpty();
  }

  @Test
  void aPausedUserStillGetsACertificateThatWorks() throws Exception {
    rig.ready("kafka", "renewed", "authentication: mtls");
    rig.ready("kafka", "stranger", "authentication: mtls");
    api.apply(
        KafkaUser.class,
        "metadata: {name: renewed, namespace: kafka, annotations: {castellan.dev/paused: 'true'}}\nspec: {authentication: mtls, access: [{topic: secret, allow: [read]}]}");
    rig.awaitReason("kafka", "renewed", Reason.PAUSED);
    String unfit = rig.secret("kafka", "stranger").get("tls.crt");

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

    patiently().until(() -> !rig.secret("kafka", "renewed").get("tls.crt").equals(unfit));
    assertThat(CertificateAndKey.read(rig.secret("kafka", "renewed"))).isPresent();
    assertThat(rig.held("renewed").acls()).isEmpty();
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
    rig.ready("kafka", "waiting", "");
    pause.accept("true");
    try {
      patiently()
          .until(
              () ->
                  Annotations.isTrue(operator.kube().clusters().all().get(0), Annotations.PAUSED));
      rig.apply("kafka", "waiting", "access: [{topic: secret, allow: [read]}]");
      assertThat(rig.awaitReason("kafka", "waiting", Reason.PAUSED)).contains("on the cluster");
      assertThat(rig.held("waiting").acls()).isEmpty();
    } finally {
      pause.accept("false");
    }
    rig.awaitReason("kafka", "waiting", Reason.IN_SYNC);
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
    rig.ready("kafka", "restored", "");
    assertThat(rig.secret("kafka", "restored")).containsEntry("password", "from-backup");
    assertLogin(rig.clients("kafka", "restored"));
  }

  @Test
  void aUserWithoutAClusterSaysSoAndCanBeDeleted() {
    rig.apply("stranger", "early", "");
    rig.awaitReason("stranger", "early", Reason.CLUSTER_NOT_FOUND);
    rig.delete("stranger", "early");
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
      rig.delete("stranger", "e");
      assertThat(rig.user("stranger", "a")).isNotNull();
    } finally {
      api.fail(request -> false);
    }
    patiently().until(() -> names.stream().allMatch(name -> rig.user("stranger", name) == null));
  }

  @Test
  void aRestartedOperatorWritesNothingForUsersInSync() throws Exception {
    rig.ready(
        "kafka",
        "idle-scram",
        "access: [{topic: order.paid, allow: [read]}], quotas: {produceRate: 1MiB}");
    rig.ready("kafka", "idle-mtls", "authentication: mtls");
    rig.stopUsers();
    int writes = api.writes().size();
    double changes =
        calls("alterUserScramCredentials") + calls("createAcls") + calls("alterClientQuotas");
    double passes = calls("describeAcls");
    rig.startUsers();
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

  private static AclBinding acl(String principal, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, "secret", PatternType.LITERAL),
        new AccessControlEntry("User:" + principal, "*", AclOperation.READ, permission));
  }
}
