package dev.castellan.operator.topic;

import dev.castellan.core.topic.BatchPlanner;
import dev.castellan.core.topic.Claim;
import dev.castellan.core.topic.Contender;
import dev.castellan.core.topic.Observed;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A resource, what its decision was based on, and the decision. */
record Plan(Member member, Claim claim, Observed observed, TopicDecision decision) {

  /** Plans every resource that has one of these keys. */
  static List<Plan> forKeys(List<String> keys, ClusterState state, Statuses statuses) {
    BatchPlanner planner = new BatchPlanner(state.facts());
    List<Plan> plans = new ArrayList<>();
    for (String key : keys) {
      List<Contender> rivals =
          state.roster.withKey(key).stream()
              .map(member -> member.asContender(statuses.latest(member.resource())))
              .toList();
      for (BatchPlanner.Planned planned : planner.plan(rivals)) {
        Member member =
            Objects.requireNonNull(state.roster.get(Member.idOf(planned.contender().resource())));
        plans.add(new Plan(member, planned.claim(), planned.observed(), planned.decision()));
      }
    }
    return plans;
  }

  boolean refuses(Reason reason) {
    return decision instanceof TopicDecision.Refuse refusal && refusal.reason() == reason;
  }

  /** Whether the resource has, or is about to take, its topic's name. */
  boolean holdsName() {
    return !(decision instanceof TopicDecision.Refuse);
  }

  /** The topic, if it is this resource's own. */
  @Nullable TopicState ownTopic() {
    TopicState topic = observed.topic();
    return topic != null && observed.rival() == null && topic.id().equals(claim.topicId())
        ? topic
        : null;
  }

  /** Whether carrying this out writes to Kafka. */
  boolean writes() {
    return !member.paused()
        && (decision instanceof TopicDecision.Create
            || (decision instanceof TopicDecision.Update update && update.writes()));
  }
}
