package dev.castellan.operator.topic;

import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.topic.deletion.DeletionReconciler;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.report.TopicStatusBuilder;
import dev.castellan.operator.topic.state.ReconcileResult;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TopicPhase;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Collects deleted resources and decides for them together, since too many at once are held. */
final class PendingDeletions {
  private static final Duration RETRY = Duration.ofSeconds(2);

  private final DeletionReconciler deletions;

  private final TopicControllerState state;
  private final TopicStatusBuilder statuses;
  private final Consumer<KafkaTopic> removeFinalizer;
  private final Clock clock;
  private final Map<TrackedTopic, DeletionRequest> waiting = new LinkedHashMap<>();
  private final Map<TrackedTopic, String> unconfirmed = new LinkedHashMap<>();
  private boolean due;

  PendingDeletions(
      TopicControllerState state,
      TopicStatusBuilder statuses,
      Consumer<KafkaTopic> removeFinalizer,
      Clock clock,
      DeletionReconciler deletions) {
    this.state = state;
    this.statuses = statuses;
    this.removeFinalizer = removeFinalizer;
    this.clock = clock;
    this.deletions = deletions;
  }

  /** Takes a resource whose topic, or the lack of one, Kafka has confirmed. */
  void add(TopicPlan plan) {
    TrackedTopic tracked = plan.tracked();
    Tenancy tenancy = plan.observed().tenancy();
    // A marker without an id is a creation that was cut short before its status, if the topic is
    // just as that creation would have left it.
    boolean cutShort =
        plan.ownership().topicId() == null
            && plan.ownership().marked()
            && plan.decision() instanceof TopicDecision.Update update
            && update.settings().isEmpty()
            && update.growth() == null
            && update.goal() == null;
    boolean earlierSpec =
        plan.holdsName() && plan.ownership().createdForAnEarlierSpec(plan.observed().config());
    TopicState topic = cutShort || earlierSpec ? plan.observed().topic() : plan.ownTopic();
    boolean admitted = tenancy != null && tenancy.covers(tracked.topicName);
    KafkaTopic successor =
        state.index.withKey(tracked.key).stream()
            .map(TrackedTopic::resource)
            .filter(other -> ResourceRename.isRenamedTo(tracked.resource(), other))
            .findFirst()
            .orElse(null);
    boolean ownsPrefix = admitted && tenancy != null && !tenancy.overlaps();
    TopicState own = admitted ? topic : null;
    waiting.put(
        tracked,
        new DeletionRequest(
            tracked.resource(), own, successor, admitted, ownsPrefix, Checks.NOT_RUN));
    due = true;
  }

  /** Takes a resource of whose topic nothing can be found out now. Others are ignored. */
  void addUnconfirmed(TrackedTopic tracked, String cause) {
    if (tracked.phase() == TopicPhase.DELETING) {
      waiting.remove(tracked);
      unconfirmed.put(tracked, cause);
    }
  }

  boolean isWaiting(TrackedTopic tracked) {
    return waiting.containsKey(tracked);
  }

  void remove(TrackedTopic tracked) {
    waiting.remove(tracked);
    unconfirmed.remove(tracked);
  }

  /** Decides for all waiting resources, if any of them was in the last batch. */
  List<ReconcileResult> reconcile() {
    List<ReconcileResult> outcomes = new ArrayList<>();
    Map<TrackedTopic, String> failures = Map.copyOf(unconfirmed);
    unconfirmed.clear();
    failures.forEach(
        (tracked, failure) -> {
          DeletionDecision decision =
              mayHaveTopic(tracked)
                  ? deletions.withoutKafka(DeletionRequest.of(tracked.resource()), failure)
                  : new DeletionDecision.Release();
          outcomes.add(report(tracked, decision).orAt(clock.instant().plus(RETRY)));
        });
    if (due) {
      due = false;
      var decisions = deletions.reconcile(List.copyOf(waiting.values()));
      for (TrackedTopic tracked : List.copyOf(waiting.keySet())) {
        outcomes.add(report(tracked, Objects.requireNonNull(decisions.get(waiting.get(tracked)))));
      }
    }
    return outcomes;
  }

  /**
   * Status can lag behind a creation, but the owner marker comes before it. Markers that could not
   * be read yet may hold one, unless no operator has ever counted this cluster's topics.
   */
  private boolean mayHaveTopic(TrackedTopic tracked) {
    if (tracked.topicId() != null || tracked.resource().status().topicId() != null) {
      return true;
    }
    if (!state.markers().wereRead()) {
      return state.markers().isDurable() && state.cluster().status().topics() != null;
    }
    Marker.Owner owner = state.markers().current().owner(tracked.topicName);
    return owner != null && owner.isResource(tracked.namespace(), tracked.name());
  }

  private ReconcileResult report(TrackedTopic tracked, DeletionDecision decision) {
    if (decision instanceof DeletionDecision.Wait wait) {
      statuses.explain(
          tracked.resource(), state.key, wait.reason(), wait.message(), wait.notBefore());
      return ReconcileResult.requeueAt(tracked, clock.instant().plus(RETRY));
    } else if (decision instanceof DeletionDecision.Recheck recheck) {
      return ReconcileResult.requeueAt(tracked, recheck.at());
    } else if (decision instanceof DeletionDecision.Release) {
      tracked.release();
      waiting.remove(tracked);
      removeFinalizer.accept(tracked.resource());
      return ReconcileResult.waiting(tracked);
    }
    throw new IllegalStateException("Unhandled decision: " + decision);
  }
}
