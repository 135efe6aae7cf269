package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.ClusterAccessProvisioner;
import dev.castellan.operator.cluster.live.DynamicConfigClient;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Changes a running Kafka without a restart. What fails here holds up nothing else. */
record DynamicConfigPhase(
    KafkaConnections kafka,
    ClusterAccessProvisioner access,
    ClusterStateRecorder recorder,
    EventRecorder events,
    LeaderLease lease) {

  /** Brings the live settings in line, and returns the persisted state as it is then. */
  PersistedClusterState applySettings(
      KafkaCluster cluster, ClusterPlan plan, NotReadyReasons findings) {
    PersistedClusterState persisted = plan.persisted();
    try {
      List<DynamicConfigClient.Change> changes = settingsToChange(cluster, plan);
      // A key is recorded before it is set, and forgotten only after it is gone.
      Set<String> ours = new HashSet<>(plan.settings().live().keySet());
      changes.forEach(change -> ours.add(change.key()));
      persisted = persisted.withLiveKeys(ours);
      recorder.record(cluster, persisted);
      if (!changes.isEmpty()) {
        new DynamicConfigClient(kafka.admin(cluster)).change(changes);
        String list = changes.stream().map(Object::toString).collect(Collectors.joining(", "));
        events.normal(cluster, "Updated", "Changed " + list + ", without a restart.");
        findings.add(Reason.UPDATING, "Changing " + list + ".");
      }
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (ClusterUnavailableException unavailable) {
      findings.add(Reason.CLUSTER_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
    }
    return persisted;
  }

  /**
   * Raises the metadata version if the spec asks for it, as the last step of all: every node must
   * run the new Kafka, and be well.
   */
  PersistedClusterState raiseMetadataVersion(
      PersistedClusterState persisted,
      String wanted,
      ClusterObservation seen,
      NotReadyReasons findings) {
    String current = persisted.metadataVersion();
    if (KafkaVersions.compare(wanted, current) <= 0 || !findings.isEmpty()) {
      return persisted;
    }
    findings.add(
        Reason.UPDATING,
        "Raising the metadata version to %s once every node runs Kafka %s."
            .formatted(wanted, persisted.version()));
    if (!seen.commonVersion().equals(Optional.of(persisted.version())) || !lease.confirm()) {
      return persisted;
    }
    try {
      new DynamicConfigClient(kafka.admin(seen.cluster())).raiseMetadataVersion(current, wanted);
      events.normal(
          seen.cluster(),
          "Updated",
          "Raised the metadata version from %s to %s. Kafka can no longer be downgraded below %s."
              .formatted(current, wanted, wanted));
      return persisted.running(wanted);
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (ClusterUnavailableException unavailable) {
      findings.add(Reason.CLUSTER_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
    }
    return persisted;
  }

  /** The live settings that differ, as far as Kafka will say. */
  List<DynamicConfigClient.Change> pendingSettings(ClusterPlan plan, ClusterObservation seen) {
    try {
      return seen.kafka() == null ? List.of() : settingsToChange(seen.cluster(), plan);
    } catch (ClusterUnavailableException unavailable) {
      return List.of();
    }
  }

  void confirmCertificates(
      KafkaCluster cluster, List<ClusterNode> nodes, NotReadyReasons findings) {
    access.confirm(cluster, nodes).ifPresent(wait -> findings.add(Reason.UPDATING, wait));
  }

  private List<DynamicConfigClient.Change> settingsToChange(
      KafkaCluster cluster, ClusterPlan plan) {
    return new DynamicConfigClient(kafka.admin(cluster))
        .settingsToChange(plan.settings().live(), plan.persisted().liveKeys());
  }
}
