package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Map;
import java.util.Optional;

/**
 * Writes a cluster's persisted state onto its resource, which comes before anything is done on
 * their strength.
 */
public final class ClusterStateAnnotation {
  private ClusterStateAnnotation() {}

  /**
   * Updates the given copy too. Fails with a conflict if another writer has changed the persisted
   * state since it was read.
   */
  public static void write(
      KubernetesClient client, KafkaCluster cluster, PersistedClusterState persisted) {
    if (PersistedClusterState.on(cluster).equals(Optional.of(persisted))) {
      return;
    }
    // Status writes move the resource version all the time, so the lock is taken on a new copy.
    KafkaCluster now = client.resource(cluster).require();
    if (!now.getMetadata().getUid().equals(cluster.getMetadata().getUid())
        || !PersistedClusterState.on(now).equals(PersistedClusterState.on(cluster))) {
      throw new KubernetesClientException(
          "The KafkaCluster was replaced, or its persisted state changed",
          HttpURLConnection.HTTP_CONFLICT,
          null);
    }
    MergePatches.metadata(
        client,
        now,
        Map.of(
            "resourceVersion",
            now.getMetadata().getResourceVersion(),
            "annotations",
            Map.of(PersistedClusterState.ANNOTATION, persisted.toJson())));
    cluster
        .getMetadata()
        .getAnnotations()
        .put(PersistedClusterState.ANNOTATION, persisted.toJson());
  }
}
