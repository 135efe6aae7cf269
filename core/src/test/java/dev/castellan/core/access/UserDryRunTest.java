package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UserDryRunTest {
  private static final String PRINCIPAL = "shop.app";

  @Test
  void onlyTheClustersOwnNamespaceWouldReplaceAHandMadePassword() {
    assertThat(create("shop", "app").refusal().reason()).isEqualTo(Reason.NAME_CONFLICT);

    UserDryRun.Result home = create("kafka", PRINCIPAL);
    assertThat(home.refusal()).isNull();
    assertThat(home.endsLogin()).isTrue();
  }

  private static UserDryRun.Result create(String namespace, String name) {
    KafkaUser user =
        Serialization.unmarshal(
            "metadata: {name: %s, namespace: %s}\nspec: {}".formatted(name, namespace),
            KafkaUser.class);
    Map<String, UserState> inKafka = Map.of(PRINCIPAL, UserState.NONE.withScram(8192));
    return new UserDryRun(inKafka, new MarkerSet(), null, "kafka")
        .of(user, null, new UserDecision.Apply(PRINCIPAL, UserState.NONE, null, null, null));
  }
}
