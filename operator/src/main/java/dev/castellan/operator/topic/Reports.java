package dev.castellan.operator.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.placement.Goal;
import dev.castellan.core.topic.Partition;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicHealth;
import dev.castellan.core.topic.TopicState;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.reassign.Reassignments.Progress;
import dev.castellan.operator.kube.Kube;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plan that has nothing left to write into a reason, and decides when work in progress is
 * worth a status.
 */
final class Reports {
  private static final Duration QUIET = Duration.ofSeconds(2);

  /**
   * In a burst the brokers are busy with others' partitions too, and an interim status would only
   * add to the load.
   */
  private static final Duration QUIET_IN_BURST = Duration.ofSeconds(10);

  private static final Duration FAILURE_PATIENCE = Duration.ofSeconds(5);
  private static final Duration MOVE_POLL = Duration.ofSeconds(1);

  private final Kube kube;
  private final ClusterState state;
  private final Statuses statuses;
  private final Agenda agenda;
  private final CreationGate gate;
  private final LeaderProbe probe;
  private final Moves moves;
  private final LoopMetrics metrics;

  Reports(
      Kube kube,
      ClusterState state,
      Statuses statuses,
      Agenda agenda,
      CreationGate gate,
      LeaderProbe probe,
      Moves moves,
      LoopMetrics metrics) {
    this.kube = kube;
    this.state = state;
    this.statuses = statuses;
    this.agenda = agenda;
    this.gate = gate;
    this.probe = probe;
    this.moves = moves;
    this.metrics = metrics;
  }

  void report(Plan plan) {
    Member member = plan.member();
    TopicState topic = plan.ownTopic();
    if (plan.decision() instanceof Refuse refusal) {
      refused(plan, refusal);
    } else if (topic == null || (member.paused() && plan.decision() instanceof Update)) {
      moves.withdraw(member);
      Stream<String> losses =
          plan.decision() instanceof Update update ? update.losses().stream() : Stream.of();
      conclude(
          plan,
          Reason.PAUSED,
          "Paused by %s on the %s. Removing it would %s.%s"
              .formatted(
                  Annotations.PAUSED,
                  member.clusterPaused ? "KafkaCluster" : "resource",
                  String.join("; ", plan.decision().changes()),
                  losses.map(loss -> " " + loss).collect(Collectors.joining())));
    } else {
      member.topicId = topic.id();
      member.keys =
          plan.decision() instanceof Update update
              ? update.keys()
              : member.desired().config().keySet();
      member.applied(plan.decision());
      inService(plan, topic);
    }
  }

  void refused(Plan plan, Refuse refusal) {
    if (plan.observed().rival() == null) {
      plan.member().topicId = plan.claim().topicId();
    }
    TopicState topic = plan.observed().topic();
    if (refusal.reason() == Reason.NAME_CONFLICT
        && topic != null
        && plan.member().topicId == null) {
      plan.member().history = plan.member().history.inConflictWith(topic.id());
    }
    PendingChange pending = refusal.pendingChange();
    if (pending != null
        && !pending.equals(statuses.latest(plan.member().resource()).pendingChange())) {
      kube.events().warning(plan.member().resource(), refusal.reason().text(), refusal.message());
    }
    moves.withdraw(plan.member());
    conclude(plan, refusal.reason(), refusal.message());
  }

  /** The controller has accepted partitions that the brokers do not show yet. */
  void settling(Member member) {
    Instant now = kube.clock().instant();
    Duration waited = member.troubledFor(now);
    // Someone is watching a lone topic, and asking after it costs little.
    agenda.after(backoff(gate.cameAlone(member) ? waited.dividedBy(4) : waited), member.key);
    if (!staysQuiet(member)) {
      statuses.report(
          member,
          state.key,
          Reason.WAITING_FOR_LEADERS,
          "Kafka has accepted the new partitions, and the brokers have not shown them yet.",
          null,
          null);
    }
  }

  /** Something failed that may pass. It is tried again, and shows in status once it has lasted. */
  void failed(Member member, String message) {
    Duration lasted = member.troubledFor(kube.clock().instant());
    agenda.after(backoff(lasted.plusMillis(400)), member.key);
    if (lasted.compareTo(FAILURE_PATIENCE) >= 0) {
      statuses.explain(member.resource(), state.key, Reason.CLUSTER_UNAVAILABLE, message);
    }
  }

