package dev.castellan.operator.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicPlanner;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.Snapshot;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kube.Kube;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a batch of topics: observe, plan, act, report. What it writes goes back on the
 * agenda, and the next pass reports it.
 */
final class Pass {
  /**
   * A broker that lags can show an older topic of the same name, but not every time that one is
   * asked for this long.
   */
  private static final Duration OTHER_ID_PATIENCE = Duration.ofSeconds(4);

  private static final Duration REFUSAL_MEMORY = Duration.ofSeconds(30);

  private final Kube kube;
  private final ClusterState state;
  private final Statuses statuses;
  private final Agenda agenda;
  private final CreationGate gate;
  private final Reports reports;
  private final Departures departures;
  private final ChangeApprovals approvals;
  private final WrittenSettings written;

  Pass(
      Kube kube,
      ClusterState state,
      Statuses statuses,
      Agenda agenda,
      CreationGate gate,
      Reports reports,
      Departures departures) {
    this.kube = kube;
    this.state = state;
    this.statuses = statuses;
    this.agenda = agenda;
    this.gate = gate;
    this.reports = reports;
    this.departures = departures;
    approvals = new ChangeApprovals(state, statuses, kube.clock());
    written = new WrittenSettings(state, kube.clock());
  }

  void run(List<String> keys) {
    state.markers().refreshIfStale();
    written.confirm(state.roster.withKeys(keys));
    Look look = new Look(state);
    look.at(state.roster.withKeys(keys).stream().filter(this::isUnread).toList(), List.of());
    List<Plan> plans = Plan.forKeys(keys, state, statuses);
    List<Plan> unsure = plans.stream().filter(this::needsFreshLook).toList();
    if (look.at(
        unsure.stream().map(Plan::member).toList(),
        unsure.stream().filter(plan -> plan.ownTopic() == null).map(Plan::member).toList())) {
      plans = Plan.forKeys(keys, state, statuses);
    }

    List<Plan> certain = new ArrayList<>();
    for (Plan plan : plans) {
      if (Finalizer.isOn(plan.member().resource())
          && !plan.member().released
          && isCertain(plan, look)) {
        certain.add(plan);
      }
    }
    List<Plan> writing = new ArrayList<>();
    List<Plan> resting = new ArrayList<>();
    approvals.screen(certain).forEach(plan -> sort(plan, writing, resting));
    Map<String, KafkaException> failures =
        Changes.apply(kube, state, departures.deletions, writing);
    writing.forEach(plan -> followUp(plan, failures.get(plan.member().topicName)));
    Set<String> unmarked = state.ownership.keepUp(resting);
    markLoweredMinIsr(resting);
    for (Plan plan : resting) {
      if (plan.member().leaving()) {
        gate.leave(plan.member());
        departures.add(plan);
      } else if (unmarked.contains(plan.member().topicName)) {
        reports.failed(
            plan.member(),
            "Kafka did not take the topic's owner marker. It is tried again by itself.");
      } else {
        reports.report(plan);
      }
    }
  }

  /** The marker outlives the resource, so the setting is put back whatever becomes of that. */
  private void markLoweredMinIsr(List<Plan> resting) {
    List<Marker.LoweredMinIsr> lowered =
        resting.stream()
            .filter(
                plan ->
                    plan.decision() instanceof Update
                        && plan.ownTopic() != null
                        && !plan.member().paused())
            .flatMap(
                plan ->
                    TopicPlanner.loweredMinIsr(
                        plan.member().desired(), plan.claim(), plan.observed())
                        .stream())
            .toList();
    if (!lowered.isEmpty()) {
      Markers.require(state.markers().put(lowered));
    }
  }

  /** The pass while the cluster does not answer. */
  void withoutKafka(List<String> keys, Reason reason, String outage) {
    for (Member member : state.roster.withKeys(keys)) {
      if (member.leaving()) {
        departures.unsure(member, outage);
      } else if (!member.desired().problems().isEmpty()) {
        statuses.explain(
            member.resource(),
            state.key,
            Reason.INVALID_SPEC,
            String.join(" ", member.desired().problems()));
      } else {
        member.serving = 0;
        statuses.explain(member.resource(), state.key, reason, outage);
      }
    }
  }

  /** Puts the topics of a pass that was cut short back on the agenda. */
  void failed(List<String> keys, String cause) {
    state
        .roster
        .withKeys(keys)
        .forEach(
            member ->
                reports.failed(
                    member,
                    "The operator could not finish its work on the topic: %s It is tried again by itself."
                        .formatted(cause)));
  }

  private boolean isUnread(Member member) {
    TopicState topic = state.snapshot.topic(member.topicName);
    return topic != null
        && !member.released
        && (state.snapshot.config(topic.name()) == null || Snapshot.isSettling(topic));
  }

