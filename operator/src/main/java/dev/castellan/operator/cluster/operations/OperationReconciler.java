package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.operations.ClusterOperation;
import dev.castellan.core.operations.HighAvailability;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedCluster;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.operations.OperationsPlanner;
import dev.castellan.core.operations.OperationsPlanner.Decision;
import dev.castellan.core.operations.Quorum;
import dev.castellan.core.placement.ThrottleRate;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Activity;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Input;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Result;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kafka.reassignment.ReplicaMover.Progress;
import dev.castellan.operator.kubernetes.Kube;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's pass: observe, plan, act, report. What it remembers only saves calls and Events; a
 * new one continues from what Kubernetes and Kafka hold.
 */
final class OperationReconciler {
  private static final Duration SOON = Duration.ofMillis(300);
  private static final Duration WHILE_WAITING = Duration.ofSeconds(1);
  private static final Duration AT_REST = Duration.ofSeconds(15);

  private final Kube kube;
  private final ReplicaMover reassignments;
  private final KafkaClusterObserver observer;
  private final OperationEventRecorder events;
  private final OperationExecutor executor;
  private final OperationAnnotations triggers;

  OperationReconciler(Kube kube, KafkaConnections kafka, ReplicaMover reassignments) {
    this.kube = kube;
    this.reassignments = reassignments;
    observer = new KafkaClusterObserver(kafka, kube.clock());
    events = new OperationEventRecorder(kube);
    executor = new OperationExecutor(kube, kafka, observer, events);
    triggers = new OperationAnnotations(kube.client());
  }

  Result advance(Input input) {
    return advance(input, null);
  }

  /**
   * @param added the voter that this pass has just added. Only further voters may follow it, since
   *     the spec may have changed meanwhile.
   */
  private Result advance(Input input, @Nullable ClusterOperation added) {
    KafkaCluster cluster = input.cluster();
    PodObserver pods = new PodObserver(input);
    ObservedCluster state = observe(input, pods);
    Decision decision = OperationsPlanner.plan(state);
    boolean paused = Annotations.isTrue(cluster, Annotations.PAUSED);
    // A remembered view is good enough to wait on, but not to act on.
    if (!paused
        && (decision.acts() || decision.defaults().next() != null)
        && observer.dropIfReused()) {
      state = observe(input, pods);
      decision = OperationsPlanner.plan(state);
    }
    ClusterOperation step = decision.step();
    boolean rolling = state.nodes().stream().anyMatch(node -> node.outdated() && node.wanted());
    boolean acting = !paused && decision.acts();

    Map<String, Integer> replicas = pods.replicas();
    Progress moves = steer(cluster, state, decision, paused);
    Activity activity;
    if (paused) {
      activity = held(cluster, step);
    } else if (acceptRestart(cluster)) {
      activity =
          new Activity(
              Reason.ROLLING, "Starting the restart that " + Annotations.RESTART + " asks for.");
    } else if (added != null && acting && !(step instanceof ClusterOperation.AddVoter)) {
      activity = new Activity(added.reason(), added.message());
    } else if (step != null && acting) {
      activity = act(input, step, state.brokers(), replicas);
      if (activity == null) {
        return advance(input, step);
      }
    } else {
      activity = step != null ? waiting(step, moves) : settle(cluster, pods, moves);
      events.waits(cluster, activity);
    }
    events.minIsrKeptFor(cluster, decision.defaults().minIsrKeptFor());
    if (!rolling) {
      executor.rollEnded();
    }
    if (!paused) {
      input.pools().stream()
          .filter(pool -> pods.isEmpty(pool) && !inSpec(cluster, pool.name()))
          .forEach(pool -> replicas.remove(pool.name()));
    }
    // An eviction must not coincide with a restart or a change of voters of ours.
    boolean budgetClosed = !decision.caughtUp() || acting || (rolling && !paused);
    // While status still counts a replica as behind, it would not tell of the next one.
    boolean atRest = step == null && decision.caughtUp() && !cluster.status().lacksReplicas();
    observer.atRest(atRest);
    Quorum quorum = state.quorum();
    return new Result(
        replicas,
        budgetClosed ? 0 : 1,
        quorum == null
            ? Set.of()
            : quorum.voters().stream().map(Quorum.Replica::id).collect(Collectors.toSet()),
        quorum == null ? null : quorum.leader(),
        activity,
        recheck(acting, atRest && (activity == null || paused)),
        HighAvailability.of(state),
        HighAvailability.offlinePartitions(state).orElse(null),
        decision.defaults().next());
  }

