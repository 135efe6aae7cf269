package dev.castellan.operator.kubernetes;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.Objects;

/** Identifies a KafkaCluster. */
public record ClusterKey(String namespace, String name) {
  public static ClusterKey of(KafkaCluster cluster) {
    return new ClusterKey(cluster.getMetadata().getNamespace(), cluster.getMetadata().getName());
  }

  /** The cluster that a resource in the given namespace means by this reference. */
  public static ClusterKey of(ClusterRef reference, String ownNamespace) {
    return new ClusterKey(
        Objects.requireNonNullElse(reference.namespace(), ownNamespace), reference.name());
  }

  public ClusterRef toRef() {
    return new ClusterRef(name, namespace);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