  /**
   * Kafka alters by name only, so the id is checked first. A create needs no look, since Kafka
   * refuses a second one.
   */
  private boolean needsFreshLook(Plan plan) {
    Member member = plan.member();
    if (member.released || !Finalizer.isOn(member.resource())) {
      return false;
    }
    if (member.leaving()) {
      return (!departures.isWaiting(member) || plan.observed().topic() == null)
          && (plan.claim().topicId() != null || plan.claim().marked());
    }
    if (plan.decision() instanceof Create) {
      return member.troubledSince != null && !member.paused();
    }
    return (plan.decision() instanceof Update && !member.paused() && !approvals.isReported(plan))
        || (plan.refuses(Reason.TOPIC_LOST) && !isReported(member, Reason.TOPIC_LOST));
  }

  /** Whether the plan stands on what Kafka has confirmed. If not, the topic is put off. */
  private boolean isCertain(Plan plan, Look look) {
    Member member = plan.member();
    TopicState topic = plan.observed().topic();
    if (topic != null && Snapshot.isSettling(topic) && !member.leaving()) {
      if (member.owns(topic)) {
        reports.settling(member);
      } else {
        agenda.after(Duration.ofMillis(100), member.key);
      }
      return false;
    }
    if (((topic != null && !member.leaving() && state.snapshot.config(topic.name()) == null)
            || needsFreshLook(plan))
        && !look.settled(member.topicName)) {
      if (member.leaving()) {
        departures.unsure(member, look.obstacle(member.topicName));
      } else {
        reports.failed(member, look.obstacle(member.topicName));
      }
      return false;
    }
    if (written.isUnconfirmed(member)) {
      agenda.after(Duration.ofMillis(250), member.key);
      return false;
    }
    String knownId = plan.claim().topicId();
    boolean otherId =
        topic != null
            && knownId != null
            && plan.observed().rival() == null
            && !topic.id().equals(knownId)
            && !knownId.equals(member.desired().acknowledgedLoss());
    if (otherId
        && !isReported(member, Reason.TOPIC_LOST)
        && !departures.isWaiting(member)
        && member.troubledFor(kube.clock().instant()).compareTo(OTHER_ID_PATIENCE) < 0) {
      agenda.after(Duration.ofMillis(250), member.key);
      return false;
    }
    return true;
  }

  private void sort(Plan plan, List<Plan> writing, List<Plan> resting) {
    Member member = plan.member();
    Refuse refusal = member.refusal(kube.clock().instant());
    Optional<String> blocked =
        plan.decision() instanceof Create
            ? departures.deletions.blocksCreation(member.topicName, state)
            : Optional.empty();
    if (member.leaving() || !plan.writes()) {
      resting.add(plan);
    } else if (refusal != null) {
      reports.refused(plan, refusal);
    } else if (blocked.isPresent()) {
      reports.refused(plan, new Refuse(Reason.WAITING_FOR_DELETION, blocked.get()));
      agenda.after(Duration.ofSeconds(1), member.key);
    } else if (!(plan.decision() instanceof Create)
        || gate.admits(member, TopicPlanner.partitions(member.desired(), plan.observed()))) {
      writing.add(plan);
    }
  }

  private void followUp(Plan plan, @Nullable KafkaException failure) {
    Member member = plan.member();
    Refuse refusal = failure == null ? null : KafkaRefusals.of(failure);
    if (failure == null) {
      member.applied(plan.decision());
      written.expect(plan);
      member.troubledSince = null;
      member.quietUntil = null;
      reports.staysQuiet(member);
      agenda.asked(member.key);
    } else if (refusal != null) {
      member.refused(refusal, kube.clock().instant().plus(REFUSAL_MEMORY));
      agenda.asked(member.key);
    } else if (failure instanceof TopicExistsException
        && Answer.explain(failure).contains("marked for deletion")) {
      member.refused(
          new Refuse(
              Reason.WAITING_FOR_DELETION,
              "Kafka is still deleting an earlier topic of this name, which needs all of its brokers. This goes ahead by itself."),
          kube.clock().instant().plusSeconds(1));
      agenda.asked(member.key);
    } else {
      // A create that timed out may have succeeded, so the next pass looks before it tries again.
      reports.failed(
          member,
          "Kafka did not take the change: %s It is tried again by itself."
              .formatted(Answer.explain(failure)));
    }
  }

  private boolean isReported(Member member, Reason reason) {
    return Condition.find(statuses.latest(member.resource()).conditions(), Condition.READY)
        .filter(ready -> ready.reason().equals(reason.text()))
        .isPresent();
  }
}
