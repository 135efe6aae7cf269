package dev.castellan.operator;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;

/**
 * Keeps a replica that lacks a CRD, or the right to read its kind, from becoming ready. An upgrade
 * then leaves the previous operator at work.
 */
final class InstallCheck {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          KafkaCluster.class,
          KafkaTopic.class,
          KafkaUser.class,
          KafkaRestore.class,
          KafkaConnect.class,
          KafkaConnector.class);

  private InstallCheck() {}

  /**
   * @throws IllegalStateException with the way out
   */
  static void require(KubernetesClient client) {
    for (Class<? extends HasMetadata> kind : KINDS) {
      String name = HasMetadata.getFullResourceName(kind);
      try {
        client
            .resources(kind)
            .inAnyNamespace()
            .list(new ListOptionsBuilder().withLimit(1L).build());
      } catch (KubernetesClientException failure) {
        if (failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
          throw new IllegalStateException(
              "The CRD %s is not installed. Apply this release's crds.yaml, and the operator starts by itself."
                  .formatted(name));
        }
        if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
          throw new IllegalStateException(
              "It may not list %s. Give it the ClusterRole of this release's chart. Kubernetes says: %s"
                  .formatted(name, ApiFailures.cause(failure)));
        }
        // The informers wait out an outage.
        return;
      }
    }
  }
}
