package dev.castellan.operator.topic.plan;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicBatchPlanner;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicOwnership;
import dev.castellan.core.topic.TopicPlanningInput;
import dev.castellan.core.topic.TopicRequest;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A resource, what its decision was based on, and the decision. */
public record TopicPlan(
    TrackedTopic tracked,
    TopicOwnership ownership,
    TopicPlanningInput observed,
    TopicDecision decision) {

  /** Plans every resource that has one of these keys. */
  public static List<TopicPlan> forKeys(List<String> keys, TopicControllerState state) {
    TopicBatchPlanner planner = new TopicBatchPlanner(state.clusterView());
    List<TopicPlan> plans = new ArrayList<>();
    for (String key : keys) {
      List<TopicRequest> requests =
          state.index.withKey(key).stream()
              .map(tracked -> tracked.asRequest(state.status(tracked)))
              .toList();
      for (TopicBatchPlanner.Planned planned : planner.plan(requests)) {
        TrackedTopic tracked =
            Objects.requireNonNull(
                state.index.get(ResourceCache.idOf(planned.request().resource())));
        plans.add(
            new TopicPlan(tracked, planned.ownership(), planned.observed(), planned.decision()));
      }
    }
    return plans;
  }

  public boolean refuses(Reason reason) {
    return decision instanceof TopicDecision.Refuse refusal && refusal.reason() == reason;
  }

  /** Whether the resource has, or is about to take, its topic's name. */
  public boolean holdsName() {
    return !(decision instanceof TopicDecision.Refuse);
  }

  /** The topic, if it is this resource's own. */
  public @Nullable TopicState ownTopic() {
    TopicState topic = observed.topic();
    return topic != null
            && observed.nameConflict() == null
            && topic.id().equals(ownership.topicId())
        ? topic
        : null;
  }

  /** Whether carrying this out can discard records. Reopening a topic suspends its retention. */
  public boolean discardsRecords() {
    return writes()
        && !tracked.isDeleting()
        && decision instanceof TopicDecision.Update update
        && update.takeover() != TopicDecision.Takeover.RESTORE
        && !update.losses().isEmpty();
  }

  /** Whether carrying this out writes to Kafka. */
  public boolean writes() {
    if (decision instanceof TopicDecision.Create) {
      return !tracked.paused();
    } else if (decision instanceof TopicDecision.Update update) {
      return !tracked.paused() && update.writes();
    } else if (decision instanceof TopicDecision.Keep || decision instanceof TopicDecision.Refuse) {
      return false;
    }
    throw new IllegalStateException("Unhandled decision: " + decision);
  }
}
