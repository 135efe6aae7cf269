package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.Grant;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserLockoutsTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  @ParameterizedTest
  @CsvSource({"acl, transactionalId, true", "acl, topic, false", "none, transactionalId, false"})
  void losingATransactionalIdCountsWhereAclsBind(String authorization, String kind, boolean loses) {
    KafkaCluster cluster =
        YAML.unmarshal(
            "metadata: {name: main, namespace: kafka}\nspec: {authorization: "
                + authorization
                + "}",
            KafkaCluster.class);
    Grant grant = YAML.unmarshal(kind + ": pay\nallow: [write]", Grant.class);
    UserState held = UserState.NONE.withAcls(Set.copyOf(UserAcls.of("access", grant, "app")));
    UserDryRun run = new UserDryRun(Map.of("app", held), new MarkerSet(), null, "kafka");

    var lockouts =
        new UserLockouts(cluster, run, new UserChange("app", held, UserState.NONE), false);

    assertThat(lockouts.losesTransactionalIds()).isEqualTo(loses);
  }
}
