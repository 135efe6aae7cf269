package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterFacts;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.Diagnosis;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.Outcome;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.cluster.RefusedException;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.access.NodeAccess;
import dev.castellan.operator.cluster.kubernetes.Claims;
import dev.castellan.operator.cluster.kubernetes.OwnedObjects;
import dev.castellan.operator.cluster.kubernetes.PodNotes;
import dev.castellan.operator.cluster.kubernetes.PoolWorkloads;
import dev.castellan.operator.cluster.operations.Operations;
import dev.castellan.operator.cluster.operations.Operations.PoolState;
import dev.castellan.operator.cluster.render.Blueprint;
import dev.castellan.operator.cluster.render.PoolObjects;
import dev.castellan.operator.kube.Kube;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a cluster that Castellan runs: observe, plan, apply, take one step, report. It may
 * be cut off after any call, and the next pass finds its way.
 */
final class ManagedPass {
  private static final Duration WHILE_READY = Duration.ofSeconds(15);
  private static final Duration WHILE_STALLED = Duration.ofSeconds(5);
  private static final Duration WHILE_BUSY = Duration.ofSeconds(1);

  private final Collaborators with;
  private final Kube kube;
  private final KafkaCluster cluster;
  private final ClusterNames names;
  private final StatusReport status;
  private final Blueprint blueprint;
  private final OwnedObjects owned;
  private final PodNotes podNotes;
  private final PoolWorkloads workloads;
  private final Findings findings = new Findings();
  private final LiveStep live;
  private final boolean paused;
  private Duration recheck = WHILE_READY;
  private boolean advanced;

  ManagedPass(Collaborators with, KafkaCluster cluster, StatusReport status) {
    this.with = with;
    this.cluster = cluster;
    this.status = status;
    kube = with.kube();
    names = ClusterNames.of(cluster);
    blueprint = new Blueprint(cluster, kube.settings());
    owned = new OwnedObjects(kube, cluster);
    podNotes = new PodNotes(kube.client());
    workloads = new PoolWorkloads(kube, cluster);
    live = new LiveStep(with, cluster, findings);
    paused = Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  /** Returns the time until the next pass. */
  Duration run() {
    int nodes = 0;

    try {
      Observation seen = Observation.of(with, cluster);
      status.volumesUnprotected(seen.unprotected());
      nodes = seen.nodes().size();
      // Also while paused or refused, or a pod that restarts meanwhile would never start.
      podNotes.assignRacks(seen.objects().pods().values()).ifPresent(findings::add);
      planAndAct(seen);
      DeletionRules.of(cluster.spec())
          .problems()
          .forEach(problem -> findings.add(Reason.INVALID_SPEC, problem));
    } catch (RefusedException refused) {
      findings.add(refused.outcome());
      renewCertificates(List.of());
    }
    Outcome outcome =
        findings
            .summary()
            .orElse(
                new Outcome(
                    Reason.IN_SYNC,
                    nodes == 1 ? "The node is ready." : "All " + nodes + " nodes are ready."));
    status.outcome(outcome);

    Duration own =
        switch (outcome.reason().kind()) {
          case READY -> WHILE_READY;
          case STALLED, PAUSED -> WHILE_STALLED;
          case RECONCILING -> WHILE_BUSY;
        };
    return own.compareTo(recheck) < 0 ? own : recheck;
  }

  private void planAndAct(Observation seen) {
    try {
      ClusterPlan plan =
          ClusterPlanner.plan(
              cluster,
              startOverIfLossIsAccepted(seen),
              seen.objects().sizes(),
              ClusterPlanner::randomClusterId);
      Optional<Outcome> deletedClaims = Diagnosis.deletedClaims(seen.nodes());
      if (deletedClaims.isPresent()) {
        throw new RefusedException(deletedClaims.get().reason(), deletedClaims.get().message());
      }
      if (!paused) {
        carryOut(new SettingsApproval(with, cluster, status).require(plan, seen), seen);
        return;
      }
      List<String> pending =
          PendingChanges.of(
              cluster, plan, seen, seen.kafka() == null ? List.of() : live.pendingSettings(plan));
      if (!pending.isEmpty()) {
        findings.add(
            Reason.PAUSED,
            "Paused by %s. Without it the operator would: %s."
                .formatted(Annotations.PAUSED, String.join("; ", pending)));
      }
    } catch (RefusedException refused) {
      findings.add(refused.outcome());
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    } catch (KubernetesClientException failure) {
      // A quota or a policy can forbid a step for days, and the budget must be kept meanwhile.
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN
          && !advanced
          && seen.facts() != null) {
        holdStill(seen.facts(), seen);
      }
      throw failure;
    }
    if (seen.facts() != null) {
      holdStill(seen.facts(), seen);
    }
  }

