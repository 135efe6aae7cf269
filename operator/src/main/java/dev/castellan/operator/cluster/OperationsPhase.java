package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.NodeDiagnosis;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Input;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.PoolState;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Result;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a reconcile that takes the next step of a roll, a scaling or a change of voters, then
 * sets the disruption budget and reports on the nodes.
 */
final class OperationsPhase {
  private final ClusterOperationRunner operations;
  private final ResourcePhase resources;
  private final KafkaCluster cluster;
  private final ClusterStatusBuilder status;
  private final ReadinessFindings findings;
  private @Nullable Duration recheckAfter;

  OperationsPhase(
      ClusterOperationRunner operations,
      ResourcePhase resources,
      KafkaCluster cluster,
      ClusterStatusBuilder status,
      ReadinessFindings findings) {
    this.operations = operations;
    this.resources = resources;
    this.cluster = cluster;
    this.status = status;
    this.findings = findings;
  }

  Result towardsSpec(
      ClusterPlan plan,
      PersistedClusterState facts,
      ClusterObservation seen,
      ResourcePhase.Applied applied) {
    List<PoolState> pools =
        plan.pools().stream()
            .map(
                pool ->
                    poolState(
                        pool.name(),
                        pool.facts(),
                        pool.spec().replicas(),
                        applied.statefulSets().get(pool.name()),
                        true))
            .toList();
    Input input =
        new Input(
            cluster, pools, pods(seen), facts.founder() != null, plan.settings().replication());
    return advance(input, facts, seen, applied.nodes());
  }

  /** With a spec that is refused or paused, every pool wants the replicas that it has. */
  void withoutSpec(PersistedClusterState facts, ClusterObservation seen) {
    ClusterNames names = ClusterNames.of(cluster);
    List<PoolState> pools =
        facts.pools().entrySet().stream()
            .filter(pool -> pool.getValue().replicas() > 0)
            .map(
                pool ->
                    poolState(
                        pool.getKey(),
                        pool.getValue(),
                        pool.getValue().replicas(),
                        seen.objects().statefulSets().get(names.statefulSet(pool.getKey())),
                        Annotations.isTrue(cluster, Annotations.PAUSED)))
            .toList();
    boolean founding = facts.founder() != null || seen.objects().grantsFounding();
    advance(new Input(cluster, pools, pods(seen), founding, null), facts, seen, seen.nodes());
  }

  boolean hasRun() {
    return recheckAfter != null;
  }

  /** The longest time until the next reconcile, once this phase has run. */
  Optional<Duration> recheckAfter() {
    return Optional.ofNullable(recheckAfter);
  }

  private Result advance(
      Input input, PersistedClusterState facts, ClusterObservation seen, List<NodeState> nodes) {
    Result result = operations.advance(input);
    recheckAfter = result.recheckAfter();
    // Also while paused: a budget that stood still would block every drain, or guard none.
    resources.applyDisruptionBudget(
        NodeDiagnosis.deletedClaims(nodes).isPresent() ? 0 : result.maxUnavailable());
    new NodeStatusBuilder(facts, seen, nodes, result).into(status, findings);
    return result;
  }

  private static List<Pod> pods(ClusterObservation seen) {
    return List.copyOf(seen.objects().pods().values());
  }

  private static PoolState poolState(
      String name,
      PersistedClusterState.PoolFacts facts,
      int wanted,
      @Nullable StatefulSet statefulSet,
      boolean templateApplied) {
    return new PoolState(
        name,
        facts.roles(),
        facts.firstNodeId(),
        wanted,
        statefulSet,
        templateApplied && statefulSet != null);
  }
}
