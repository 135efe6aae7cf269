package dev.castellan.operator.topic.plan;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.topic.state.TopicControllerState;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds back the changes that need approval, unless their topics turn out to be empty. */
public record ChangeApprovals(TopicControllerState state, Clock clock) {
  /** The same plans, with a refusal in place of each change that must wait. */
  public List<TopicPlan> refuseUnapproved(List<TopicPlan> plans) {
    Map<TopicState, Approval> uncounted = new HashMap<>();
    for (TopicPlan plan : plans) {
      Approval approval = missing(plan);
      if (approval != null && reported(plan, approval) == null) {
        uncounted.put(Objects.requireNonNull(plan.observed().topic()), approval);
      }
    }
    Map<String, RecordCount> counts =
        uncounted.isEmpty()
            ? Map.of()
            : new RecordCounter(state.admin()).count(uncounted, clock.instant());
    return plans.stream().map(plan -> refuseUnapproved(plan, counts)).toList();
  }

  /** Whether status already shows that this very change waits. */
  public boolean isReported(TopicPlan plan) {
    Approval approval = missing(plan);
    return approval != null && reported(plan, approval) != null;
  }

  private static @Nullable Approval missing(TopicPlan plan) {
    boolean active = !plan.tracked().paused() && !plan.tracked().isDeleting();
    return active && plan.decision() instanceof Update update
        ? update.missingApproval().orElse(null)
        : null;
  }

  private TopicPlan refuseUnapproved(TopicPlan plan, Map<String, RecordCount> counts) {
    Approval approval = missing(plan);
    if (approval == null) {
      return plan;
    }
    PendingChange pending = reported(plan, approval);
    RecordCount count = counts.getOrDefault(plan.tracked().topicName, RecordCount.UNKNOWN);
    if (pending == null && !count.mayHoldRecords()) {
      return plan;
    }
    pending = pending == null ? approval.pending(count) : pending;
    String message = Approval.explain(pending, plan.tracked().resource());
    Refuse refusal = new Refuse(Reason.CHANGE_NEEDS_APPROVAL, message, pending);
    return new TopicPlan(plan.tracked(), plan.ownership(), plan.observed(), refusal);
  }

  /** Records are counted once for a change, or traffic would rewrite the status. */
  private @Nullable PendingChange reported(TopicPlan plan, Approval approval) {
    PendingChange pending = state.status(plan.tracked()).pendingChange();
    return pending != null && pending.id().equals(approval.id()) ? pending : null;
  }
}