  private void carryOut(ClusterPlan plan, Observation seen) {
    List<ClusterAccess.Node> nodes = accessNodes(plan.nodes());
    NodeAccess access = with.access().ensure(cluster, nodes);
    List<PoolObjects> pools =
        plan.pools().stream().map(pool -> blueprint.pool(plan, pool, access)).toList();
    Chronicle chronicle = new Chronicle(kube, cluster);
    chronicle.recordPlan(plan, seen.facts() == null);
    List<NodeState> states = seen.objects().states(plan.facts().nodes(names), seen.reports());
    new Claims(kube, cluster).record(plan.facts(), states);

    Map<String, StatefulSet> statefulSets = applyPools(pools, seen, states);
    owned.apply(blueprint.headlessService(plan.facts()), seen.objects().headless());
    podNotes.deleteReplaced(plan.facts(), seen.objects().pods().values());
    status.listeners(access.listeners());
    if (access.waitingFor() != null) {
      findings.add(Reason.WAITING_FOR_LISTENERS, access.waitingFor());
    }

    ClusterFacts facts = plan.facts();
    if (seen.kafka() != null) {
      facts = live.applySettings(facts, plan.settings());
      live.confirmCertificates(nodes);
    }
    List<PoolState> poolStates =
        plan.pools().stream()
            .map(
                pool ->
                    poolState(
                        pool.name(),
                        pool.facts(),
                        pool.spec().replicas(),
                        statefulSets.get(pool.name()),
                        true))
            .toList();
    Operations.Result step =
        advance(
            facts,
            seen,
            states,
            poolStates,
            facts.founder() != null,
            plan.settings().replication());
    facts = live.noteQuorum(facts, step).withReplicas(replicas(plan, step, statefulSets));
    ReplicationDefaults defaults = step.defaults();
    if (defaults != null) {
      facts = facts.withDefaults(defaults);
      findings.add(Reason.UPDATING, "Changing the defaults to suit the number of brokers.");
    }
    facts = live.raiseMetadataVersion(facts, plan.metadataVersion(), seen);
    chronicle.record(facts);
    scale(pools, statefulSets, facts);
    workloads.removeOthers(step.replicas().keySet(), seen.objects());
  }

  /** Returns the StatefulSets that stand, by pool. */
  private Map<String, StatefulSet> applyPools(
      List<PoolObjects> pools, Observation seen, List<NodeState> states) {
    Map<String, StatefulSet> statefulSets = new HashMap<>();
    for (PoolObjects wanted : pools) {
      String pool = wanted.pool().name();
      PoolWorkloads.Applied applied = workloads.apply(wanted, seen.objects());
      if (applied.problem() != null) {
        findings.add(applied.problem());
      }
      if (applied.statefulSet() != null) {
        statefulSets.put(pool, applied.statefulSet());
      } else {
        findings.add(
            Reason.UPDATING, "StatefulSet " + names.statefulSet(pool) + " is being made anew.");
      }
      states.stream()
          .filter(state -> state.node().pool().equals(pool))
          .forEach(state -> podNotes.refreshFiles(state, applied.configMap()));
    }
    return statefulSets;
  }

