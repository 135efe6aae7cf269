package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretRedactionTest {
  @Test
  void aRefusalThatQuotesAClustersSecretDoesNotShowItsValues() throws Exception {
    KafkaCluster cluster = new KafkaCluster();
    var metadata = new ObjectMetaBuilder().withNamespace("kafka").withName("main");
    cluster.setMetadata(metadata.build());
    try (MockApi api = new MockApi()) {
      api.fail(request -> request.contains("/secrets"), 400);
      var writer =
          new OwnedResourceWriter(api.client(), null, ClusterResourceBuilder.owner(cluster));

      var failure =
          catchThrowableOfType(
              KubernetesClientException.class,
              () -> writer.writeSecret(null, metadata, Map.of("some.setting", MockApi.FAILURE)));

      assertThat(failure.getCode()).isEqualTo(400);
      assertThat(ApiFailures.cause(failure)).isEqualTo(ApiFailures.HIDDEN);
    }
  }
}
