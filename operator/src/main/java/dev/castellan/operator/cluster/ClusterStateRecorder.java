package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.cluster.pools.ClusterStateAnnotation;
import dev.castellan.operator.kubernetes.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Objects;
import java.util.Optional;

/** Records a cluster's persisted state on its resource, and what is new in it as Events. */
record ClusterStateRecorder(KubernetesClient client, EventRecorder events) {

  /** Records the state that a reconcile starts from. */
  void recordPlan(ClusterPlan plan, ClusterObservation seen, KafkaClusterStatus last) {
    KafkaCluster cluster = seen.cluster();
    PersistedClusterState persisted = plan.persisted();
    boolean known = recorded(cluster, persisted).isPresent();
    record(cluster, persisted);
    if (seen.persisted() == null) {
      events.normal(
          cluster,
          "Created",
          "Creating cluster %s on Kafka %s. Node %s founds the quorum."
              .formatted(persisted.clusterId(), persisted.version(), persisted.founder()));
    } else if (!known) {
      events.normal(
          cluster,
          "Restored",
          "Found cluster %s, on Kafka %s, in the claims that were kept."
              .formatted(persisted.clusterId(), persisted.version()));
    }
    if (!Objects.equals(cluster.getMetadata().getGeneration(), last.observedGeneration())) {
      for (String key : plan.settings().unknown()) {
        events.warning(cluster, "UnknownSetting", BrokerSettings.explainUnknown(key));
      }
    }
  }

  void record(KafkaCluster cluster, PersistedClusterState persisted) {
    Optional<PersistedClusterState> before = recorded(cluster, persisted);
    ClusterStateAnnotation.write(client, cluster, persisted);
    before.ifPresent(earlier -> announce(cluster, earlier, persisted));
  }

  private void announce(
      KafkaCluster cluster, PersistedClusterState before, PersistedClusterState persisted) {
    if (!before.clusterId().equals(persisted.clusterId())) {
      events.warning(
          cluster,
          "Created",
          "Cluster %s has lost its data. Creating the empty cluster %s in its place."
              .formatted(before.clusterId(), persisted.clusterId()));
    }
    if (before.founder() != null && persisted.founder() == null) {
      events.normal(
          cluster,
          "QuorumFounded",
          "The quorum stands. No node may found another, even on an empty volume.");
    }
    if (!before.defaults().equals(persisted.defaults())) {
      ReplicationDefaults defaults = ReplicationDefaults.of(persisted.defaults());
      events.normal(
          cluster,
          "Updated",
          "Where spec.config does not set them, replication factors now default to %d, and min.insync.replicas to %d."
              .formatted(defaults.factor(), defaults.minIsr()));
    }
    if (!before.version().equals(persisted.version())) {
      events.normal(
          cluster,
          "Updated",
          "Moving from Kafka %s to %s, pod by pod. The metadata version is %s."
              .formatted(before.version(), persisted.version(), persisted.metadataVersion()));
    }
  }

  private static Optional<PersistedClusterState> recorded(
      KafkaCluster cluster, PersistedClusterState like) {
    return PersistedClusterState.on(cluster)
        .filter(
            on ->
                on.clusterId().equals(like.clusterId()) || on.clusterId().equals(like.replaces()));
  }
}
