package dev.castellan.operator.kube;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Every KafkaCluster that the operator can see. Callers must not change the objects. */
public final class ClusterCache implements AutoCloseable {
  private final List<SharedIndexInformer<KafkaCluster>> informers = new ArrayList<>();

  ClusterCache(KubernetesClient client, Settings settings) {
    var clusters = client.resources(KafkaCluster.class);
    if (settings.watched().isEmpty()) {
      informers.add(clusters.inAnyNamespace().inform());
    }
    settings
        .watched()
        .forEach(namespace -> informers.add(clusters.inNamespace(namespace).inform()));
  }

  public Optional<KafkaCluster> get(ClusterKey key) {
    return informers.stream()
        .map(informer -> informer.getStore().getByKey(key.toString()))
        .filter(Objects::nonNull)
        .findFirst();
  }

  public List<KafkaCluster> all() {
    return informers.stream().flatMap(informer -> informer.getStore().list().stream()).toList();
  }

  public List<KafkaCluster> inNamespace(String namespace) {
    return all().stream()
        .filter(cluster -> namespace.equals(cluster.getMetadata().getNamespace()))
        .toList();
  }

  /**
   * Calls the listener for each cluster that exists, and then for every change (of status too) and
   * removal. It must not block.
   */
  public void onChange(Consumer<ClusterKey> listener) {
    var handler =
        new ResourceEventHandler<KafkaCluster>() {
          @Override
          public void onAdd(KafkaCluster cluster) {
            listener.accept(ClusterKey.of(cluster));
          }

          @Override
          public void onUpdate(KafkaCluster before, KafkaCluster cluster) {
            onAdd(cluster);
          }

          @Override
          public void onDelete(KafkaCluster cluster, boolean finalStateUnknown) {
            onAdd(cluster);
          }
        };
    informers.forEach(informer -> informer.addEventHandler(handler));
  }

  @Override
  public void close() {
    informers.forEach(SharedIndexInformer::close);
  }
}
