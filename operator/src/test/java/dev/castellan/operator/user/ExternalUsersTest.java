package dev.castellan.operator.user;

import static dev.castellan.operator.user.UserRig.assertDenied;
import static dev.castellan.operator.user.UserRig.assertLogin;
import static dev.castellan.operator.user.UserRig.assertNoLogin;
import static dev.castellan.operator.user.UserRig.assertWrites;
import static dev.castellan.operator.user.UserRig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** KafkaUsers on a real Kafka that someone else runs, with Kafka's own authorizer and no guard. */
class ExternalUsersTest {
  private static final String ADDRESS = "localhost:" + FreePorts.next();
  private static final String MAIN = "cluster: {name: main, namespace: kafka}, ";
  private static final String THEIRS = "their-password";

  private static EmbeddedKafka kafka;
  private static MockApi api;
  private static UserRig rig;
  private static volatile InstantSource time = InstantSource.system();

  @BeforeAll
  static void start() throws Exception {
    kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .settings(
                Map.of(
                    "authorizer.class.name",
                    "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                    "super.users",
                    "User:ANONYMOUS",
                    "listener.security.protocol.map",
                    "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:PLAINTEXT,SASL:SASL_PLAINTEXT",
                    "listener.name.sasl.sasl.enabled.mechanisms",
                    "SCRAM-SHA-512",
                    "listener.name.sasl.scram-sha-512.sasl.jaas.config",
                    ClientConfigText.SCRAM_MODULE + " required;"))
            .extraListeners(id -> List.of("SASL://" + ADDRESS))
            .start();
    kafka
        .admin()
        .createTopics(
            Stream.of("orders", "other", "shop.own", "shop.audit")
                .map(name -> new NewTopic(name, 1, (short) 1))
                .toList())
        .all()
        .get();
    api = new MockApi();
    api.createNamespace("kafka", Map.of());
    api.createNamespace("shop", Map.of("kafka", "main"));
    cluster("main", "operator", Grant.Operation.ALL);
    rig = new UserRig(api, ((InstantSource) () -> time.instant()).withZone(ZoneOffset.UTC));
    rig.startUsers();
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
    kafka.close();
  }

  @Test
  void aUserWorksAndItsDeletionRemovesOnlyWhatCastellanMade() throws Exception {
    String access =
        "access: [{topic: orders, allow: [write]}, {group: \"a\\nb%0A\", allow: [read]}";
    KafkaUser user =
        rig.ready(
            "kafka",
            "app",
            MAIN + access + "], quotas: {requestPercentage: 50, controllerMutationRate: 0.5}");
    assertThat(user.status().quotas())
        .isEqualTo(Map.of("requestPercentage", 50L, "controllerMutationRate", 0.5));
    Clients app = rig.clients("kafka", "app");
    assertWrites(app, "orders");
    assertDenied(app, "other");

    UserState theirs =
        new UserState(write("app", "other"), Map.of(UserState.PRODUCE_RATE, 1e6), null);
    makeByHand("app", theirs);
    rig.stopUsers();
    rig.startUsers();
    rig.apply(
        "kafka",
        "app",
        MAIN + access + ", {topic: other, allow: [write]}], quotas: {produceRate: 2MiB}");
    assertThat(rig.awaitReason("kafka", "app", Reason.NAME_CONFLICT))
        .contains("spec.quotas.produceRate", "someone else");
    patiently().until(() -> held("app").quotas().equals(theirs.quotas()));
    assertLogin(app);

    rig.delete("kafka", "app");
    awaitHeld("app", theirs);
    assertThat(recorded()).doesNotContain("app");
  }

