package dev.castellan.operator.query;

import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the cluster that a query means, and checks that its namespace may ask about it. */
record QueryContextFactory(
    ClusterCache clusters,
    NamespaceCache namespaces,
    KafkaConnections kafka,
    MarkerCaches markers,
    TopicResourceReader resources,
    PodFinder pods,
    Clock clock) {

  /** Throws {@link QueryFailedException} unless the cluster exists and admits the namespace. */
  QueryContext open(String namespace, @Nullable ClusterRef reference) {
    ClusterKey key = find(namespace, reference).orElse(null);
    if (key == null) {
      throw new QueryFailedException(
          "The namespace %s has %s KafkaCluster. Name one in spec.cluster."
              .formatted(
                  namespace, clusters.inNamespace(namespace).isEmpty() ? "no" : "more than one"));
    }
    KafkaCluster cluster = clusters.get(key).orElse(null);
    if (cluster == null) {
      throw new QueryFailedException(
          "There is no KafkaCluster " + key + ". List them with: kubectl get ckc -A");
    }
    Tenancy tenancy = tenancy(cluster, namespace).orElse(null);
    if (tenancy == null) {
      throw new QueryFailedException(
          "The spec.tenants of %s does not admit the namespace %s. Ask the cluster's owner for a rule that selects it."
              .formatted(key, namespace));
    }
    return new QueryContext(kafka, resources, pods, clock, cluster, namespace, tenancy);
  }

  /**
   * As {@link #open}, with the markers that the operator itself acts on, since reading ten thousand
   * from Kafka is slow. They may lack a tombstone that a guard has just written.
   */
  QueryContext openWithCachedMarkers(String namespace, @Nullable ClusterRef reference) {
    QueryContext context = open(namespace, reference);
    MarkerCache cache = markers.of(context.cluster);
    if (cache.wereRead()) {
      context.useMarkers(cache.current());
    }
    return context;
  }

  /** Empty for a namespace that the cluster does not admit. */
  Optional<Tenancy> tenancy(KafkaCluster cluster, String namespace) {
    boolean home = namespace.equals(cluster.getMetadata().getNamespace());
    return Tenancy.of(cluster, namespace, home ? Map.of() : namespaces.labels(namespace));
  }

  /** With no reference, the namespace's only cluster. */
  Optional<ClusterKey> find(String namespace, @Nullable ClusterRef reference) {
    if (reference != null) {
      return Optional.of(ClusterKey.of(reference, namespace));
    }
    List<KafkaCluster> local = clusters.inNamespace(namespace);
    return local.size() == 1 ? Optional.of(ClusterKey.of(local.get(0))) : Optional.empty();
  }
}
