package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.NodeDiagnosis;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.operations.Quorum;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.ResourcePhase.Applied;
import dev.castellan.operator.cluster.operations.ClusterNodeMapper;
import dev.castellan.operator.cluster.operations.OperationsPhase;
import dev.castellan.operator.cluster.operations.OperationsPhase.Input;
import dev.castellan.operator.cluster.operations.OperationsPhase.Result;
import dev.castellan.operator.cluster.pools.ClusterResources;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles a cluster that Castellan runs: observe, plan, apply the resources, apply the dynamic
 * settings, operate, scale, report. It may be cut off after any call, and the next reconcile
 * continues.
 */
record ManagedClusterReconciler(
    ClusterObserver observer,
    SpecApproval approval,
    ClusterStateRecorder recorder,
    ResourcePhase resources,
    DynamicConfigPhase dynamicConfig,
    OperationsPhase operations) {
  private static final Duration WHILE_READY = Duration.ofSeconds(15);
  private static final Duration WHILE_STALLED = Duration.ofSeconds(5);
  private static final Duration WHILE_BUSY = Duration.ofSeconds(1);

  /** Returns the time until the next reconcile. */
  Duration reconcile(KafkaCluster cluster, ClusterStatusBuilder status) {
    NotReadyReasons findings = status.findings();
    int nodes = 0;
    Duration recheckAfter = WHILE_READY;
    try {
      ClusterResources objects = resources.retainVolumes(cluster, status);
      // Also while paused or refused, or a pod that restarts meanwhile would never start.
      resources.assignRacks(objects, findings);
      ClusterObservation seen = observer.observe(cluster, objects);
      nodes = seen.nodes().size();
      recheckAfter =
          applySpec(seen, status)
              .map(applied -> operateTowardsSpec(applied, seen, status))
              .orElseGet(() -> maintainAsItIs(seen, status));
      DeletionRules.of(cluster.spec())
          .problems()
          .forEach(problem -> findings.add(Reason.INVALID_SPEC, problem));
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
      resources.renewCertificates(cluster, List.of(), findings);
    }
    ReadyCondition ready = findings.outcome(nodes);
    status.write(ready);

    Duration byReason =
        switch (ready.reason().kind()) {
          case READY -> WHILE_READY;
          case STALLED, PAUSED -> WHILE_STALLED;
          case RECONCILING -> WHILE_BUSY;
        };
    return Collections.min(List.of(recheckAfter, byReason));
  }

  /** Empty when the spec is paused or refused. */
  private Optional<Applied> applySpec(ClusterObservation seen, ClusterStatusBuilder status) {
    NotReadyReasons findings = status.findings();
    try {
      ClusterPlan plan = plan(seen);
      if (!Annotations.isTrue(seen.cluster(), Annotations.PAUSED)) {
        plan = approval.require(plan, seen, status);
        ResourcePhase.Rendered rendered = resources.render(seen.cluster(), plan);
        recorder.recordPlan(plan, seen, status.last());
        Applied applied = resources.apply(plan, rendered, seen, status);
        if (seen.kafka() != null) {
          applied = applied.with(dynamicConfig.applySettings(seen.cluster(), plan, findings));
          dynamicConfig.confirmCertificates(seen.cluster(), plan.nodes(), findings);
        }
        return Optional.of(applied);
      }
      PausedChanges.of(plan, seen, dynamicConfig.pendingSettings(plan, seen))
          .ifPresent(findings::add);
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    } catch (KubernetesClientException failure) {
      // A quota or a policy can forbid a step for days, and the budget must be kept meanwhile.
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
        maintainAsItIs(seen, status);
      }
      throw failure;
    }
    return Optional.empty();
  }

  private Duration operateTowardsSpec(
      Applied applied, ClusterObservation seen, ClusterStatusBuilder status) {
    ClusterPlan plan = applied.plan();
    PersistedClusterState persisted = plan.persisted();
    Map<String, Integer> wanted = new LinkedHashMap<>();
    plan.pools().forEach(pool -> wanted.put(pool.name(), pool.spec().replicas()));
    var pods =
        new ClusterNodeMapper(
            plan.names(), persisted, wanted, applied.statefulSets(), true, seen.objects().pods());
    var input =
        new Input(seen.cluster(), pods, persisted.founder() != null, plan.settings().replication());
    Result result = operate(input, seen, applied.nodes(), status);

    // The right to found ends with the first leader, so voters are added while brokers still start.
    Quorum quorum = result.state().quorum();
    if (quorum != null && quorum.clusterId().equals(persisted.clusterId())) {
      persisted = persisted.running(persisted.metadataVersion());
    }
    persisted = persisted.withReplicas(applied.replicas(result.replicas()));
    if (result.defaults() != null) {
      persisted = persisted.withDefaults(result.defaults());
      status
          .findings()
          .add(Reason.UPDATING, "Changing the defaults to suit the number of brokers.");
    }
    persisted =
        dynamicConfig.raiseMetadataVersion(
            persisted, plan.metadataVersion(), seen, status.findings());
    recorder.record(seen.cluster(), persisted);
    resources.scale(applied.with(persisted), result.replicas().keySet(), seen, status.findings());
    return result.recheckAfter();
  }

  /**
   * With a spec that is refused or paused, certificates and the disruption budget are still kept,
   * and every pool wants the replicas that it has.
   */
  private Duration maintainAsItIs(ClusterObservation seen, ClusterStatusBuilder status) {
    KafkaCluster cluster = seen.cluster();
    PersistedClusterState persisted = seen.persisted();
    if (persisted == null) {
      return WHILE_READY;
    }
    ClusterNames names = ClusterNames.of(cluster);
    resources.renewCertificates(cluster, persisted.nodes(names), status.findings());
    if (seen.kafka() != null) {
      dynamicConfig.confirmCertificates(cluster, persisted.nodes(names), status.findings());
    }
    ClusterResources objects = seen.objects();
    boolean paused = Annotations.isTrue(cluster, Annotations.PAUSED);
    var pods =
        new ClusterNodeMapper(
            names, persisted, persisted.replicas(), objects.statefulSets(), paused, objects.pods());
    boolean founding = persisted.founder() != null || objects.allowsBootstrap();
    return operate(new Input(cluster, pods, founding, null), seen, seen.nodes(), status)
        .recheckAfter();
  }

  private Result operate(
      Input input, ClusterObservation seen, List<NodeState> nodes, ClusterStatusBuilder status) {
    Result result = operations.run(input, seen.replication());
    // Also while paused: a budget that stood still would block every drain, or guard none.
    resources.applyDisruptionBudget(
        seen.cluster(),
        NodeDiagnosis.deletedClaims(nodes).isPresent() ? 0 : result.maxUnavailable());
    new NodeStatusBuilder(input.pods().persisted(), seen, nodes, result).into(status);
    return result;
  }

  private static ClusterPlan plan(ClusterObservation seen) {
    ClusterPlan plan =
        ClusterPlanner.plan(
            seen.cluster(),
            startOverIfLossIsAccepted(seen),
            seen.objects().sizes(),
            ClusterPlanner::randomClusterId);
    Optional<ReadyCondition> deletedClaims = NodeDiagnosis.deletedClaims(seen.nodes());
    if (deletedClaims.isPresent()) {
      throw new SpecRefusedException(deletedClaims.get().reason(), deletedClaims.get().message());
    }
    return plan;
  }

  private static @Nullable PersistedClusterState startOverIfLossIsAccepted(
      ClusterObservation seen) {
    PersistedClusterState persisted = seen.persisted();
    if (persisted == null || !NodeDiagnosis.dataLost(persisted, seen.nodes())) {
      return persisted;
    }
    String acknowledged = Annotations.get(seen.cluster(), Annotations.ACKNOWLEDGE_LOSS);
    return persisted.keepsNoData() || persisted.clusterId().equals(acknowledged)
        ? persisted.startedOver(
            ClusterPlanner.randomClusterId(),
            ClusterPlanner.founder(persisted.nodes(ClusterNames.of(seen.cluster()))))
        : persisted;
  }
}
