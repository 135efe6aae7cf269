package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.DeclaredTopics;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserPlannerTest {
  private static final String CLUSTER =
      """
      metadata: {name: main, namespace: kafka}
      spec:
        listeners: [{name: scram, port: 9093, authentication: scram-sha-512}]
        superUsers: [shop.root]
        tenants:
          - {namespaceSelector: {matchLabels: {name: shop}}}
          - {namespaceSelector: {matchLabels: {name: dash}}, prefix: "{namespace}-"}
          - {namespaceSelector: {matchLabels: {name: free}}, prefix: ""}
          - {namespaceSelector: {matchLabels: {name: team-a}}}
          - {namespaceSelector: {matchLabels: {name: a}}, prefix: "team-{namespace}."}
      """;
  private static final MarkerSet TOPICS =
      MarkerSet.of(
          owner("shop.own", "shop", Map.of()),
          owner("shop.audit", "kafka", Map.of()),
          owner("order.paid", "kafka", Map.of("shop", Set.of("READ"), "a", Set.of("ALL"))),
          new Marker.Closed("shop.closed", "ID", "kafka", "closed", Instant.EPOCH, Instant.EPOCH),
          new Marker.Declared("shop.awaited", "kafka", "awaited"),
          new Marker.User("shop.restored", "shop", "restored", "shop.", null, null, null));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      other | ``                                                     | NotAllowed  | does not admit the namespace other
      shop  | access: [{topic: 'shop*', allow: [read]}]              | NotAllowed  | spec.access[0]
      shop  | access: [{topic: '*', allow: [read]}]                  | NotAllowed  | start with "shop."
      shop  | access: [{topic: shop-eu.orders, allow: [read]}]       | NotAllowed  | spec.access[0]
      shop  | access: [{topic: shop.audit, allow: [read]}]           | NotAllowed  | KafkaCluster kafka/main, for a KafkaTopic that manages it and has {namespace: shop, allow: [read]} in spec.sharedWith.
      shop  | access: [{topic: shop.closed, allow: [read]}]          | NotAllowed  | names a topic of another namespace.
      shop  | access: [{topic: shop.awaited, allow: [read]}]         | NotAllowed  | names a topic of another namespace.
      shop  | access: [{topic: order.paid, allow: [read, write]}]    | NotAllowed  | asks for write on the topic order.paid
      shop  | access: [{topic: order.paid, allow: [all]}]            | NotAllowed  | allow: [all]} to spec.sharedWith of its KafkaTopic kafka/order.paid.
      shop  | access: [{topic: 'order.paid*', allow: [read]}]        | NotAllowed  | name a shared topic in full
      free  | access: [{topic: order.paid, allow: [read]}]           | NotAllowed  | {namespace: free, allow: [read]}
      shop  | access: [{group: billing, allow: [read]}]              | NotAllowed  | spec.access[0]
      shop  | access: [{transactionalId: '*', allow: [write]}]       | NotAllowed  | spec.access[0]
      free  | access: [{cluster: true, allow: [describe]}]           | NotAllowed  | spec.access[0]
      shop  | principalName: admin                                   | NotAllowed  | spec.principalName
      dash  | access: [{topic: dash-eu-orders, allow: [read]}]       | NotAllowed  | after {namespace}
      team-a | access: [{topic: team-a.orders, allow: [read]}]       | NotAllowed  | other rules' prefixes
      kafka | principalName: 'castellan:operator'                    | InvalidSpec | spec.principalName
      kafka | principalName: '*'                                     | InvalidSpec | spec.principalName
      kafka | access: [{topic: 'a*b', allow: [read]}]                | InvalidSpec | spec.access[0].topic
      kafka | access: [{group: g, allow: [write]}]                   | InvalidSpec | Choose from all, read
      kafka | access: [{topic: t, group: g, allow: [read]}]          | InvalidSpec | exactly one
      kafka | quotas: {produceRate: 0}                               | InvalidSpec | spec.quotas.produceRate
      kafka | quotas: {consumeRate: fast}                            | InvalidSpec | spec.quotas.consumeRate
      kafka | authentication: mtls                                   | InvalidSpec | has no such listener
      kafka | listener: other                                        | InvalidSpec | spec.listener
      kafka | authentication: mtls, passwordSecret: p                | InvalidSpec | spec.passwordSecret
      kafka | quotas: {controllerMutationRate: -1}                   | InvalidSpec | spec.quotas.controllerMutationRate
      kafka | authentication: none, principalName: '*'               | InvalidSpec | is reserved
      kafka | authentication: none, principalName: 'castellan:node'  | InvalidSpec | is reserved
      kafka | authentication: none, principalName: 'User:app'        | InvalidSpec | without that prefix
      kafka | authentication: none, principalName: "a\\nb"            | InvalidSpec | one line
      kafka | authentication: none, passwordSecret: p                | InvalidSpec | spec.passwordSecret
      shop  | authentication: none, principalName: admin             | NotAllowed  | spec.principalName
      kafka | secretTemplate: {labels: {'a,b': c}}                   | InvalidSpec | spec.secretTemplate.labels
      kafka | secretTemplate: {labels: {a: 'b c'}}                   | InvalidSpec | make it an annotation
      kafka | cluster: {name: other}                                 | InvalidSpec | bound to kafka/main
      """)
  void refuses(String namespace, String spec, String reason, String message) {
    assertThat(plan(user(namespace, "app", spec, null)).get(0))
        .isInstanceOfSatisfying(
            UserDecision.Refuse.class,
            refusal -> {
              assertThat(refusal.reason().text()).isEqualTo(reason);
              assertThat(refusal.message()).contains(message);
            });
  }

  @Test
  void onlyTheClustersOwnNamespaceMayHaveASuperUsersName() {
    assertThat(plan(user("shop", "root", "", null), user("kafka", "shop.root", "", null)))
        .hasExactlyElementsOfTypes(UserDecision.Refuse.class, UserDecision.Apply.class);
    assertThat(plan(user("shop", "root", "", "shop.root")))
        .hasExactlyElementsOfTypes(UserDecision.Revoke.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      listeners: [{name: m, port: 9093, authentication: mtls}] | authentication: none, principalName: 'CN=app,O=Acme' | principalName: "app"
      external: {bootstrapServers: 'localhost:9092'}           | authentication: none, principalName: 'CN=app,O=Acme' |
      external: {bootstrapServers: 'localhost:9092'}           | authentication: mtls                                 | has no CA
      external: {bootstrapServers: 'localhost:9092'}           | listener: scram                                      | scramListener
      """)
  void whatALoginMayBeDependsOnTheCluster(String cluster, String spec, String refusal) {
    UserDecision decision =
        planOn(
                "metadata: {name: main, namespace: kafka}\nspec: {%s}".formatted(cluster),
                user("kafka", "app", spec, null))
            .get(0);
    if (refusal == null) {
      assertThat(decision).isInstanceOf(UserDecision.Apply.class);
    } else {
      assertThat(((UserDecision.Refuse) decision).message()).contains(refusal);
    }
  }

  @Test
  void aPrefixThatNoOtherRuleCanReachIsGranted() {
    assertThat(
            plan(
                user("a", "app", "access: [{topic: 'team-a.*', allow: [read]}]", null),
                user("shop", "app", "access: [{topic: 'shop.*', allow: [read]}]", null)))
        .hasOnlyElementsOfType(UserDecision.Apply.class);
  }

  @Test
  void aSharedTopicIsGrantedWithWhatItsOperationsImply() {
    assertThat(
            plan(
                user("shop", "app", "access: [{topic: order.paid, allow: [read, describe]}]", null),
                user("a", "app", "access: [{topic: order.paid, allow: [write, all]}]", null),
                user("kafka", "app", "access: [{topic: shop.own, allow: [all]}]", null)))
        .hasOnlyElementsOfType(UserDecision.Apply.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop.own", "shop.audit", "shop.closed", "shop.awaited"})
  void aRefusalOutsideThePrefixIsTheSameWhetherOrNotTheTopicHasAnOwner(String topic) {
    String spec = "access: [{topic: %s, allow: [read]}]";
    var owned = (UserDecision.Refuse) plan(user("a", "app", spec.formatted(topic), null)).get(0);
    var absent =
        (UserDecision.Refuse) plan(user("a", "app", spec.formatted("absent"), null)).get(0);
    assertThat(owned.message()).isEqualTo(absent.message().replace("absent", topic));
  }

  @Test
  void aGrantOnAPrefixSaysThatItSkipsTopicsButNotWhichOrWhose() {
    UserDecision.Apply apply =
        (UserDecision.Apply)
            plan(user("shop", "app", "access: [{topic: 'shop.*', allow: [read]}]", null)).get(0);
    assertThat(apply.refusal()).isNull();
    assertThat(apply.exclusions())
        .contains("other namespaces' topics within shop.*.")
        .doesNotContain("kafka", "audit", "closed", "awaited");
  }

  @Test
  void aUserThatLosesASharedTopicGetsTheRestOfItsSpec() {
    String spec = "access: [{topic: shop.audit, allow: [read]}, {topic: shop.own, allow: [read]}]";
    UserDecision.Apply apply =
        (UserDecision.Apply)
            ((UserDecision.Confine) plan(user("shop", "app", spec, "shop.app")).get(0)).then();
    assertThat(apply.wanted().acls())
        .map(UserAcls::describe)
        .containsExactly("read topic shop.own");
    assertThat(apply.refusal()).contains("spec.access[0]", "shop.audit");
  }

  @Test
  void allOnTheClusterStopsShortOfActingAsANode() {
    UserDecision.Apply apply =
        (UserDecision.Apply)
            plan(user("kafka", "admin", "access: [{cluster: true, allow: [all]}]", null)).get(0);
    assertThat(apply.wanted().acls())
        .extracting(acl -> acl.entry().operation())
        .contains(AclOperation.ALTER)
        .doesNotContain(AclOperation.ALL, AclOperation.CLUSTER_ACTION);
  }

  @Test
  void theHolderKeepsAPrincipalEvenWhileItsSpecIsWrong() {
    List<UserDecision> decisions =
        plan(
            user("kafka", "a", "principalName: shop.app", null),
            user("shop", "app", "quotas: {produceRate: 0}", "shop.app"));
    assertThat(List.of(decisions.get(0), ((UserDecision.Confine) decisions.get(1)).then()))
        .extracting(decision -> ((UserDecision.Refuse) decision).reason())
        .containsExactly(Reason.NAME_CONFLICT, Reason.INVALID_SPEC);
  }

  @Test
  void onlyTheHoldersDeletionRevokes() {
    KafkaUser holder = user("shop", "app", "", "shop.app");
    KafkaUser loser = user("kafka", "shop.app", "", null);
    KafkaUser pretender = user("other", "app", "", "shop.app");
    List.of(holder, loser, pretender)
        .forEach(user -> user.getMetadata().setDeletionTimestamp("2026-01-01T00:00:00Z"));
    assertThat(plan(holder, loser, pretender))
        .hasExactlyElementsOfTypes(
            UserDecision.Revoke.class, UserDecision.Release.class, UserDecision.Release.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "access: [{topic: old.orders, allow: [read]}]",
        "access: [{topic: 'not valid', allow: [read]}]",
        ""
      })
  void grantsOutsideANarrowedPrefixAreTakenAwayWhateverTheSpecSays(String spec) {
    UserDecision.Confine confine =
        (UserDecision.Confine) plan(user("shop", "app", spec, "shop.app")).get(0);
    assertThat(
            Stream.of("old.orders", "shop.orders", "*")
                .flatMap(
                    topic ->
                        UserAcls.of(
                            "",
                            new Grant(topic, null, null, null, List.of(Grant.Operation.READ)),
                            "shop.app")
                            .stream())
                .filter(confine.keep())
                .map(UserAcls::describe))
        .containsExactly("read topic shop.orders");
  }

  @Test
  void aRestoredUserKeepsTheRestOfItsSpecWhenOneTopicIsNoLongerShared() {
    String spec = "access: [{topic: shop.audit, allow: [read]}, {topic: shop.own, allow: [read]}]";
    assertThat(plan(user("shop", "restored", spec, null), user("shop", "new", spec, null)))
        .hasExactlyElementsOfTypes(UserDecision.Apply.class, UserDecision.Refuse.class);
  }

  @Test
  void aNamespaceWhosePrefixOverlapsAnothersCannotDeclareItsTopic() {
    KafkaCluster cluster = Serialization.unmarshal(CLUSTER, KafkaCluster.class);
    List<KafkaTopic> topics =
        Stream.of("name: team-a.events, namespace: team-a", "name: team-a.audit, namespace: kafka")
            .map(
                metadata ->
                    Serialization.unmarshal("metadata: {" + metadata + "}", KafkaTopic.class))
            .toList();
    assertThat(
            DeclaredTopics.of(
                topics,
                TOPICS,
                Map.of("a", "team-a."),
                namespace -> Tenancy.of(cluster, namespace, Map.of("name", namespace))))
        .containsOnlyKeys("team-a.audit");
  }

  @Test
  void aNewPasswordsIterationsDifferFromKafkasAndFromTheLastChosen() {
    for (int previous = 4096; previous < 4600; previous++) {
      assertThat(UserState.NONE.withScram(previous + 1).nextIterations(previous))
          .isBetween(4097, 4596)
          .isNotIn(previous, previous + 1);
    }
  }

  private static Marker owner(String topic, String namespace, Map<String, Set<String>> shares) {
    return new Marker.Owner(topic, namespace, topic, "ID", Set.of(), false, false, shares);
  }

  private static KafkaUser user(String namespace, String name, String spec, String principal) {
    return Serialization.unmarshal(
        "metadata: {name: %s, namespace: %s}\nspec: {%s}\nstatus: {principal: %s}"
            .formatted(name, namespace, spec, principal),
        KafkaUser.class);
  }

  /** In the order of the users. */
  private static List<UserDecision> plan(KafkaUser... users) {
    return planOn(CLUSTER, users);
  }

  private static List<UserDecision> planOn(String yaml, KafkaUser... users) {
    KafkaCluster cluster = Serialization.unmarshal(yaml, KafkaCluster.class);
    List<UserPlanner.Planned> planned =
        new UserPlanner(
                cluster,
                namespace -> Tenancy.of(cluster, namespace, Map.of("name", namespace)),
                new TopicSharing(TOPICS, true))
            .plan(List.of(users));
    return Stream.of(users)
        .map(
            user ->
                planned.stream()
                    .filter(one -> one.user() == user)
                    .findFirst()
                    .orElseThrow()
                    .decision())
        .toList();
  }
}
