package dev.castellan.core.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.KafkaConnect;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConnectorConfigTest {

  @Test
  void valuesBecomeTextAndASinkGetsItsTenantsGroup() {
    String spec = "tasksMax: 2, config: {topics: [a, b], n: 5, ratio: 0.5, flag: true, sep: ' '}";

    assertThat(config(spec, "True", "{class: a.CounterConnector, type: sink}"))
        .isEqualTo(
            new DesiredConfig.Complete(
                Map.of(
                    "name", "orders",
                    "connector.class", "a.CounterConnector",
                    "tasks.max", "2",
                    "topics", "a,b",
                    "n", "5",
                    "ratio", "0.5",
                    "flag", "true",
                    "sep", " ",
                    "consumer.override.group.id", "shop.connect-orders")));
  }

  @Test
  void aMissingClassIsAnErrorOnlyOnceTheWorkersHaveTheirPlugins() {
    assertThat(config("", "False", "{class: a.Other}")).isInstanceOf(DesiredConfig.Waiting.class);
    assertThat(config("", "True", "{class: a.Other}").toString())
        .contains("spec.class", "is not installed", "a.Other");
    assertThat(config("", "True", "{class: a.Counter}, {class: b.Counter}").toString())
        .contains("is ambiguous");
  }

  @Test
  void aConnectorStaysWithTheKafkaConnectThatHasItsOffsets() {
    assertThat(new ConnectorBinding(null, null, List.of("a")).connect()).contains("a");
    assertThat(new ConnectorBinding(null, "a", List.of("a", "b")).connect()).contains("a");
    assertThat(new ConnectorBinding(null, "a", List.of("b")).whyNone().reason())
        .isEqualTo(Reason.CONNECT_NOT_FOUND);
    assertThat(new ConnectorBinding("b", "a", List.of("b")).connect()).isEmpty();
    assertThat(new ConnectorBinding("b", "a", List.of("b")).whyNone().message())
        .contains("offsets");
    assertThat(new ConnectorBinding(null, null, List.of("a", "b")).whyNone().message())
        .contains("one of a, b");
  }

  private static DesiredConfig config(String spec, String ready, String plugins) {
    KafkaConnect connect =
        new KubernetesSerialization()
            .unmarshal(
                """
                metadata: {namespace: shop, name: etl, generation: 1}
                status:
                  conditions: [{type: Ready, status: '%s', reason: r, message: m, observedGeneration: 1}]
                  sinkGroupPrefix: shop.connect-
                  connectorPlugins: [%s]
                """
                    .formatted(ready, plugins),
                KafkaConnect.class);
    return ConnectorConfig.of(Connectors.of(spec), connect, new SecretFiles(Map.of()));
  }
}
