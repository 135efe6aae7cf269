package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.NodeDiagnosis;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.operations.HighAvailability;
import dev.castellan.core.operations.PodSpread;
import dev.castellan.core.operations.Quorum;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.cluster.operations.OperationsPhase;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import java.util.List;
import java.util.Optional;

/**
 * Turns what was seen of the nodes, and the step that operations took, into status and findings.
 */
record NodeStatusBuilder(
    PersistedClusterState persisted,
    ClusterObservation seen,
    List<NodeState> states,
    OperationsPhase.Result step) {

  void into(ClusterStatusBuilder status) {
    NotReadyReasons findings = status.findings();
    status.identity(persisted.clusterId(), persisted.metadataVersion());
    seen.commonVersion().ifPresent(status::version);
    status.nodes(states.stream().map(this::node).toList(), step.state().activeController());
    // A launcher that is away says nothing of its volume, so only all of them can end a warning.
    Optional<String> pressure = NodeDiagnosis.diskPressure(states);
    if (pressure.isPresent() || states.stream().allMatch(state -> state.report() != null)) {
      status.diskPressure(pressure);
    }

    var rack = seen.cluster().spec().rack();
    var spread = new PodSpread(seen.hosts().byPod(), rack == null ? null : rack.topologyKey());
    status.availability(HighAvailability.of(step.state(), spread));
    Optional.ofNullable(seen.hosts().failure()).ifPresent(findings::note);
    step.state()
        .staleNameForEviction()
        .ifPresent(cause -> findings.note("Node drains wait: " + cause + "."));
    NodeDiagnosis.unavailableHosts(states, seen.hosts().byPod()).ifPresent(findings::add);
    HighAvailability.offlinePartitions(step.state())
        .ifPresent(offline -> findings.add(Reason.PARTITIONS_OFFLINE, offline));
    NodeDiagnosis.fault(persisted, states).ifPresent(findings::add);
    Optional<ReadyCondition> waiting = NodeDiagnosis.waiting(states);
    waiting.ifPresent(findings::add);
    ReadyCondition activity = step.activity();
    if (activity != null && (persisted.founder() == null || waiting.isEmpty())) {
      findings.add(activity);
    }
    if (seen.kafka() == null) {
      findings.add(Reason.CLUSTER_UNAVAILABLE, seen.unavailable());
    } else if (step.state().activeController() == null) {
      findings.add(
          Reason.CLUSTER_UNAVAILABLE, "The metadata quorum has no leader, or does not answer.");
    } else {
      states.stream()
          .filter(state -> state.ready() && isFenced(state))
          .findFirst()
          .map(state -> state.node().pod())
          .map(pod -> "Pod " + pod + " runs, but the controller has fenced its broker.")
          .ifPresent(message -> findings.add(Reason.WAITING_FOR_NODES, message));
    }
  }

  private KafkaClusterStatus.Node node(NodeState state) {
    ClusterNode node = state.node();
    Quorum quorum = step.state().quorum();
    return new KafkaClusterStatus.Node(
        node.id(),
        node.pod(),
        node.roles(),
        state.annotation(PodAnnotations.RACK),
        state.ready() && !isFenced(state),
        quorum != null && quorum.isVoter(node.id()));
  }

  private boolean isFenced(NodeState state) {
    KafkaClusterInfo kafka = seen.kafka();
    return kafka != null
        && state.node().broker()
        && !kafka.brokers().containsKey(state.node().id());
  }
}
