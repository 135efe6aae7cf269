package dev.castellan.operator.topic.report;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicHealth;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.topic.observe.LeaderProbe;
import dev.castellan.operator.topic.plan.CreationThrottle;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.ReconcileResult;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the result of a plan into a status, and decides when work in progress is worth one. */
public record TopicStatusReporter(
    Clock clock,
    EventRecorder events,
    TopicControllerState state,
    TopicStatusBuilder statuses,
    CreationThrottle throttle,
    LeaderProbe probe,
    TopicControllerMetrics metrics) {
  private static final Duration QUIET = Duration.ofSeconds(2);

  /**
   * In a burst the brokers are busy with others' partitions too, and an interim status would only
   * add to the load.
   */
  private static final Duration QUIET_IN_BURST = Duration.ofSeconds(10);

  private static final Duration FAILURE_TIMEOUT = Duration.ofSeconds(5);

  public ReconcileResult paused(TopicPlan plan) {
    Stream<String> losses =
        plan.decision() instanceof Update update ? update.losses().stream() : Stream.of();
    return conclude(
        plan,
        Reason.PAUSED,
        "Paused by %s on the %s. Removing it would %s.%s"
            .formatted(
                Annotations.PAUSED,
                plan.tracked().clusterPaused() ? "KafkaCluster" : "resource",
                String.join("; ", plan.decision().changes()),
                losses.map(loss -> " " + loss).collect(Collectors.joining())));
  }

  public ReconcileResult refused(TopicPlan plan, Refuse refusal) {
    PendingChange pending = refusal.pendingChange();
    if (pending != null && !pending.equals(state.status(plan.tracked()).pendingChange())) {
      events.warning(plan.tracked().resource(), refusal.reason().text(), refusal.message());
    }
    return conclude(plan, refusal.reason(), refusal.message());
  }

  /** Gives a reason without a word from Kafka. */
  public void explain(TrackedTopic tracked, Reason reason, String message) {
    statuses.explain(tracked.resource(), state.key, reason, message, null);
  }

  /** Kafka has accepted a change, and the next batch reads it back. */
  public ReconcileResult written(TrackedTopic tracked) {
    return ReconcileResult.requeueNow(tracked).orAt(quietUntil(tracked));
  }

  /** Kafka's controller has accepted partitions that the brokers do not show yet. */
  public ReconcileResult awaitingBrokers(TrackedTopic tracked) {
    Duration waited = tracked.failingFor(clock.instant());
    Instant quietUntil = quietUntil(tracked);
    if (quietUntil == null) {
      statuses.report(
          tracked,
          state.key,
          Reason.WAITING_FOR_LEADERS,
          "Kafka has accepted the new partitions, and the brokers have not shown them yet.",
          null,
          null);
    }
    // Someone is watching a lone topic, and asking after it costs little.
    return backOff(tracked, throttle.isOutsideBurst(tracked) ? waited.dividedBy(4) : waited)
        .orAt(quietUntil);
  }

  /** Something failed that may pass. It is tried again, and shows in status once it has lasted. */
  public ReconcileResult failed(TrackedTopic tracked, String message) {
    Duration lasted = tracked.failingFor(clock.instant());
    if (lasted.compareTo(FAILURE_TIMEOUT) >= 0) {
      explain(tracked, Reason.CLUSTER_UNAVAILABLE, message);
    }
    return backOff(tracked, lasted.plusMillis(400));
  }

  /** For a topic that needs no write. Its replicas may still be moving. */
  public ReconcileResult inService(TopicPlan plan, TopicState topic, @Nullable Progress moving) {
    TrackedTopic tracked = plan.tracked();
    TopicHealth.Problem problem = TopicHealth.of(topic, plan.observed().config()).orElse(null);
    if (problem != null) {
      tracked.leadersServe(0);
      // New partitions start without a leader on a ZooKeeper cluster.
      Instant quietUntil = tracked.hasQuietPeriod() ? quietUntil(tracked) : null;
      return quietUntil == null
          ? conclude(plan, problem.reason(), problem.message())
          : ReconcileResult.requeueAt(tracked, clock.instant().plusMillis(100)).orAt(quietUntil);
    } else if (moving != null && moving.stalled()) {
      return conclude(plan, Reason.NOT_SUPPORTED, String.valueOf(moving.waitingFor()));
    } else if (moving != null) {
      return inProgress(
          plan,
          Reason.REASSIGNING,
          "Replicas are moving to match the spec; status.reassignment shows how far they are."
              + (moving.waitingFor() == null ? "" : " " + moving.waitingFor()));
    } else if (!probe.serves(tracked, topic)) {
      return inProgress(
          plan,
          Reason.WAITING_FOR_LEADERS,
          "The partitions have leaders, and not all of them serve yet.");
    } else {
      List<String> notes = new ArrayList<>(List.of("Kafka matches the spec."));
      notes.addAll(TopicValidation.warnings(tracked.desired(), topic.replicationFactor()));
      Marker.SuspendedRetention suspended =
          TemporarySettings.suspension(topic, state.markers().current());
      if (suspended != null) {
        notes.add(
            "Retention and compaction are suspended until %s, so that its restored records can be read."
                .formatted(suspended.until().truncatedTo(ChronoUnit.SECONDS)));
      }
      if (tracked.paused()) {
        notes.add("It is paused by %s, so it is only observed.".formatted(Annotations.PAUSED));
      }
      return conclude(plan, Reason.IN_SYNC, String.join(" ", notes));
    }
  }

  private ReconcileResult inProgress(TopicPlan plan, Reason reason, String message) {
    plan.tracked().progressed();
    Instant quietUntil = quietUntil(plan.tracked());
    if (quietUntil == null) {
      statuses.report(plan.tracked(), state.key, reason, message, ownedTopic(plan), null);
    }
    return ReconcileResult.waiting(plan.tracked()).orAt(quietUntil);
  }

  /** The end of the time in which work gets no interim status; null once it is over. */
  private @Nullable Instant quietUntil(TrackedTopic tracked) {
    return tracked.quietPeriod(clock.instant(), throttle.isBusy() ? QUIET_IN_BURST : QUIET);
  }

  private ReconcileResult conclude(TopicPlan plan, Reason reason, String message) {
    PendingChange pending =
        plan.decision() instanceof Refuse refusal ? refusal.pendingChange() : null;
    statuses.report(plan.tracked(), state.key, reason, message, ownedTopic(plan), pending);
    Instant askedAt = plan.tracked().answered(reason);
    if (askedAt != null) {
      metrics.answered(Duration.between(askedAt, clock.instant()));
    }
    return ReconcileResult.finished(plan.tracked());
  }

  private TopicStatusBuilder.@Nullable OwnedTopic ownedTopic(TopicPlan plan) {
    TopicState topic = plan.ownTopic();
    if (topic == null || plan.observed().tenancy() == null) {
      return null;
    }
    int remaining =
        topic.count(
            partition ->
                partition.moving()
                    || (plan.holdsName()
                        && !plan.tracked().paused()
                        && plan.tracked().desired().misplaces(partition)));
    return new TopicStatusBuilder.OwnedTopic(
        topic,
        state.snapshot.config(topic.name()),
        state.groups().map(groups -> groups.of(topic.name())).orElse(null),
        remaining == 0
            ? null
            : new KafkaTopicStatus.Reassignment(topic.count(Partition::moving), remaining));
  }

  /** A quarter of the time waited so far: quick when nearly done, and cheap when not. */
  private ReconcileResult backOff(TrackedTopic tracked, Duration waited) {
    long millis = Math.max(3, Math.min(5_000, waited.toMillis() / 4));
    return ReconcileResult.requeueAt(tracked, clock.instant().plusMillis(millis));
  }
}