  private void inService(Plan plan, TopicState topic) {
    Member member = plan.member();
    Progress moving = follow(plan, topic);
    Optional<TopicHealth.Ailment> ailment = TopicHealth.of(topic, plan.observed().config());
    if (ailment.isPresent()) {
      member.serving = 0;
      // New partitions start without a leader on a ZooKeeper cluster.
      if (member.quietUntil != null && staysQuiet(member)) {
        agenda.after(Duration.ofMillis(100), member.key);
      } else {
        conclude(plan, ailment.get().reason(), ailment.get().message());
      }
    } else if (moving != null && moving.stalled()) {
      conclude(plan, Reason.NOT_SUPPORTED, String.valueOf(moving.waitingFor()));
    } else if (moving != null) {
      inProgress(
          plan,
          Reason.REASSIGNING,
          "Replicas are moving to match the spec; status.reassignment shows how far they are."
              + (moving.waitingFor() == null ? "" : " " + moving.waitingFor()));
    } else if (!probe.serves(member, topic)) {
      inProgress(
          plan,
          Reason.WAITING_FOR_LEADERS,
          "The partitions have leaders, and not all of them serve yet.");
    } else {
      List<String> notes = new ArrayList<>(List.of("Kafka matches the spec."));
      notes.addAll(TopicValidation.warnings(member.desired(), topic.replicationFactor()));
      Marker.SuspendedRetention suspended =
          TemporarySettings.suspension(topic, state.markers().current());
      if (suspended != null) {
        notes.add(
            "Retention and compaction are suspended until %s, so that its restored records can be read."
                .formatted(suspended.until().truncatedTo(ChronoUnit.SECONDS)));
      }
      if (member.paused()) {
        notes.add("It is paused by %s, so it is only observed.".formatted(Annotations.PAUSED));
      }
      conclude(plan, Reason.IN_SYNC, String.join(" ", notes));
    }
  }

  /** Keeps the executor at the topic until it is done, throttles removed and all. */
  private @Nullable Progress follow(Plan plan, TopicState topic) {
    Member member = plan.member();
    boolean unfinished = plan.decision() instanceof Update;
    Goal goal =
        unfinished || (moves.unfinished(member) != null && !member.paused())
            ? member.desired().goal(topic.partitions().size())
            : null;
    if (goal == null) {
      moves.withdraw(member);
    } else if (moves.request(member, topic, goal) && unfinished && !alreadyReassigning(member)) {
      kube.events()
          .normal(
              member.resource(),
              "Updated",
              "Changing topic %s: %s."
                  .formatted(topic.name(), String.join("; ", plan.decision().changes())));
    }
    Progress progress =
        unfinished
            ? Objects.requireNonNullElse(moves.unfinished(member), Progress.PENDING)
            : moves.unfinished(member);
    if (progress != null) {
      agenda.after(MOVE_POLL, member.key);
    }
    return progress;
  }

  private boolean alreadyReassigning(Member member) {
    KafkaTopicStatus status = statuses.latest(member.resource());
    return status.reassignment() != null
        && Objects.equals(
            status.observedGeneration(), member.resource().getMetadata().getGeneration());
  }

  private void inProgress(Plan plan, Reason reason, String message) {
    plan.member().troubledSince = null;
    if (!staysQuiet(plan.member())) {
      statuses.report(plan.member(), state.key, reason, message, mirror(plan), null);
    }
  }

  /**
   * Starts the time in which work gets no interim status, if it has not begun, and returns whether
   * it lasts.
   */
  boolean staysQuiet(Member member) {
    Instant now = kube.clock().instant();
    if (member.quietUntil == null) {
      member.quietUntil = now.plus(gate.isBusy() ? QUIET_IN_BURST : QUIET);
    }
    boolean quiet = now.isBefore(member.quietUntil);
    if (quiet) {
      agenda.at(member.quietUntil, member.key);
    }
    return quiet;
  }

  private void conclude(Plan plan, Reason reason, String message) {
    Member member = plan.member();
    member.quietUntil = null;
    if (reason != Reason.TOPIC_LOST) {
      member.troubledSince = null;
    }
    gate.leave(member);
    statuses.report(
        member,
        state.key,
        reason,
        message,
        mirror(plan),
        plan.decision() instanceof Refuse refusal ? refusal.pendingChange() : null);
    metrics.answered(member);
  }

  private Statuses.@Nullable Mirror mirror(Plan plan) {
    TopicState topic = plan.ownTopic();
    if (topic == null || plan.observed().tenancy() == null) {
      return null;
    }
    int remaining =
        topic.count(
            partition ->
                partition.moving()
                    || (plan.holdsName()
                        && !plan.member().paused()
                        && plan.member().desired().misplaces(partition)));
    return new Statuses.Mirror(
        topic,
        state.snapshot.config(topic.name()),
        state.groups().map(groups -> groups.of(topic.name())).orElse(null),
        remaining == 0
            ? null
            : new KafkaTopicStatus.Reassignment(topic.count(Partition::moving), remaining));
  }

  /**
   * A quarter of the time waited so far: quick for what is nearly done, and cheap for what is not.
   */
  private static Duration backoff(Duration waited) {
    return Duration.ofMillis(Math.max(3, Math.min(5_000, waited.toMillis() / 4)));
  }
}
