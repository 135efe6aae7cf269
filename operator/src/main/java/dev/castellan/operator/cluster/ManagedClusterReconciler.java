package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.NodeDiagnosis;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.operations.Quorum;
import dev.castellan.core.workload.MaintenanceSchedule;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.ResourcePhase.Applied;
import dev.castellan.operator.cluster.operations.ClusterNodeMapper;
import dev.castellan.operator.cluster.operations.DisruptionBudgetWriter;
import dev.castellan.operator.cluster.operations.OperationsPhase;
import dev.castellan.operator.cluster.operations.OperationsPhase.Input;
import dev.castellan.operator.cluster.operations.OperationsPhase.Result;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reconciles a cluster that Castellan runs: observe, plan, apply the resources, apply the dynamic
 * settings, operate, scale, report. It may be cut off after any call, and the next reconcile
 * continues.
 */
record ManagedClusterReconciler(
    KubernetesClient client,
    ClusterObserver observer,
    SpecApproval approval,
    ClusterStateRecorder recorder,
    ResourcePhase resources,
    DynamicConfigPhase dynamicConfig,
    OperationsPhase operations,
    DisruptionBudgetWriter budget,
    ApiFailureReporter failures,
    PodCreationFailures podCreation) {
  private static final Logger LOG = LoggerFactory.getLogger(ManagedClusterReconciler.class);
  private static final Duration WHILE_READY = Duration.ofSeconds(15);
  private static final Duration WHILE_STALLED = Duration.ofSeconds(5);
  private static final Duration WHILE_BUSY = Duration.ofSeconds(1);

  /** Returns the time until the next reconcile. */
  Duration reconcile(KafkaCluster cluster, ClusterStatusBuilder status) {
    NotReadyReasons findings = status.findings();
    int nodes = 0;
    Duration recheckAfter = WHILE_READY;
    try {
      Optional<ClusterResources> retained =
          failures.attempt(findings, () -> resources.retainVolumes(cluster, status));
      ClusterResources objects = retained.orElseGet(() -> ClusterResources.read(client, cluster));
      // Also while paused or refused, or a pod that restarts meanwhile would never start.
      failures.run(findings, () -> resources.letPodsStart(objects, findings));
      ClusterObservation seen = observer.observe(cluster, objects, status.deferred());
      nodes = seen.nodes().size();
      // Before the released volumes are back, the spec could give their nodes empty ones.
      Optional<Applied> applied = retained.isPresent() ? applySpec(seen, status) : Optional.empty();
      recheckAfter =
          applied
              .map(pools -> operateTowardsSpec(pools, seen, status))
              .orElseGet(() -> maintainAsItIs(seen, status));
      failures.run(findings, () -> podCreation.find(seen).ifPresent(findings::add));
      if (retained.isEmpty() && seen.persisted() == null) {
        failures.run(findings, () -> resources.renewCertificates(cluster, List.of(), findings));
      }
      DeletionRules.of(cluster.spec())
          .problems()
          .forEach(problem -> findings.add(Reason.INVALID_SPEC, problem));
      MaintenanceSchedule.problem(cluster.spec())
          .ifPresent(problem -> findings.add(Reason.INVALID_SPEC, problem));
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
      closeBudget(cluster, status);
      failures.run(findings, () -> resources.renewCertificates(cluster, List.of(), findings));
    } catch (KubernetesClientException failure) {
      if (!ApiFailures.isConflict(failure) || failures.lasts(failure)) {
        closeBudget(cluster, status);
      }
      throw failure;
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

  /** Empty when the spec is paused or refused, or could not be written. */
  private Optional<Applied> applySpec(ClusterObservation seen, ClusterStatusBuilder status) {
    NotReadyReasons findings = status.findings();
    try {
      ClusterPlan plan = plan(seen);
      if (!Annotations.isTrue(seen.cluster(), Annotations.PAUSED)) {
        plan = approval.require(plan, seen, status);
        ResourcePhase.Rendered rendered = resources.render(seen.cluster(), plan);
        recorder.recordPlan(plan, seen, status.last());
        countNewPods(plan, seen);
        // Nothing would replace a pod that is evicted while it has no StatefulSet.
        Runnable beforeOrphaning = () -> budget.close(seen.cluster(), seen.objects().pods().size());
        Applied applied = resources.apply(plan, rendered, seen, status, beforeOrphaning);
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
      failures.report(failure, findings);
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
            plan.names(),
            persisted,
            wanted,
            applied.statefulSets(),
            true,
            applied.pods(),
            status.deferred());
    var input =
        new Input(seen.cluster(), pods, persisted.founder() != null, plan.settings().replication());
    Result result = operate(input, seen, applied.nodes(), status);

    failures.run(
        status.findings(),
        () -> {
          // First, since no pod may be added that the budget does not count.
          writeBudget(input, applied.nodes(), result);
          recordAndScale(applied, result, seen, status);
        });
    return result.recheckAfter();
  }

  private void recordAndScale(
      Applied applied, Result result, ClusterObservation seen, ClusterStatusBuilder status) {
    ClusterPlan plan = applied.plan();
    PersistedClusterState persisted = plan.persisted();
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
  }

  /**
   * With a spec that is not being applied, certificates and the disruption budget are still kept,
   * and every pool wants the replicas that it has.
   */
  private Duration maintainAsItIs(ClusterObservation seen, ClusterStatusBuilder status) {
    KafkaCluster cluster = seen.cluster();
    PersistedClusterState persisted = seen.persisted();
    if (persisted == null) {
      return WHILE_READY;
    }
    ClusterNames names = ClusterNames.of(cluster);
    NotReadyReasons findings = status.findings();
    failures.run(
        findings, () -> resources.renewCertificates(cluster, persisted.nodes(names), findings));
    if (seen.kafka() != null) {
      failures.run(
          findings,
          () -> dynamicConfig.confirmCertificates(cluster, persisted.nodes(names), findings));
    }
    ClusterResources objects = seen.objects();
    boolean paused = Annotations.isTrue(cluster, Annotations.PAUSED);
    var pods =
        new ClusterNodeMapper(
            names,
            persisted,
            persisted.replicas(),
            objects.statefulSets(),
            paused,
            objects.pods(),
            status.deferred());
    boolean founding = persisted.founder() != null || objects.allowsBootstrap();
    var input = new Input(cluster, pods, founding, null);
    Result result = operate(input, seen, seen.nodes(), status);
    // Also while paused: a budget that stood still would block every drain, or guard none.
    failures.run(findings, () -> writeBudget(input, seen.nodes(), result));
    return result.recheckAfter();
  }

  private Result operate(
      Input input, ClusterObservation seen, List<NodeState> nodes, ClusterStatusBuilder status) {
    Result result = operations.run(input, seen.replication());
    new NodeStatusBuilder(input.pods().persisted(), seen, nodes, result).into(status);
    status.waitForWindow(input.pods().waitingForWindow());
    return result;
  }

  private void writeBudget(Input input, List<NodeState> nodes, Result result) {
    boolean allowsEviction =
        result.allowsEviction() && NodeDiagnosis.deletedClaims(nodes).isEmpty();
    budget.write(input.cluster(), input.pods().podCount(), allowsEviction);
  }

  /** A new pool's StatefulSet makes its pods at once, and the budget must count them by then. */
  private void countNewPods(ClusterPlan plan, ClusterObservation seen) {
    Set<String> pods = new HashSet<>(seen.objects().pods().keySet());
    List<String> planned =
        plan.persisted().nodes(plan.names()).stream().map(ClusterNode::pod).toList();
    if (!pods.isEmpty() && pods.addAll(planned)) {
      budget.close(seen.cluster(), pods.size());
    }
  }

  /** For a reconcile that ends without knowing whether a pod can be spared. */
  private void closeBudget(KafkaCluster cluster, ClusterStatusBuilder status) {
    try {
      budget.close(cluster, Objects.requireNonNullElse(status.last().nodes(), List.of()).size());
    } catch (KubernetesClientException | SpecRefusedException failure) {
      LOG.debug("Cannot close the disruption budget either", failure);
    }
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
