package dev.castellan.core.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import java.util.List;
import org.junit.jupiter.api.Test;

/** On a managed cluster. */
class ConnectorTopicsTest {
  @Test
  void aSilentSourceHoldsUpADeletionUnlessItIsStoppedOrIgnored() {
    TopicInUse held = use("source", "RUNNING", null);

    assertThat(held.evidence()).contains("written by KafkaConnector shop/orders");
    assertThat(held.despiteForce()).isFalse();
    assertThat(use("source", "STOPPED", null)).isNull();
    assertThat(use("source", "RUNNING", null, "connector-producer-orders-*")).isNull();
  }

  @Test
  void aSinkIsNamedBesideItsGroup() {
    assertThat(use("sink", "RUNNING", new TopicInUse("Group g reads.", null)).evidence())
        .isEqualTo("It is used by KafkaConnector shop/orders. Group g reads.");
    assertThat(use("sink", "RUNNING", null)).isNull();
  }

  private static TopicInUse use(String type, String state, TopicInUse known, String... ignored) {
    String status = "type: %s, state: %s, topics: [t]".formatted(type, state);
    return ConnectorTopics.use(
        "t",
        known,
        List.of(Connectors.of("", "", status)),
        new InUseIgnore(null, List.of(ignored), null),
        true);
  }
}
