package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.cluster.pools.ClusterStateAnnotation;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.Kube;
import java.util.Objects;
import java.util.Optional;

/** Records a cluster's facts on its resource, and what is new in them as Events. */
record ClusterStateRecorder(Kube kube, KafkaCluster cluster) {

  /** Records the facts that a pass starts from. */
  void recordPlan(ClusterPlan plan, boolean newCluster) {
    PersistedClusterState facts = plan.facts();
    boolean known = recorded(facts).isPresent();
    record(facts);
    if (newCluster) {
      kube.events()
          .normal(
              cluster,
              "Created",
              "Creating cluster %s on Kafka %s. Node %s founds the quorum."
                  .formatted(facts.clusterId(), facts.version(), facts.founder()));
    } else if (!known) {
      kube.events()
          .normal(
              cluster,
              "Restored",
              "Found cluster %s, on Kafka %s, in the claims that were kept."
                  .formatted(facts.clusterId(), facts.version()));
    }
    Long observed =
        Objects.requireNonNullElse(kube.status().latest(cluster), KafkaClusterStatus.EMPTY)
            .observedGeneration();
    if (!Objects.equals(cluster.getMetadata().getGeneration(), observed)) {
      plan.settings()
          .unknown()
          .forEach(
              key ->
                  kube.events()
                      .warning(cluster, "UnknownSetting", BrokerSettings.explainUnknown(key)));
    }
  }

  void record(PersistedClusterState facts) {
    Optional<PersistedClusterState> before = recorded(facts);
    ClusterStateAnnotation.write(kube.client(), cluster, facts);
    before.ifPresent(earlier -> announce(earlier, facts));
  }

  private void announce(PersistedClusterState before, PersistedClusterState facts) {
    EventRecorder events = kube.events();
    if (!before.clusterId().equals(facts.clusterId())) {
      events.warning(
          cluster,
          "Created",
          "Cluster %s has lost its data. Creating the empty cluster %s in its place."
              .formatted(before.clusterId(), facts.clusterId()));
    }
    if (before.founder() != null && facts.founder() == null) {
      events.normal(
          cluster,
          "QuorumFounded",
          "The quorum stands. No node may found another, even on an empty volume.");
    }
    if (!before.defaults().equals(facts.defaults())) {
      ReplicationDefaults defaults = ReplicationDefaults.of(facts.defaults());
      events.normal(
          cluster,
          "Updated",
          "Where spec.config does not set them, replication factors now default to %d, and min.insync.replicas to %d."
              .formatted(defaults.factor(), defaults.minIsr()));
    }
    if (!before.version().equals(facts.version())) {
      events.normal(
          cluster,
          "Updated",
          "Moving from Kafka %s to %s, pod by pod. The metadata version is %s."
              .formatted(before.version(), facts.version(), facts.metadataVersion()));
    }
  }

  private Optional<PersistedClusterState> recorded(PersistedClusterState like) {
    return PersistedClusterState.on(cluster)
        .filter(
            facts ->
                facts.clusterId().equals(like.clusterId())
                    || facts.clusterId().equals(like.replaces()));
  }
}
