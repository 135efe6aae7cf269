package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.operations.ClusterOperation;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedCluster;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.operations.OperationsPlanner;
import dev.castellan.core.operations.OperationsPlanner.Decision;
import dev.castellan.core.placement.ThrottleRate;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver.Reading;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Takes one cluster's next safe step of a roll, a scaling or a change of voters, and honours the
 * restart, rebalance and paused annotations. What its parts remember only saves calls and Events;
 * new ones continue from what Kubernetes and Kafka hold.
 */
public record OperationsPhase(
    KafkaClusterObserver observer,
    PodNameTracker podNames,
    OperationExecutor executor,
    ReassignmentService reassignments,
    OperationAnnotations annotations,
    OperationEventRecorder events) {
  private static final Duration AFTER_STEP = Duration.ofMillis(300);
  private static final Duration WHILE_WAITING = Duration.ofSeconds(1);
  private static final Duration WHILE_IDLE = Duration.ofSeconds(15);

  /**
   * A cluster once its objects are written.
   *
   * @param founding whether a node may still found the quorum; until that ends, no voter is added
   * @param replication null while the spec is paused or refused
   */
  public record Input(
      KafkaCluster cluster,
      ClusterNodeMapper pods,
      boolean founding,
      @Nullable ReplicationSettings replication) {}

  /**
   * What to apply and report.
   *
   * @param replicas by pool. A pool that left the spec is absent once its StatefulSet can go.
   * @param allowsEviction whether the PodDisruptionBudget may let one pod go
   * @param activity the step that runs, or what it waits for; null when nothing is left to do
   * @param defaults those to record and apply; null when they stay
   */
  public record Result(
      ObservedCluster state,
      Map<String, Integer> replicas,
      boolean allowsEviction,
      @Nullable ReadyCondition activity,
      Duration recheckAfter,
      @Nullable ReplicationDefaults defaults) {}

  /** A Kafka that does not answer is a result, not an exception. */
  public Result run(Input input, Reading observed) {
    ObservedCluster state = state(input, observed, false);
    Decision decision = OperationsPlanner.plan(state);
    // The observation is older than this reconcile's writes, and its partitions may be cached.
    return !Annotations.isTrue(input.cluster(), Annotations.PAUSED)
            && (decision.acts() || decision.defaults().next() != null)
        ? applyAfresh(input, null)
        : apply(input, state, decision, null);
  }

  private Result applyAfresh(Input input, @Nullable ClusterOperation added) {
    ObservedCluster state = state(input, observer.readAfresh(input.cluster(), input.pods()), true);
    return apply(input, state, OperationsPlanner.plan(state), added);
  }

  /**
   * @param added the voter that this reconcile has just added. Only further voters may follow it,
   *     since the spec may have changed meanwhile.
   */
  private Result apply(
      Input input, ObservedCluster state, Decision decision, @Nullable ClusterOperation added) {
    KafkaCluster cluster = input.cluster();
    ClusterOperation step = decision.step();
    boolean paused = Annotations.isTrue(cluster, Annotations.PAUSED);
    boolean rolling = state.nodes().stream().anyMatch(node -> node.outdated() && node.wanted());
    boolean acting = !paused && decision.acts();
    String restart = OperationAnnotations.restart(cluster);

    Map<String, Integer> replicas = new HashMap<>();
    for (String pool : input.pods().wanted().keySet()) {
      if (paused || !input.pods().isEmpty(pool) || inSpec(cluster, pool)) {
        replicas.put(pool, input.pods().replicas(pool));
      }
    }
    Progress moves = moveReplicas(cluster, state, decision, paused);
    ReadyCondition activity;
    if (paused) {
      activity = held(cluster, step);
    } else if (restart != null) {
      activity = acceptRestart(cluster, restart);
    } else if (added != null && acting && !(step instanceof ClusterOperation.AddVoter)) {
      activity = new ReadyCondition(added.reason(), added.message());
    } else if (step != null && acting) {
      activity = act(input, step, state.brokers(), replicas);
      if (activity == null) {
        return applyAfresh(input, step);
      }
    } else {
      activity = step != null ? waiting(step, moves) : remainingWork(cluster, state, moves);
      events.waits(cluster, activity);
    }
    events.minIsrKeptFor(cluster, decision.defaults().minIsrKeptFor());
    if (!rolling) {
      executor.rollEnded();
    }
    // An eviction must not coincide with a restart or a change of voters of ours.
    boolean stepDue = acting || (rolling && !paused);
    boolean namesResolve = state.staleNameForEviction().isEmpty();
    // While status still counts a replica as behind, it would not tell of the next one.
    boolean idle = step == null && decision.caughtUp() && !cluster.status().lacksReplicas();
    observer.idle(idle);
    boolean refused = activity != null && activity.reason() == Reason.NOT_ALLOWED;
    Duration whileBusy = acting && !refused ? AFTER_STEP : WHILE_WAITING;
    return new Result(
        state,
        replicas,
        decision.caughtUp() && namesResolve && !stepDue && input.pods().podsAreOwned(),
        activity,
        idle && namesResolve && (activity == null || paused) ? WHILE_IDLE : whileBusy,
        decision.defaults().next());
  }

  private ObservedCluster state(Input input, Reading kafka, boolean afresh) {
    List<ObservedNode> nodes = input.pods().nodes();
    Map<String, String> stale =
        podNames.staleNames(input.pods().names(), input.pods().pods(), afresh);
    return new ObservedCluster(
        nodes,
        kafka.quorum(),
        kafka.brokers(),
        reassignments.assignments(input.cluster()).orElse(null),
        input.founding(),
        input.replication(),
        input.pods().revisionsKnown(),
        nodes.stream()
            .filter(node -> stale.containsKey(node.pod()))
            .collect(Collectors.toMap(ObservedNode::id, node -> stale.get(node.pod()))));
  }

  /** A rebalance goes last: begun before a new broker has joined, it would end without it. */
  private Progress moveReplicas(
      KafkaCluster cluster, ObservedCluster state, Decision decision, boolean paused) {
    Set<Integer> draining = decision.draining();
    ObservedBrokers brokers = state.brokers();
    if (draining == null || brokers == null) {
      return Progress.PENDING;
    }
    Optional<ObservedNode> away =
        state.nodes().stream()
            .filter(n -> n.broker() && !(n.ready() && brokers.isLive(n.id())))
            .findFirst();
    boolean mayRebalance =
        !paused
            && decision.step() == null
            && decision.defaults().next() == null
            && state.revisionsKnown()
            && away.isEmpty();
    Progress progress =
        reassignments.drainAndRebalance(
            cluster,
            draining,
            mayRebalance ? OperationAnnotations.rebalance(cluster) : null,
            decision.internalFactors());
    if (mayRebalance || !draining.isEmpty() || !decision.internalFactors().isEmpty()) {
      return progress;
    }
    return away.map(node -> "Waiting for broker %d (pod %s).".formatted(node.id(), node.pod()))
        .map(waitingFor -> new Progress(false, 0, 0, waitingFor, false))
        .orElse(Progress.PENDING);
  }

  /** Null when a voter was added: that leaves nothing to wait for, so the next step can follow. */
  private @Nullable ReadyCondition act(
      Input input,
      ClusterOperation step,
      @Nullable ObservedBrokers brokers,
      Map<String, Integer> replicas) {
    try {
      boolean taken = executor.take(input.cluster(), step, input.pods().pods().values(), brokers);
      if (taken && step instanceof ClusterOperation.Shrink shrink) {
        replicas.put(shrink.pool(), shrink.replicas());
      }
      return taken && step instanceof ClusterOperation.AddVoter
          ? null
          : new ReadyCondition(step.reason(), step.message());
    } catch (KubernetesClientException failure) {
      return failed(
          "take the next step", failure, new ReadyCondition(step.reason(), step.message()));
    } catch (KafkaException | ClusterUnavailableException failure) {
      ReadyCondition retry =
          new ReadyCondition(
              step.reason(), step.message() + " The last attempt failed: " + failure.getMessage());
      events.waits(input.cluster(), retry);
      return retry;
    }
  }

  private ReadyCondition acceptRestart(KafkaCluster cluster, String restart) {
    ReadyCondition starting =
        new ReadyCondition(
            Reason.ROLLING, "Starting the restart that " + Annotations.RESTART + " asks for.");
    try {
      annotations.acceptRestart(cluster, restart);
      return starting;
    } catch (KubernetesClientException failure) {
      return failed("mark the pods", failure, starting);
    }
  }

  /** A write that fails is a result too, so that the disruption budget still follows. */
  private static ReadyCondition failed(
      String action, KubernetesClientException failure, ReadyCondition step) {
    if (ApiFailures.isConflict(failure)) {
      return step;
    }
    ReadyCondition failed = ApiFailures.condition(action, failure);
    return new ReadyCondition(failed.reason(), step.message() + " " + failed.message());
  }

  private static ReadyCondition waiting(ClusterOperation step, Progress moves) {
    String waitingFor = step.reason() == Reason.SCALING ? moves.waitingFor() : null;
    return new ReadyCondition(
        waitingFor != null && moves.stalled() ? Reason.NOT_SUPPORTED : step.reason(),
        waitingFor == null ? step.message() : step.message() + " " + waitingFor);
  }

  /** What is left once the planners have nothing to do. */
  private @Nullable ReadyCondition remainingWork(
      KafkaCluster cluster, ObservedCluster state, Progress moves) {
    Optional<String> badThrottle = ThrottleRate.problem(cluster);
    if (badThrottle.isPresent()) {
      return new ReadyCondition(Reason.INVALID_SPEC, badThrottle.get());
    }
    if (!state.revisionsKnown()) {
      return new ReadyCondition(
          Reason.UPDATING, "Waiting for the StatefulSets to observe the new spec.");
    }
    String rebalance = OperationAnnotations.rebalance(cluster);
    if (rebalance == null) {
      return null;
    }
    if (moves.done()) {
      try {
        annotations.finishRebalance(cluster, rebalance);
      } catch (KubernetesClientException failure) {
        return failed(
            "record the end of the rebalance",
            failure,
            new ReadyCondition(Reason.REBALANCING, "Rebalancing."));
      }
      events.rebalanced(cluster);
      return null;
    }
    String counts =
        moves.remaining() == 0
            ? "Rebalancing."
            : "Rebalancing: %d partitions to go, %d moving now."
                .formatted(moves.remaining(), moves.moving());
    return new ReadyCondition(
        moves.stalled() ? Reason.NOT_SUPPORTED : Reason.REBALANCING,
        moves.waitingFor() == null ? counts : counts + " " + moves.waitingFor());
  }

  private static @Nullable ReadyCondition held(
      KafkaCluster cluster, @Nullable ClusterOperation step) {
    if (step != null && step.reason() == Reason.CLUSTER_UNAVAILABLE) {
      return new ReadyCondition(step.reason(), step.message());
    }
    List<String> due = new ArrayList<>();
    if (step != null) {
      due.add(step.message());
    }
    if (OperationAnnotations.restart(cluster) != null) {
      due.add("Restarting every pod.");
    }
    if (OperationAnnotations.rebalance(cluster) != null) {
      due.add("Rebalancing.");
    }
    return due.isEmpty()
        ? null
        : new ReadyCondition(
            Reason.PAUSED, Annotations.PAUSED + " holds back: " + String.join(" ", due));
  }

  private static boolean inSpec(KafkaCluster cluster, String pool) {
    List<Pool> pools = cluster.spec().pools();
    return pools != null && pools.stream().anyMatch(declared -> declared.name().equals(pool));
  }
}
