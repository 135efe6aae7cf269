package dev.castellan.cli.kube;

import dev.castellan.crds.ClusterRef;
import java.util.Objects;

/**
 * A cluster, and the namespace from which it is asked about. The answer holds only what that
 * namespace may use.
 */
public record ClusterTarget(String namespace, String clusterNamespace, String clusterName) {
  static ClusterTarget of(String namespace, ClusterRef cluster) {
    return new ClusterTarget(
        namespace, Objects.requireNonNullElse(cluster.namespace(), namespace), cluster.name());
  }

  public ClusterRef cluster() {
    return new ClusterRef(clusterName, clusterNamespace);
  }

  @Override
  public String toString() {
    return clusterNamespace + "/" + clusterName;
  }
}
