package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.List;
import java.util.Map;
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
        tenants:
          - {namespaceSelector: {matchLabels: {name: shop}}}
          - {namespaceSelector: {matchLabels: {name: dash}}, prefix: "{namespace}-"}
          - {namespaceSelector: {matchLabels: {name: free}}, prefix: ""}
          - {namespaceSelector: {matchLabels: {name: team-a}}}
          - {namespaceSelector: {matchLabels: {name: a}}, prefix: "team-{namespace}."}
      """;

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
  void aPrefixThatNoOtherRuleCanReachIsGranted() {
    assertThat(
            plan(
                user("a", "app", "access: [{topic: 'team-a.*', allow: [read]}]", null),
                user("shop", "app", "access: [{topic: 'shop.*', allow: [read]}]", null)))
        .hasOnlyElementsOfType(UserDecision.Apply.class);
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
                        Grants.of(
                            "",
                            new Grant(topic, null, null, null, List.of(Grant.Operation.READ)),
                            "shop.app")
                            .stream())
                .filter(confine.keep())
                .map(Grants::describe))
        .containsExactly("read topic shop.orders");
  }

  @Test
  void aNewPasswordsIterationsDifferFromKafkasAndFromTheLastChosen() {
    for (int previous = 4096; previous < 4600; previous++) {
      assertThat(UserState.NONE.withScram(previous + 1).nextIterations(previous))
          .isBetween(4097, 4596)
          .isNotIn(previous, previous + 1);
    }
  }

  private static KafkaUser user(String namespace, String name, String spec, String principal) {
    return Serialization.unmarshal(
        "metadata: {name: %s, namespace: %s}\nspec: {%s}\nstatus: {principal: %s}"
            .formatted(name, namespace, spec, principal),
        KafkaUser.class);
  }

  /** In the order of the users. */
  private static List<UserDecision> plan(KafkaUser... users) {
    List<UserPlanner.Planned> planned =
        new UserPlanner(
                Serialization.unmarshal(CLUSTER, KafkaCluster.class),
                namespace -> Map.of("name", namespace))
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