  @Test
  void anothersPrincipalIsNeverTakenOver() throws Exception {
    Map<String, UserState> theirs =
        Map.of(
            "by-password", UserState.NONE.withScram(8192),
            "by-certificate", UserState.NONE.withAcls(write("by-certificate", "other")),
            "shop.by-token", UserState.NONE.withAcls(write("shop.by-token", "other")));
    theirs.forEach(ExternalUsersTest::makeByHand);
    rig.apply("kafka", "by-password", MAIN);
    rig.apply("kafka", "by-certificate", MAIN);
    rig.apply("shop", "by-token", MAIN + "authentication: none, quotas: {produceRate: 1}");
    rig.apply("kafka", "operator", MAIN + "authentication: none, quotas: {produceRate: 1}");
    assertThat(rig.awaitReason("kafka", "by-password", Reason.NAME_CONFLICT))
        .contains("a password");
    assertThat(rig.awaitReason("kafka", "by-certificate", Reason.NAME_CONFLICT)).contains("ACLs");
    rig.awaitReason("shop", "by-token", Reason.NAME_CONFLICT);
    rig.apply("shop", "root", MAIN);
    assertThat(rig.awaitReason("shop", "root", Reason.NOT_ALLOWED)).contains("spec.superUsers");
    assertThat(rig.awaitReason("kafka", "operator", Reason.NOT_ALLOWED)).contains("own login");
    assertThat(rig.secret("kafka", "by-password")).isEmpty();
    assertThat(held("operator").quotas()).isEmpty();

    rig.ready(
        "kafka",
        "by-password",
        MAIN + "authentication: none, access: [{topic: orders, allow: [write]}]");
    assertWrites(withPassword("by-password"), "orders");
    List.of("by-password", "by-certificate", "operator").forEach(name -> rig.delete("kafka", name));
    rig.delete("shop", "by-token");
    theirs.forEach(ExternalUsersTest::awaitHeld);
  }

  @Test
  void aPasswordRotatesUntilSomeoneElseReplacesIt() throws Exception {
    rig.ready("kafka", "rotated", MAIN);
    Clients first = rig.clients("kafka", "rotated");
    assertLogin(first);
    api.apply(
        KafkaUser.class,
        "metadata: {name: rotated, namespace: kafka, annotations: {castellan.dev/rotate: once}}\nspec: {%s}"
            .formatted(MAIN));
    assertNoLogin(first);
    assertLogin(rig.clients("kafka", "rotated"));

    makeByHand("rotated", UserState.NONE.withScram(4096));
    rig.apply("kafka", "rotated", MAIN + "quotas: {produceRate: 1MiB}");
    rig.awaitReason("kafka", "rotated", Reason.NAME_CONFLICT);
    rig.delete("kafka", "rotated");
    assertLogin(withPassword("rotated"));
    patiently()
        .until(
            () ->
                api.events("kafka", "main").stream()
                    .anyMatch(event -> event.contains("User rotated can still log in")));
  }

  @Test
  void aDeletedConfigMapIsStoredAgain() {
    rig.ready("kafka", "forgotten", MAIN);
    api.client().configMaps().inNamespace("kafka").list().getItems().stream()
        .filter(stored -> stored.getData().get("principal").equals("forgotten"))
        .forEach(stored -> api.client().resource(stored).delete());
    time = InstantSource.offset(time, Duration.ofMinutes(2));
    patiently().until(() -> recorded().contains("forgotten"));

    rig.delete("kafka", "forgotten");
    awaitHeld("forgotten", UserState.NONE);
    assertThat(recorded()).doesNotContain("forgotten");
  }

