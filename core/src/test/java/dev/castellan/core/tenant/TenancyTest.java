package dev.castellan.core.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TenancyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {}                                                            | true
      {matchLabels: {team: red}}                                    | true
      {matchLabels: {team: red, tier: gold}}                        | false
      {matchExpressions: [{key: team, operator: In, values: [red]}]}    | true
      {matchExpressions: [{key: team, operator: NotIn, values: [red]}]} | false
      {matchExpressions: [{key: tier, operator: NotIn, values: [red]}]} | true
      {matchExpressions: [{key: tier, operator: Exists}]}           | false
      {matchExpressions: [{key: tier, operator: DoesNotExist}]}     | true
      {matchExpressions: [{key: team, operator: Misspelt}]}         | false
      """)
  void selectsNamespacesAsKubernetesDoes(String selector, boolean admitted) {
    KafkaCluster cluster =
        new KubernetesSerialization()
            .unmarshal(
                "metadata: {namespace: kafka}\nspec: {tenants: [{namespaceSelector: "
                    + selector
                    + "}]}",
                KafkaCluster.class);

    assertThat(Tenancy.of(cluster, "shop", Map.of("team", "red")).map(Tenancy::prefix))
        .isEqualTo(admitted ? Optional.of("shop.") : Optional.empty());
    assertThat(Tenancy.of(cluster, "kafka", Map.of())).contains(Tenancy.HOME);
  }
}
