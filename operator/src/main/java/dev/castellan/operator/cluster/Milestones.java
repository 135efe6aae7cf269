package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.ClusterFacts;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kube.Events;
import dev.castellan.operator.kube.Kube;
import java.util.Objects;

/** Records the Events that mark a cluster's life. */
record Milestones(Kube kube, KafkaCluster cluster) {

  /** Runs the write of a plan's facts, and once it has succeeded says what is new in them. */
  void around(ClusterPlan plan, Observation seen, Runnable write) {
    ClusterFacts before =
        ClusterFacts.on(cluster)
            .filter(facts -> facts.name().equals(plan.facts().name()))
            .orElse(null);
    write.run();
    ClusterFacts facts = plan.facts();
    Events events = kube.events();
    if (seen.facts() == null) {
      events.normal(
          cluster,
          "Created",
          "Creating cluster %s on Kafka %s. Node %s founds the quorum."
              .formatted(facts.clusterId(), facts.version(), facts.founder()));
    } else if (before == null) {
      events.normal(
          cluster,
          "Restored",
          "Found cluster %s, on Kafka %s, in the claims that were kept."
              .formatted(facts.clusterId(), facts.version()));
    } else if (!before.clusterId().equals(facts.clusterId())) {
      events.warning(
          cluster,
          "Created",
          "The loss of cluster %s was acknowledged. Creating the empty cluster %s."
              .formatted(before.clusterId(), facts.clusterId()));
    } else if (before.founder() != null && facts.founder() == null) {
      events.normal(
          cluster,
          "QuorumFounded",
          "The quorum stands. No node may found another, even on an empty volume.");
    } else if (!before.version().equals(facts.version())) {
      events.normal(
          cluster,
          "Updated",
          "Moving from Kafka %s to %s, pod by pod. The metadata version is %s."
              .formatted(before.version(), facts.version(), facts.metadataVersion()));
    }
    if (!Objects.equals(
        cluster.getMetadata().getGeneration(),
        Objects.requireNonNullElse(kube.status().latest(cluster), KafkaClusterStatus.EMPTY)
            .observedGeneration())) {
      plan.settings()
          .unknown()
          .forEach(
              key -> events.warning(cluster, "UnknownSetting", BrokerSettings.explainUnknown(key)));
    }
  }
}
