package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.live.DynamicConfigClient;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The part of a pass that changes a running Kafka without a restart. What fails here holds up
 * nothing else.
 */
record DynamicConfigReconciler(
    ClusterDependencies dependencies, KafkaCluster cluster, ReadinessFindings findings) {

  /** Brings the live settings in line, and returns the facts as they are then. */
  PersistedClusterState applySettings(PersistedClusterState known, BrokerSettings settings) {
    PersistedClusterState facts = known;
    try {
      DynamicConfigClient kafka = new DynamicConfigClient(dependencies.kafka().admin(cluster));
      List<DynamicConfigClient.Change> changes =
          kafka.settingsToChange(settings.live(), facts.liveKeys());
      // A key is recorded before it is set, and forgotten only after it is gone.
      Set<String> ours = new HashSet<>(settings.live().keySet());
      changes.forEach(change -> ours.add(change.key()));
      facts = facts.withLiveKeys(ours);
      new ClusterStateRecorder(dependencies.kube(), cluster).record(facts);
      if (!changes.isEmpty()) {
        kafka.change(changes);
        String list = changes.stream().map(Object::toString).collect(Collectors.joining(", "));
        dependencies
            .kube()
            .events()
            .normal(cluster, "Updated", "Changed " + list + ", without a restart.");
        findings.add(Reason.UPDATING, "Changing " + list + ".");
      }
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (ClusterUnavailableException unavailable) {
      findings.add(Reason.CLUSTER_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
    }
    return facts;
  }

  /**
   * Raises the metadata version if the spec asks for it, as the last step of all: every node must
   * run the new Kafka, and be well.
   */
  PersistedClusterState raiseMetadataVersion(
      PersistedClusterState facts, String wanted, ClusterObservation seen) {
    if (KafkaVersions.compare(wanted, facts.metadataVersion()) <= 0 || !findings.isEmpty()) {
      return facts;
    }
    findings.add(
        Reason.UPDATING,
        "Raising the metadata version to "
            + wanted
            + " once every node runs Kafka "
            + facts.version()
            + ".");
    if (!seen.commonVersion().equals(Optional.of(facts.version()))
        || !dependencies.kube().leadership().confirm()) {
      return facts;
    }
    try {
      new DynamicConfigClient(dependencies.kafka().admin(cluster))
          .raiseMetadataVersion(facts.metadataVersion(), wanted);
      dependencies
          .kube()
          .events()
          .normal(
              cluster,
              "Updated",
              "Raised the metadata version from %s to %s. Kafka can no longer be downgraded below %s."
                  .formatted(facts.metadataVersion(), wanted, wanted));
      return facts.running(wanted);
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (ClusterUnavailableException unavailable) {
      findings.add(Reason.CLUSTER_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
    }
    return facts;
  }

  /**
   * Ends the right to found as soon as the quorum has a leader, so that voters are added while the
   * brokers still start.
   */
  PersistedClusterState noteQuorum(
      PersistedClusterState facts, ClusterOperationRunner.Result step) {
    try {
      boolean founded =
          facts.founder() != null
              && step.activeController() != null
              && facts
                  .clusterId()
                  .equals(
                      KafkaClusterInfo.clusterId(dependencies.kafka().controllerAdmin(cluster)));
      return founded ? facts.running(facts.metadataVersion()) : facts;
    } catch (ClusterUnavailableException notYet) {
      return facts;
    }
  }

  /** The live settings that differ, as far as Kafka will say. */
  List<DynamicConfigClient.Change> pendingSettings(ClusterPlan plan) {
    try {
      return new DynamicConfigClient(dependencies.kafka().admin(cluster))
          .settingsToChange(plan.settings().live(), plan.facts().liveKeys());
    } catch (ClusterUnavailableException unavailable) {
      return List.of();
    }
  }

  void confirmCertificates(List<ClusterNode> nodes) {
    dependencies
        .access()
        .confirm(cluster, nodes)
        .ifPresent(wait -> findings.add(Reason.UPDATING, wait));
  }
}
