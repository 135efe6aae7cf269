package dev.castellan.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InheritedSettingsChangeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      false | false | log.retention.hours: 168 | true
      false | false |                          | false
      false | true  |                          | true
      true  | true  | log.retention.ms: 14d    | true
      true  | true  | log.retention.bytes: -1  | false
      """)
  void aRetentionThatWasRaisedByHandIsNotOverwrittenUnasked(
      boolean hasAccepted, boolean edited, String config, boolean needsApproval) {
    KafkaCluster cluster =
        new KubernetesSerialization()
            .unmarshal(
                "metadata: {name: main, namespace: kafka}\nspec: {pools: [{name: nodes, roles: [controller, broker], replicas: 1}], config: {%s}}"
                    .formatted(config == null ? "" : config),
                KafkaCluster.class);
    ClusterPlan plan = ClusterPlanner.plan(cluster, null, Map.of(), () -> "id");
    PersistedClusterState facts =
        hasAccepted
            ? plan.persisted()
                .withAccepted(
                    new PersistedClusterState.Accepted(
                        InheritedSettings.of(Map.of()).values(), null, null))
            : plan.persisted();

    InheritedSettingsChange change =
        InheritedSettingsChange.of(
                plan.withPersisted(facts),
                edited,
                () -> Optional.of(InheritedSettings.of(Map.of("log.retention.ms", "-1"))))
            .orElseThrow();

    assertThat(!change.risks().isEmpty()).isEqualTo(needsApproval);
  }
}