  @Test
  void aGrantIsNotMadeWithoutTheDenialThatLimitsIt() throws Exception {
    var refusedByKafka =
        new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, "", PatternType.LITERAL),
            new AccessControlEntry("User:limited", "*", AclOperation.ALL, AclPermissionType.DENY));
    Set<AclBinding> wanted = new HashSet<>(write("limited", "shop.*"));
    wanted.add(refusedByKafka);
    var change = new UserChange("limited", UserState.NONE, UserState.NONE.withAcls(wanted));

    assertThat(new KafkaUserClient(kafka.admin()).apply(List.of(new Write(change, null))))
        .containsKey("limited");
    makeByHand("later", UserState.NONE.withAcls(write("later", "other")));
    assertThat(acls("limited")).isEmpty();
  }

  @Test
  void nothingIsMadeBeforeItIsRecordedAndAnOrphanIsRemoved() throws Exception {
    api.fail(request -> request.matches("POST .*/configmaps.*"), 403);
    try {
      rig.apply("shop", "clinging", MAIN + "access: [{topic: shop.own, allow: [read]}]");
      rig.awaitReason("shop", "clinging", Reason.NOT_ALLOWED);
      assertThat(held("shop.clinging")).isEqualTo(UserState.NONE);
    } finally {
      api.fail(request -> false);
    }
    rig.ready("shop", "clinging", MAIN + "access: [{topic: shop.own, allow: [write]}]");

    rig.stopUsers();
    KafkaUser user = rig.user("shop", "clinging");
    api.client()
        .resource(user)
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"add\", \"path\": \"/metadata/finalizers\", \"value\": []}]");
    api.client().resource(user).delete();
    rig.startUsers();
    patiently().until(() -> !recorded().contains("shop.clinging"));
    awaitHeld("shop.clinging", UserState.NONE);
  }

  @Test
  void aTenantsPrefixReachesAnothersTopicOnlyAsFarAsItIsShared() throws Exception {
    String topic = "metadata: {name: shop.audit, namespace: kafka}\nspec: {" + MAIN + "%s}";
    KafkaTopic audit = api.apply(KafkaTopic.class, topic.formatted(""));
    audit.setStatus(
        Serialization.unmarshal(
            "topicId: ID\ncluster: {name: main, namespace: kafka}", KafkaTopicStatus.class));
    api.client().resource(audit).updateStatus();
    patiently().until(() -> rig.operator.kube().topics().get("kafka/shop.audit").isPresent());
    String access = MAIN + "access: [{topic: 'shop.*', allow: [all]}]";
    assertThat(rig.ready("shop", "app", access).status().acls())
        .containsExactly("all topic shop.*");
    Clients tenant = rig.clients("shop", "app");
    assertWrites(tenant, "shop.own");
    assertDenied(tenant, "shop.audit");

    api.apply(KafkaTopic.class, topic.formatted("sharedWith: [{namespace: shop, allow: [write]}]"));
    rig.ready("shop", "app", access + ", quotas: {produceRate: 1MiB}");
    assertWrites(tenant, "shop.audit");
    assertThat(
            acls("shop.app").stream().filter(acl -> !UserAcls.allows(acl)).map(UserAcls::describe))
        .contains("read topic shop.audit", "delete topic shop.audit");

    // The topic stays where it is, so its owner does too. The quota shows a later reconcile.
    api.apply(KafkaTopic.class, topic.formatted("").replace("name: main", "name: mistyped"));
    var cached = rig.operator.kube().topics();
    patiently().until(() -> cached.get("kafka/shop.audit").get().spec().sharedWith() == null);
    rig.ready("shop", "app", access + ", quotas: {produceRate: 2MiB}");
    assertThat(acls("shop.app")).map(UserAcls::describe).contains("all topic shop.audit");

    // While the clock stands, no periodic reconcile can write the DENY.
    InstantSource running = time;
    time = InstantSource.fixed(running.instant());
    try {
      api.apply(KafkaTopic.class, topic.formatted("").replace("shop.audit", "shop.new"));
      patiently()
          .untilAsserted(
              () ->
                  assertThat(acls("shop.app"))
                      .map(UserAcls::describe)
                      .contains("all topic shop.new"));
    } finally {
      time = running;
    }
    rig.delete("shop", "app");
    patiently().until(() -> acls("shop.app").isEmpty());
  }

  @Test
  void aTopicWithinATenantsPrefixIsCreatedOnlyOnceItIsDenied() throws Exception {
    Grant topics = new Grant("*", null, null, null, List.of(Grant.Operation.ALL));
    makeByHand(
        "operator", UserState.NONE.withAcls(Set.copyOf(UserAcls.of("", topics, "operator"))));
    rig.ready("shop", "early", MAIN + "access: [{topic: 'shop.early.*', allow: [read]}]");
    String topic = "metadata: {name: %s, namespace: %s}\nspec: {" + MAIN + "%s}";
    String share = "sharedWith: [{namespace: shop, allow: [write]}]";
    rig.stopUsers();
    try (AutoCloseable controller = rig.startTopics()) {
      try {
        api.apply(KafkaTopic.class, topic.formatted("shop.early.audit", "kafka", share));
        api.apply(KafkaTopic.class, topic.formatted("shop.early.own", "shop", ""));
        patiently().until(() -> topicNames().contains("shop.early.own"));
        patiently().until(() -> topicMessage("shop.early.audit").contains("DENY"));
        assertThat(topicNames()).doesNotContain("shop.early.audit");
      } finally {
        rig.startUsers();
      }
      patiently().until(() -> topicNames().contains("shop.early.audit"));
      assertThat(acls("shop.early"))
          .anyMatch(acl -> !UserAcls.allows(acl) && acl.pattern().name().endsWith("audit"));
    }
    rig.delete("shop", "early");
  }

  @Test
  void aLoginThatLacksAPermissionIsToldWhich() throws Exception {
    cluster("blind", "blind", Grant.Operation.IDEMPOTENT_WRITE);
    cluster("reading", "reading", Grant.Operation.DESCRIBE, Grant.Operation.DESCRIBE_CONFIGS);
    rig.apply("kafka", "unseen", "cluster: {name: blind}");
    rig.apply("kafka", "unmade", "cluster: {name: reading}");
    assertThat(rig.awaitReason("kafka", "unseen", Reason.NOT_ALLOWED)).contains("DescribeConfigs");
    assertThat(rig.awaitReason("kafka", "unmade", Reason.NOT_ALLOWED))
        .contains("Alter on the cluster");
    assertThat(rig.secret("kafka", "unmade")).isEmpty();
    List.of("unseen", "unmade").forEach(name -> rig.delete("kafka", name));
  }

  /** A KafkaCluster whose login may do this much on the cluster. */
  private static void cluster(String name, String login, Grant.Operation... allow) {
    var acls = UserAcls.of("", new Grant(null, null, null, true, List.of(allow)), login);
    makeByHand(login, new UserState(Set.copyOf(acls), Map.of(), 4096));
    api.putSecret(
        "kafka",
        name + "-login",
        Map.of("security.protocol", "SASL_PLAINTEXT", "username", login, "password", THEIRS));
    api.apply(
        KafkaCluster.class,
        """
        metadata: {name: %s, namespace: kafka}
        spec:
          external: {bootstrapServers: '%s', clientSecret: %1$s-login}
          superUsers: [shop.root]
          tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]
        """
            .formatted(name, ADDRESS));
  }

  private static void makeByHand(String principal, UserState state) {
    Write write = new Write(new UserChange(principal, UserState.NONE, state), THEIRS);
    assertThat(new KafkaUserClient(kafka.admin()).apply(List.of(write))).isEmpty();
    patiently()
        .until(
            () -> held(principal),
            held ->
                held.acls().containsAll(state.acls())
                    && held.quotas().entrySet().containsAll(state.quotas().entrySet())
                    && (state.scramIterations() == null
                        || state.scramIterations().equals(held.scramIterations())));
  }

  private static Set<AclBinding> write(String principal, String topic) {
    Grant grant = new Grant(topic, null, null, null, List.of(Grant.Operation.WRITE));
    return Set.copyOf(UserAcls.of("", grant, principal));
  }

  private static UserState held(String principal) {
    return UserStateReader.read(kafka.admin()).getOrDefault(principal, UserState.NONE);
  }

  private static List<AclBinding> acls(String principal) throws Exception {
    return kafka.admin().describeAcls(AclBindingFilter.ANY).values().get().stream()
        .filter(acl -> acl.entry().principal().equals("User:" + principal))
        .toList();
  }

  private static Set<String> topicNames() throws Exception {
    return kafka.admin().listTopics().names().get();
  }

  private static String topicMessage(String name) {
    KafkaTopic topic =
        api.client().resources(KafkaTopic.class).inNamespace("kafka").withName(name).get();
    return Condition.find(topic.status().conditions(), Condition.READY)
        .map(Condition::message)
        .orElse("");
  }

  private static void awaitHeld(String principal, UserState state) {
    patiently().untilAsserted(() -> assertThat(held(principal)).isEqualTo(state));
  }

  private static List<String> recorded() {
    return api.client().configMaps().inNamespace("kafka").list().getItems().stream()
        .map(stored -> stored.getData().get("principal"))
        .toList();
  }

  private static Clients withPassword(String principal) {
    return new Clients(
        Map.of(
            "bootstrap.servers",
            ADDRESS,
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            ClientConfigText.SCRAM_SHA_512,
            "sasl.jaas.config",
            ClientConfigText.jaas(ClientConfigText.SCRAM_MODULE, principal, THEIRS)));
  }
}