  private ObservedCluster observe(Input input, PodObserver pods) {
    KafkaCluster cluster = input.cluster();
    List<ObservedNode> nodes = pods.nodes();
    Quorum quorum = observer.quorum(cluster, nodes);
    ReplicationSettings replication = input.replication();
    boolean minIsrTrails = replication != null && replication.minIsrTrails();
    List<Object> circumstances =
        List.of(
            nodes,
            PodObserver.fingerprint(input.pods()),
            cluster.status().lacksReplicas(),
            minIsrTrails);
    ObservedBrokers brokers =
        quorum == null ? null : observer.brokers(cluster, nodes, minIsrTrails, circumstances);
    return new ObservedCluster(
        nodes,
        quorum,
        brokers,
        reassignments.assignments(cluster).orElse(null),
        input.founding(),
        replication,
        pods.revisionsKnown());
  }

  /** A rebalance goes last: begun before a new broker has joined, it would end without it. */
  private Progress steer(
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
        reassignments.spread(
            cluster,
            draining,
            mayRebalance ? OperationAnnotations.rebalance(cluster) : null,
            decision.internalFactors());
    if (mayRebalance || !draining.isEmpty() || !decision.internalFactors().isEmpty()) {
      return progress;
    }
    return away.map(
            node ->
                new Progress(
                    false,
                    0,
                    0,
                    "Waiting for broker %d (pod %s).".formatted(node.id(), node.pod()),
                    false))
        .orElse(Progress.PENDING);
  }

  private boolean acceptRestart(KafkaCluster cluster) {
    String restart = OperationAnnotations.restart(cluster);
    if (restart != null) {
      triggers.acceptRestart(cluster, executor.livePods(cluster), restart);
    }
    return restart != null;
  }

  /** Null when a voter was added: that leaves nothing to wait for, so the next step can follow. */
  private @Nullable Activity act(
      Input input,
      ClusterOperation step,
      @Nullable ObservedBrokers brokers,
      Map<String, Integer> replicas) {
    try {
      boolean taken = executor.take(input, step, brokers);
      if (taken && step instanceof ClusterOperation.Shrink shrink) {
        replicas.put(shrink.pool(), shrink.replicas());
      }
      return taken && step instanceof ClusterOperation.AddVoter
          ? null
          : new Activity(step.reason(), step.message());
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      Activity retry =
          new Activity(
              step.reason(), step.message() + " The last attempt failed: " + failure.getMessage());
      events.waits(input.cluster(), retry);
      return retry;
    }
  }

  private static Activity waiting(ClusterOperation step, Progress moves) {
    String obstacle = step.reason() == Reason.SCALING ? moves.waitingFor() : null;
    return new Activity(
        obstacle != null && moves.stalled() ? Reason.NOT_SUPPORTED : step.reason(),
        obstacle == null ? step.message() : step.message() + " " + obstacle);
  }

  /** What is left once the planners have nothing to do. */
  private @Nullable Activity settle(KafkaCluster cluster, PodObserver pods, Progress moves) {
    Optional<String> badThrottle = ThrottleRate.problem(cluster);
    if (badThrottle.isPresent()) {
      return new Activity(Reason.INVALID_SPEC, badThrottle.get());
    }
    if (!pods.revisionsKnown()) {
      return new Activity(Reason.UPDATING, "Waiting for the StatefulSets to observe the new spec.");
    }
    String rebalance = OperationAnnotations.rebalance(cluster);
    if (rebalance == null) {
      return null;
    }
    if (moves.done()) {
      triggers.finishRebalance(cluster, rebalance);
      kube.events()
          .normal(
              cluster,
              "Rebalanced",
              "Replicas and leaders are as even as racks, disks and assignments allow.");
      return null;
    }
    String counts =
        moves.remaining() == 0
            ? "Rebalancing."
            : "Rebalancing: %d partitions to go, %d moving now."
                .formatted(moves.remaining(), moves.moving());
    return new Activity(
        moves.stalled() ? Reason.NOT_SUPPORTED : Reason.REBALANCING,
        moves.waitingFor() == null ? counts : counts + " " + moves.waitingFor());
  }

  private static @Nullable Activity held(KafkaCluster cluster, @Nullable ClusterOperation step) {
    if (step != null && step.reason() == Reason.CLUSTER_UNAVAILABLE) {
      return new Activity(step.reason(), step.message());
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
        : new Activity(Reason.PAUSED, Annotations.PAUSED + " holds back: " + String.join(" ", due));
  }

  private static boolean inSpec(KafkaCluster cluster, String pool) {
    List<Pool> pools = cluster.spec().pools();
    return pools != null && pools.stream().anyMatch(declared -> declared.name().equals(pool));
  }

  private static Duration recheck(boolean acting, boolean atRest) {
    if (atRest) {
      return AT_REST;
    }
    return acting ? SOON : WHILE_WAITING;
  }
}
