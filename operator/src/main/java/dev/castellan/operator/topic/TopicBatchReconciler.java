package dev.castellan.operator.topic;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicPlanner;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicMetadataCache;
import dev.castellan.operator.topic.apply.OwnerMarkerWriter;
import dev.castellan.operator.topic.apply.SettingsVerifier;
import dev.castellan.operator.topic.apply.TopicExecutor;
import dev.castellan.operator.topic.apply.TopicReassignments;
import dev.castellan.operator.topic.deletion.DeletionCleaner;
import dev.castellan.operator.topic.observe.KafkaErrorClassifier;
import dev.castellan.operator.topic.observe.TopicRefresher;
import dev.castellan.operator.topic.plan.ChangeApprovals;
import dev.castellan.operator.topic.plan.CreationThrottle;
import dev.castellan.operator.topic.plan.TenantDenialCheck;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.report.TopicStatusReporter;
import dev.castellan.operator.topic.state.ReconcileResult;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TopicPhase;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/** Reconciles one batch of topics. What it writes is requeued, and a later batch reports it. */
record TopicBatchReconciler(
    Clock clock,
    TopicControllerState state,
    ChangeApprovals approvals,
    BackupCheck backup,
    TenantDenialCheck denials,
    CreationThrottle throttle,
    TopicExecutor executor,
    OwnerMarkerWriter ownerMarkers,
    SettingsVerifier written,
    TopicReassignments moves,
    TopicStatusReporter reporter,
    PendingDeletions pendingDeletions,
    DeletionCleaner cleaner) {
  /**
   * A broker that lags can show an older topic of the same name, but not every time that one is
   * asked for this long.
   */
  private static final Duration OTHER_ID_TIMEOUT = Duration.ofSeconds(4);

  private static final Duration REFUSAL_MEMORY = Duration.ofSeconds(30);
  private static final Duration MOVE_POLL = Duration.ofSeconds(1);

  List<ReconcileResult> reconcile(List<String> keys) {
    List<ReconcileResult> outcomes = new ArrayList<>();
    TopicRefresher refresher = observe(keys);

    List<TopicPlan> confirmed = new ArrayList<>();
    for (TopicPlan plan : plan(keys, refresher)) {
      if (plan.tracked().phase().isReconciled()) {
        deferIfUnconfirmed(plan, refresher)
            .ifPresentOrElse(outcomes::add, () -> confirmed.add(plan));
      }
    }
    List<TopicPlan> writing = new ArrayList<>();
    List<TopicPlan> unchanged = new ArrayList<>();
    List<TopicPlan> approved = approvals.refuseUnapproved(confirmed);
    Map<String, String> unsaved = notBackedUp(approved);
    Set<String> openToTenants = denials.waiting(approved);
    for (TopicPlan plan : approved) {
      if (plan.tracked().isDeleting() || !plan.writes()) {
        unchanged.add(plan);
      } else if (plan.discardsRecords() && unsaved.containsKey(plan.tracked().topicName)) {
        outcomes.add(awaitBackup(plan, unsaved));
      } else if (openToTenants.contains(plan.tracked().topicName)) {
        Refuse wait = new Refuse(Reason.UPDATING, TenantDenialCheck.MESSAGE);
        outcomes.add(refuse(plan, wait).orAt(clock.instant().plusSeconds(1)));
      } else {
        deferWrite(plan).ifPresentOrElse(outcomes::add, () -> writing.add(plan));
      }
    }

    Map<String, KafkaException> failures = executor.apply(writing);
    writing.forEach(plan -> outcomes.add(afterWrite(plan, failures.get(plan.tracked().topicName))));
    Set<String> unmarked = ownerMarkers.reconcile(unchanged);
    executor.markLoweredMinIsr(unchanged);

    unchanged.forEach(plan -> outcomes.add(report(plan, unmarked)));
    return outcomes;
  }

  /** While the cluster does not answer. Its next answer requeues every topic. */
  void withoutKafka(List<String> keys, Reason reason, String outage) {
    for (TrackedTopic tracked : state.index.withKeys(keys)) {
      List<String> problems = tracked.desired().problems();
      if (tracked.isDeleting()) {
        pendingDeletions.addUnconfirmed(tracked, outage);
      } else if (!problems.isEmpty()) {
        reporter.explain(tracked, Reason.INVALID_SPEC, String.join(" ", problems));
      } else {
        tracked.leadersServe(0);
        reporter.explain(tracked, reason, outage);
      }
    }
  }

  /** For a batch that was cut short. */
  List<ReconcileResult> failed(List<String> keys, String cause) {
    String message =
        "The operator could not finish its work on the topic: %s It is tried again by itself."
            .formatted(cause);
    return state.index.withKeys(keys).stream().map(one -> reporter.failed(one, message)).toList();
  }

  private TopicRefresher observe(List<String> keys) {
    state.markers().refreshIfStale();
    List<TrackedTopic> batch = state.index.withKeys(keys);
    written.confirm(batch);
    TopicRefresher refresher = new TopicRefresher(state);
    refresher.refresh(batch.stream().filter(this::isUnread).toList(), List.of());
    return refresher;
  }

  /** Plans from the cache, and again if a fresh read of what a plan depends on differs from it. */
  private List<TopicPlan> plan(List<String> keys, TopicRefresher refresher) {
    List<TopicPlan> plans = TopicPlan.forKeys(keys, state);
    List<TopicPlan> unsure = plans.stream().filter(this::needsFreshRead).toList();
    boolean changed =
        refresher.refresh(
            unsure.stream().map(TopicPlan::tracked).toList(),
            unsure.stream()
                .filter(plan -> plan.ownTopic() == null)
                .map(TopicPlan::tracked)
                .toList());
    return changed ? TopicPlan.forKeys(keys, state) : plans;
  }

  private boolean isUnread(TrackedTopic tracked) {
    TopicState topic = state.snapshot.topic(tracked.topicName);
    return topic != null
        && tracked.phase() != TopicPhase.RELEASED
        && (state.snapshot.config(topic.name()) == null || TopicMetadataCache.awaitsBrokers(topic));
  }

  /**
   * Kafka alters by name only, so the id is checked first. A create needs no read, since Kafka
   * refuses a second one.
   */
  private boolean needsFreshRead(TopicPlan plan) {
    TrackedTopic tracked = plan.tracked();
    if (!tracked.phase().isReconciled()) {
      return false;
    }
    if (tracked.isDeleting()) {
      return (!pendingDeletions.isWaiting(tracked) || plan.observed().topic() == null)
          && (plan.ownership().topicId() != null || plan.ownership().marked());
    }
    if (plan.decision() instanceof Create) {
      return tracked.isFailing() && !tracked.paused();
    }
    return (plan.decision() instanceof Update && !tracked.paused() && !approvals.isReported(plan))
        || (plan.refuses(Reason.TOPIC_LOST) && !isReportedLost(tracked));
  }

  /** Empty when the plan stands on what Kafka has confirmed. */
  private Optional<ReconcileResult> deferIfUnconfirmed(TopicPlan plan, TopicRefresher refresher) {
    TrackedTopic tracked = plan.tracked();
    TopicState topic = plan.observed().topic();
    if (topic != null && TopicMetadataCache.awaitsBrokers(topic) && !tracked.isDeleting()) {
      return Optional.of(
          tracked.owns(topic) ? reporter.awaitingBrokers(tracked) : retry(tracked, 100));
    }
    if (((topic != null && !tracked.isDeleting() && state.snapshot.config(topic.name()) == null)
            || needsFreshRead(plan))
        && !refresher.confirmed(tracked.topicName)) {
      String cause = refresher.whyUnconfirmed(tracked.topicName);
      if (!tracked.isDeleting()) {
        return Optional.of(reporter.failed(tracked, cause));
      }
      pendingDeletions.addUnconfirmed(tracked, cause);
      return Optional.of(ReconcileResult.waiting(tracked));
    }
    return written.isUnconfirmed(tracked) || mayShowOlderTopic(plan)
        ? Optional.of(retry(tracked, 250))
        : Optional.empty();
  }

  private boolean mayShowOlderTopic(TopicPlan plan) {
    TrackedTopic tracked = plan.tracked();
    TopicState topic = plan.observed().topic();
    String knownId = plan.ownership().topicId();
    return topic != null
        && knownId != null
        && plan.observed().nameConflict() == null
        && !topic.id().equals(knownId)
        && !knownId.equals(tracked.desired().acknowledgedLoss())
        && !isReportedLost(tracked)
        && !pendingDeletions.isWaiting(tracked)
        && tracked.failingFor(clock.instant()).compareTo(OTHER_ID_TIMEOUT) < 0;
  }

  /** Empty when the plan may be written now. */
  private Optional<ReconcileResult> deferWrite(TopicPlan plan) {
    TrackedTopic tracked = plan.tracked();
    Refuse refusal = tracked.refusal(clock.instant());
    boolean creates = plan.decision() instanceof Create;
    Optional<String> blocked =
        creates ? cleaner.blocksCreation(tracked.topicName) : Optional.empty();
    if (refusal != null) {
      return Optional.of(refuse(plan, refusal));
    }
    if (blocked.isPresent()) {
      ReconcileResult refused =
          refuse(plan, new Refuse(Reason.WAITING_FOR_DELETION, blocked.get()));
      return Optional.of(refused.orAt(clock.instant().plusSeconds(1)));
    }
    return !creates
            || throttle.admits(tracked, TopicPlanner.partitions(tracked.desired(), plan.observed()))
        ? Optional.empty()
        : Optional.of(ReconcileResult.waiting(tracked));
  }

  /** By topic name, why the backup may lack records that a plan would discard. */
  private Map<String, String> notBackedUp(List<TopicPlan> plans) {
    List<TopicState> topics =
        plans.stream()
            .filter(TopicPlan::discardsRecords)
            .map(plan -> Objects.requireNonNull(plan.observed().topic()))
            .toList();
    Map<String, String> causes = backup.waiting(state.cluster(), state.admin(), topics);
    backup.forget(topics.stream().filter(topic -> !causes.containsKey(topic.name())).toList());
    return causes;
  }

  private ReconcileResult awaitBackup(TopicPlan plan, Map<String, String> causes) {
    String message =
        "The change can discard records, so it is made once the backup holds them. %s %s"
            .formatted(causes.get(plan.tracked().topicName), BackupCheck.WAY_OUT);
    return refuse(plan, new Refuse(Reason.WAITING_FOR_BACKUP, message))
        .orAt(clock.instant().plusSeconds(1));
  }

  private ReconcileResult afterWrite(TopicPlan plan, @Nullable KafkaException failure) {
    TrackedTopic tracked = plan.tracked();
    if (failure == null) {
      tracked.written(plan.decision());
      written.expect(plan);
      return reporter.written(tracked);
    }
    Refuse refusal = KafkaErrorClassifier.of(failure);
    if (refusal != null) {
      tracked.rememberRefusal(refusal, clock.instant().plus(REFUSAL_MEMORY));
      return ReconcileResult.requeueNow(tracked);
    }
    String cause = KafkaResult.explain(failure);
    if (failure instanceof TopicExistsException && cause.contains("marked for deletion")) {
      tracked.rememberRefusal(
          new Refuse(
              Reason.WAITING_FOR_DELETION,
              "Kafka is still deleting an earlier topic of this name, which needs all of its brokers. This goes ahead by itself."),
          clock.instant().plusSeconds(1));
      return ReconcileResult.requeueNow(tracked);
    }
    // A create that timed out may have succeeded, so the next batch reads before it tries again.
    return reporter.failed(
        tracked, "Kafka did not take the change: %s It is tried again by itself.".formatted(cause));
  }

  /** For a plan that has nothing to write. */
  private ReconcileResult report(TopicPlan plan, Set<String> unmarked) {
    TrackedTopic tracked = plan.tracked();
    TopicState topic = plan.ownTopic();
    if (tracked.isDeleting()) {
      throttle.release(tracked);
      pendingDeletions.add(plan);
      return ReconcileResult.waiting(tracked);
    } else if (unmarked.contains(tracked.topicName)) {
      return reporter.failed(
          tracked, "Kafka did not take the topic's owner marker. It is tried again by itself.");
    } else if (plan.decision() instanceof Refuse refusal) {
      return refuse(plan, refusal);
    } else if (topic == null || (tracked.paused() && plan.decision() instanceof Update)) {
      moves.withdraw(tracked);
      return releaseIfFinished(reporter.paused(plan));
    }
    tracked.matches(topic, plan.decision());
    var moving = moves.follow(plan, topic);
    return releaseIfFinished(reporter.inService(plan, topic, moving))
        .orAt(moving == null ? null : clock.instant().plus(MOVE_POLL));
  }

  private ReconcileResult refuse(TopicPlan plan, Refuse refusal) {
    plan.tracked().refused(refusal, plan.ownership(), plan.observed());
    moves.withdraw(plan.tracked());
    return releaseIfFinished(reporter.refused(plan, refusal));
  }

  /** At once, so that another topic of this batch can take its place. */
  private ReconcileResult releaseIfFinished(ReconcileResult outcome) {
    if (outcome.finished()) {
      throttle.release(outcome.tracked());
    }
    return outcome;
  }

  private ReconcileResult retry(TrackedTopic tracked, long millis) {
    return ReconcileResult.requeueAt(tracked, clock.instant().plusMillis(millis));
  }

  private boolean isReportedLost(TrackedTopic tracked) {
    return state
        .readyCondition(tracked)
        .filter(ready -> ready.reason().equals(Reason.TOPIC_LOST.text()))
        .isPresent();
  }
}
