package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.ExternalTopicOwners;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What keeps the tenant shop from the topic shop.audit of an external cluster. */
class TenantDenialsTest {
  private static final String PRINCIPAL = "shop.app";
  private static final KafkaUser USER =
      Serialization.unmarshal("metadata: {name: app, namespace: shop}\nspec: {}", KafkaUser.class);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      shop.*      | kafka | write | true
      *           | kafka | write | true
      shop.audit  | kafka | write | true
      shop.audit  | kafka | read  | false
      shop.audit  | shop  | write | false
      shop.aud    | kafka | write | false
      shop.other* | kafka | write | false
      """)
  void aNewTopicWaitsForAGrantThatItDoesNotShare(
      String readable, String owner, String shared, boolean waits) {
    UserState state = reads(readable);
    KafkaTopic topic = audit(owner, "sharedWith: [{namespace: shop, allow: [" + shared + "]}]");

    assertThat(
            TenantDenials.missingFor(
                List.of(topic), List.of(made(state)), Map.of(PRINCIPAL, state)))
        .isEqualTo(waits ? Set.of("shop.audit") : Set.of());
  }

  @Test
  void aTenantIsNotToldWhichTopicsItIsDenied() {
    UserState denied = apply(UserState.NONE, UserState.NONE).wanted();

    assertThat(denied.acls()).map(UserAcls::describe).contains("all topic shop.audit");
    assertThat(new UserChange(PRINCIPAL, UserState.NONE, denied).describe())
        .contains("add DENY ACLs", "allow read topic shop.*")
        .doesNotContain("audit");
    assertThat(new UserChange(PRINCIPAL, denied, UserState.NONE).describe())
        .contains("remove DENY ACLs")
        .doesNotContain("audit");
  }

  @Test
  void aSpecThatRepeatsAHandMadeGrantComesToRest() {
    UserState made = UserState.NONE.withScram(4100);
    UserState inKafka = reads("shop.*").withScram(4100);
    var confine = new UserDecision.Confine(PRINCIPAL, "shop.", acl -> true, null);

    assertThat(planner(inKafka, made).confine(USER, confine).change().isEmpty()).isTrue();
    assertThat(apply(inKafka, made).isEmpty()).isTrue();
  }

  private static UserChange apply(UserState inKafka, UserState made) {
    var decision = new UserDecision.Apply(PRINCIPAL, reads("shop.*"), null, null, null);
    return planner(inKafka, made).apply(USER, decision, 4100).change();
  }

  private static ExternalUserPlanner planner(UserState inKafka, UserState made) {
    MarkerSet owners = new MarkerSet();
    owners.add(owners.successor(ExternalTopicOwners.owner(audit("kafka", ""))));
    return new ExternalUserPlanner(
        new ExternalUserReading(
            "id", Map.of(PRINCIPAL, inKafka), Set.of(), Set.of(), Set.of(), Set.of()),
        Map.of(PRINCIPAL, made(made)),
        new TopicSharing(owners, true),
        "kafka");
  }

  private static KafkaTopic audit(String namespace, String spec) {
    return Serialization.unmarshal(
        "metadata: {name: shop.audit, namespace: %s}\nspec: {%s}".formatted(namespace, spec),
        KafkaTopic.class);
  }

  private static UserState reads(String topics) {
    Grant grant = new Grant(topics, null, null, null, List.of(Grant.Operation.READ));
    return UserState.NONE.withAcls(Set.copyOf(UserAcls.of("", grant, PRINCIPAL)));
  }

  private static UserOwnership made(UserState state) {
    return new UserOwnership(PRINCIPAL, "shop", "app", UserOwnership.entriesOf(state));
  }
}
