package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.NodeDiagnosis;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.ReadyCondition;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles a cluster that Castellan runs: observe, plan, apply the resources, apply the dynamic
 * settings, operate, scale, report. It may be cut off after any call, and the next run finds its
 * way.
 */
final class ManagedClusterReconciler {
  private static final Duration WHILE_READY = Duration.ofSeconds(15);
  private static final Duration WHILE_STALLED = Duration.ofSeconds(5);
  private static final Duration WHILE_BUSY = Duration.ofSeconds(1);

  private final ClusterDependencies dependencies;
  private final KafkaCluster cluster;
  private final ClusterNames names;
  private final ClusterStatusBuilder status;
  private final ReadinessFindings findings = new ReadinessFindings();
  private final ClusterStateRecorder recorder;
  private final ResourcePhase resources;
  private final DynamicConfigReconciler dynamicConfig;
  private final OperationsPhase operations;

  ManagedClusterReconciler(
      ClusterDependencies dependencies, KafkaCluster cluster, ClusterStatusBuilder status) {
    this.dependencies = dependencies;
    this.cluster = cluster;
    this.status = status;
    names = ClusterNames.of(cluster);
    recorder = new ClusterStateRecorder(dependencies.kube(), cluster);
    resources =
        new ResourcePhase(dependencies.kube(), dependencies.access(), cluster, status, findings);
    dynamicConfig = new DynamicConfigReconciler(dependencies, cluster, findings);
    operations =
        new OperationsPhase(dependencies.operations(), resources, cluster, status, findings);
  }

  /** Returns the time until the next run. */
  Duration run() {
    int nodes = 0;
    try {
      ClusterObservation seen = ClusterObservation.of(dependencies, cluster);
      status.volumesUnprotected(seen.unprotected());
      nodes = seen.nodes().size();
      // Also while paused or refused, or a pod that restarts meanwhile would never start.
      resources.assignRacks(seen);
      reconcile(seen);
      DeletionRules.of(cluster.spec())
          .problems()
          .forEach(problem -> findings.add(Reason.INVALID_SPEC, problem));
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
      resources.renewCertificates(List.of());
    }
    ReadyCondition ready = findings.outcome(nodes);
    status.outcome(ready);

    Duration byReason =
        switch (ready.reason().kind()) {
          case READY -> WHILE_READY;
          case STALLED, PAUSED -> WHILE_STALLED;
          case RECONCILING -> WHILE_BUSY;
        };
    return operations
        .recheckAfter()
        .filter(sooner -> sooner.compareTo(byReason) < 0)
        .orElse(byReason);
  }

  private void reconcile(ClusterObservation seen) {
    try {
      ClusterPlan plan = plan(seen);
      if (!Annotations.isTrue(cluster, Annotations.PAUSED)) {
        apply(new SpecApproval(dependencies, cluster, status, findings).require(plan, seen), seen);
        return;
      }
      reportPaused(plan, seen);
    } catch (SpecRefusedException refused) {
      findings.add(refused.outcome());
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    } catch (KubernetesClientException failure) {
      // A quota or a policy can forbid a step for days, and the budget must be kept meanwhile.
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN && !operations.hasRun()) {
        maintainAsItIs(seen);
      }
      throw failure;
    }
    maintainAsItIs(seen);
  }

  private ClusterPlan plan(ClusterObservation seen) {
    ClusterPlan plan =
        ClusterPlanner.plan(
            cluster,
            startOverIfLossIsAccepted(seen),
            seen.objects().sizes(),
            ClusterPlanner::randomClusterId);
    Optional<ReadyCondition> deletedClaims = NodeDiagnosis.deletedClaims(seen.nodes());
    if (deletedClaims.isPresent()) {
      throw new SpecRefusedException(deletedClaims.get().reason(), deletedClaims.get().message());
    }
    return plan;
  }

  private void apply(ClusterPlan plan, ClusterObservation seen) {
    ResourcePhase.Rendered rendered = resources.render(plan);
    recorder.recordPlan(plan, seen.facts() == null);
    ResourcePhase.Applied applied = resources.apply(plan, rendered, seen);

    PersistedClusterState facts = plan.facts();
    if (seen.kafka() != null) {
      facts = dynamicConfig.applySettings(facts, plan.settings());
      dynamicConfig.confirmCertificates(plan.nodes());
    }

    ClusterOperationRunner.Result operated = operations.towardsSpec(plan, facts, seen, applied);
    facts =
        dynamicConfig
            .noteQuorum(facts, operated)
            .withReplicas(applied.replicas(operated.replicas()));
    ReplicationDefaults defaults = operated.defaults();
    if (defaults != null) {
      facts = facts.withDefaults(defaults);
      findings.add(Reason.UPDATING, "Changing the defaults to suit the number of brokers.");
    }
    facts = dynamicConfig.raiseMetadataVersion(facts, plan.metadataVersion(), seen);
    recorder.record(facts);

    resources.scale(applied, facts);
    resources.removePoolsExcept(operated.replicas().keySet(), seen);
  }

  private void reportPaused(ClusterPlan plan, ClusterObservation seen) {
    List<String> pending =
        PausedChanges.of(
            cluster,
            plan,
            seen,
            seen.kafka() == null ? List.of() : dynamicConfig.pendingSettings(plan));
    if (!pending.isEmpty()) {
      findings.add(
          Reason.PAUSED,
          "Paused by %s. Without it the operator would: %s."
              .formatted(Annotations.PAUSED, String.join("; ", pending)));
    }
  }

  /**
   * With a spec that is refused or paused, certificates and the disruption budget are still kept.
   */
  private void maintainAsItIs(ClusterObservation seen) {
    PersistedClusterState facts = seen.facts();
    if (facts != null) {
      resources.renewCertificates(facts.nodes(names));
      if (seen.kafka() != null) {
        dynamicConfig.confirmCertificates(facts.nodes(names));
      }
      operations.withoutSpec(facts, seen);
    }
  }

  private @Nullable PersistedClusterState startOverIfLossIsAccepted(ClusterObservation seen) {
    PersistedClusterState facts = seen.facts();
    if (facts == null || !NodeDiagnosis.dataLost(facts, seen.nodes())) {
      return facts;
    }
    boolean accepted =
        facts.keepsNoData()
            || facts.clusterId().equals(Annotations.get(cluster, Annotations.ACKNOWLEDGE_LOSS));
    return accepted
        ? facts.startedOver(
            ClusterPlanner.randomClusterId(), ClusterPlanner.founder(facts.nodes(names)))
        : facts;
  }
}
