package dev.castellan.operator.kafka.reassignment;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.LogContext;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one cluster's replicas. It holds the latest requests, and runs a {@link
 * ReassignmentReconciler} on a thread of its own for as long as there is work and somebody keeps
 * asking for it.
 */
final class ReassignmentController {
  private static final Logger LOG = LoggerFactory.getLogger(ReassignmentController.class);
  private static final Duration POLL = Duration.ofMillis(500);

  /** How often blocked moves, as for a broker that is down, are planned again. */
  private static final Duration REPLAN = Duration.ofSeconds(5);

  /** A request that is not repeated within this time is dropped. */
  private static final Duration LAPSE = Duration.ofMinutes(1);

  private final Clock clock;
  private final LeaderLease lease;
  private final KafkaConnections kafka;
  private final Executor threads;
  private final ReassignmentPlanner planner;
  private final ReassignmentReconciler reconciler;

  private KafkaCluster cluster;
  private Map<String, Request> requests = Map.of();
  private @Nullable Map<String, List<List<Integer>>> assignments;
  private ReassignmentRequests.Spread spread = ReassignmentRequests.Spread.NONE;
  private Instant placedAt = Instant.EPOCH;
  private Instant spreadAt = Instant.EPOCH;
  private @Nullable ReassignmentProgress report;
  private boolean running;
  private boolean idle;

  ReassignmentController(
      Clock clock,
      LeaderLease lease,
      KafkaConnections kafka,
      Executor threads,
      KafkaCluster cluster) {
    this.clock = clock;
    this.lease = lease;
    this.kafka = kafka;
    this.threads = threads;
    this.cluster = cluster;
    planner = new ReassignmentPlanner(new LeaderTrafficReader(new GuardClient(kafka)), clock);
    reconciler = new ReassignmentReconciler(planner);
  }

  synchronized Map<String, Progress> reassignTopics(
      KafkaCluster latest, Map<String, Request> wanted, Map<String, List<List<Integer>>> declared) {
    requests = Map.copyOf(wanted);
    assignments = Map.copyOf(declared);
    placedAt = clock.instant();
    wake(latest);
    ReassignmentProgress last = report;
    Map<String, Progress> progress = new HashMap<>();
    wanted.forEach(
        (topic, request) ->
            progress.put(
                topic,
                last != null && request.equals(last.work().requests().get(topic))
                    ? last.topics().getOrDefault(topic, Progress.PENDING)
                    : Progress.PENDING));
    return progress;
  }

  synchronized Progress drainAndRebalance(KafkaCluster latest, ReassignmentRequests.Spread wanted) {
    spread = wanted;
    spreadAt = clock.instant();
    wake(latest);
    return report != null && report.work().spread().equals(wanted)
        ? report.spread()
        : Progress.PENDING;
  }

  synchronized Optional<Map<String, List<List<Integer>>>> assignments() {
    return Optional.ofNullable(assignments);
  }

  Map<TopicPartition, Long> recentTraffic() {
    return planner.recentTraffic();
  }

  /** Whether both callers have fallen silent, as they do when the cluster is deleted. */
  private synchronized boolean abandoned() {
    return lapsed(placedAt) && lapsed(spreadAt);
  }

  synchronized boolean disposable() {
    return abandoned() && !running;
  }

  private void wake(KafkaCluster latest) {
    cluster = latest;
    if (!running && !(idle && work().isEmpty())) {
      running = true;
      threads.execute(() -> LogContext.run(latest, this::run));
    }
  }

  private synchronized ReassignmentRequests work() {
    ReassignmentRequests.Spread asked =
        lapsed(spreadAt) ? ReassignmentRequests.Spread.NONE : spread;
    return new ReassignmentRequests(
        lapsed(placedAt) ? Map.of() : requests,
        assignments == null ? Set.of() : assignments.keySet(),
        assignments == null
            ? new ReassignmentRequests.Spread(Set.of(), null, asked.internalFactors())
            : asked);
  }

  private synchronized KafkaCluster cluster() {
    return cluster;
  }

  private boolean lapsed(Instant since) {
    return since.plus(LAPSE).isBefore(clock.instant());
  }

  private void run() {
    ReassignmentProgress last = null;
    long replanAt = System.nanoTime();
    try {
      while (keepRunning(last)) {
        ReassignmentRequests work = work();
        long began = System.nanoTime();
        try {
          if (last == null
              || !last.work().equals(work)
              || began - replanAt >= 0
              || reconciler.hasNews(kafka.admin(cluster()))) {
            last = pass(work);
            // On a large cluster a pass is costly; this keeps it to a tenth of the time.
            replanAt =
                System.nanoTime() + Math.max(REPLAN.toNanos(), 10 * (System.nanoTime() - began));
          }
        } catch (KafkaException | ClusterUnavailableException failure) {
          LOG.debug("Could not move replicas", failure);
          last =
              RefusedReassignments.isFinal(failure)
                  ? ReassignmentProgress.blocked(work, RefusedReassignments.ofMoves(failure), true)
                  : ReassignmentProgress.blocked(
                      work, "Replicas cannot be moved now: " + failure.getMessage(), false);
          replanAt = System.nanoTime() + REPLAN.toNanos();
        }
        publish(last);
        Thread.sleep(POLL.toMillis());
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException bug) {
      LOG.error("The reassignment controller failed, and starts again at the next call", bug);
      synchronized (this) {
        running = false;
        idle = false;
      }
    }
  }

  private ReassignmentProgress pass(ReassignmentRequests work) {
    KafkaCluster latest = cluster();
    if (Annotations.isTrue(latest, Annotations.PAUSED)) {
      return ReassignmentProgress.blocked(
          work, "The KafkaCluster is paused; remove " + Annotations.PAUSED + " from it.", false);
    }
    return reconciler.pass(
        kafka.admin(latest), latest, work, () -> stillWanted(work) && lease.confirm());
  }

  /** New requests may have come meanwhile; only a withdrawn or changed one spoils a plan. */
  private boolean stillWanted(ReassignmentRequests planned) {
    ReassignmentRequests now = work();
    return now.spread().equals(planned.spread())
        && planned.pinned().containsAll(now.pinned())
        && now.requests().entrySet().containsAll(planned.requests().entrySet());
  }

  private synchronized void publish(@Nullable ReassignmentProgress latest) {
    report = latest;
  }

  private synchronized boolean keepRunning(@Nullable ReassignmentProgress last) {
    idle = reconciler.idle();
    running = !abandoned() && !(idle && work().isEmpty());
    // A report that outlived its work would answer the same request, made again, with "done".
    report = running ? last : null;
    if (!running) {
      reconciler.forget();
    }
    return running;
  }
}
