package dev.castellan.operator.topic.deletion;

import dev.castellan.core.connector.ConnectorTopics;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the KafkaConnectors that use a topic. Make one for each check: it lists them once. */
final class ConnectorUsageReader {
  private final KubernetesClient client;
  private final OperatorSettings settings;
  private final KafkaCluster cluster;
  private @Nullable List<KafkaConnector> connectors;

  ConnectorUsageReader(KubernetesClient client, OperatorSettings settings, KafkaCluster cluster) {
    this.client = client;
    this.settings = settings;
    this.cluster = cluster;
  }

  /**
   * @param known what Kafka shows of the topic's use
   */
  @Nullable TopicInUse addTo(DeletionRequest request, @Nullable TopicInUse known) {
    boolean guarded = cluster.spec().external() == null;
    if (guarded && request.has(Annotations.FORCE_DELETE)) {
      return null;
    }
    if (connectors == null) {
      connectors = list();
    }
    return ConnectorTopics.use(
        request.topicName(),
        known,
        connectors,
        DeletionRules.of(cluster.spec()).inUseIgnore(),
        guarded);
  }

  private List<KafkaConnector> list() {
    ClusterRef own = ClusterKey.of(cluster).toRef();
    return client.resources(KafkaConnector.class).inAnyNamespace().list().getItems().stream()
        .filter(one -> settings.watches(one.getMetadata().getNamespace()))
        .filter(one -> own.equals(one.status().cluster()))
        .toList();
  }
}
