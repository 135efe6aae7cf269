package dev.castellan.operator.kubernetes;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Every KafkaCluster that the operator can see. Callers must not change the objects. */
public final class ClusterCache implements AutoCloseable {
  private final ResourceCache<KafkaCluster> clusters;

  public ClusterCache(
      KubernetesClient client, OperatorSettings settings, InformerFactory informers) {
    clusters = new ResourceCache<>(client, settings, informers, KafkaCluster.class);
  }

  public Optional<KafkaCluster> get(ClusterKey key) {
    return clusters.get(key.toString());
  }

  public List<KafkaCluster> all() {
    return clusters.all();
  }

  public List<KafkaCluster> inNamespace(String namespace) {
    return all().stream()
        .filter(cluster -> namespace.equals(cluster.getMetadata().getNamespace()))
        .toList();
  }

  /** See {@link ResourceCache#onChange}. */
  public void onChange(Consumer<ClusterKey> listener) {
    clusters.onChange(cluster -> listener.accept(ClusterKey.of(cluster)));
  }

  @Override
  public void close() {
    clusters.close();
  }
}