  /** The scaler's decision, except for a pool whose StatefulSet it could not see. */
  private static Map<String, Integer> replicas(
      ClusterPlan plan, Operations.Result step, Map<String, StatefulSet> statefulSets) {
    return plan.pools().stream()
        .collect(
            Collectors.toMap(
                PoolPlan::name,
                pool ->
                    statefulSets.containsKey(pool.name())
                        ? step.replicas().getOrDefault(pool.name(), 0)
                        : pool.facts().replicas()));
  }

  private void scale(
      List<PoolObjects> pools, Map<String, StatefulSet> statefulSets, ClusterFacts facts) {
    for (PoolObjects wanted : pools) {
      StatefulSet set = statefulSets.get(wanted.pool().name());
      int replicas = Objects.requireNonNull(facts.pools().get(wanted.pool().name())).replicas();
      if (set != null && replicas != wanted.pool().facts().replicas()) {
        workloads.scale(wanted, set, replicas);
        findings.add(
            Reason.SCALING,
            "Pool %s goes from %d to %d nodes."
                .formatted(wanted.pool().name(), wanted.pool().facts().replicas(), replicas));
      }
    }
  }

  /** With a spec that is refused or paused, the cluster is watched over as it is. */
  private void holdStill(ClusterFacts facts, Observation seen) {
    List<ClusterAccess.Node> nodes = accessNodes(facts.nodes(names));
    renewCertificates(nodes);
    if (seen.kafka() != null) {
      live.confirmCertificates(nodes);
    }
    List<PoolState> pools = new ArrayList<>();
    facts
        .pools()
        .forEach(
            (pool, known) -> {
              if (known.replicas() > 0) {
                pools.add(
                    poolState(
                        pool,
                        known,
                        known.replicas(),
                        seen.objects().statefulSets().get(names.statefulSet(pool)),
                        paused));
              }
            });
    advance(
        facts,
        seen,
        seen.nodes(),
        pools,
        facts.founder() != null || seen.objects().grantsFounding(),
        null);
  }

  /** What keeps them from being renewed must not keep the disruption budget from being true. */
  private void renewCertificates(List<ClusterAccess.Node> nodes) {
    try {
      with.access().renew(cluster, nodes);
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw failure;
      }
      findings.add(
          Reason.NOT_ALLOWED,
          "Kubernetes forbids renewing the certificates: " + failure.getMessage());
    }
  }

  private static List<ClusterAccess.Node> accessNodes(List<ClusterNode> nodes) {
    return nodes.stream()
        .map(
            node -> new ClusterAccess.Node(node.id(), node.pod(), node.controller(), node.broker()))
        .toList();
  }

  /** Lets operations take its next step, and reports on the nodes. */
  private Operations.Result advance(
      ClusterFacts facts,
      Observation seen,
      List<NodeState> states,
      List<PoolState> pools,
      boolean founding,
      @Nullable ReplicationSettings replication) {
    Operations.Result step =
        with.operations()
            .advance(
                new Operations.Input(
                    cluster,
                    pools,
                    List.copyOf(seen.objects().pods().values()),
                    founding,
                    replication));
    recheck = step.recheckAfter();
    advanced = true;
    // Also while paused: a budget that stood still would block every drain, or guard none.
    int evictions = Diagnosis.deletedClaims(states).isPresent() ? 0 : step.maxUnavailable();
    owned.apply(blueprint.disruptionBudget(evictions), null);
    new NodesReport(facts, seen, states, step).into(status, findings);
    return step;
  }

  private static PoolState poolState(
      String name,
      ClusterFacts.PoolFacts facts,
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

  private @Nullable ClusterFacts startOverIfLossIsAccepted(Observation seen) {
    ClusterFacts facts = seen.facts();
    if (facts == null || !Diagnosis.dataLost(facts, seen.nodes())) {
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
