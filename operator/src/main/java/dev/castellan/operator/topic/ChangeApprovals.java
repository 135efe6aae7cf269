package dev.castellan.operator.topic;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.RecordCounter;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Holds back the changes that need approval, unless their topics turn out to be empty. */
record ChangeApprovals(ClusterState state, Statuses statuses, Clock clock) {
  /** The same plans, with a refusal in place of each change that must wait. */
  List<Plan> screen(List<Plan> plans) {
    Map<TopicState, Approval> uncounted = new HashMap<>();
    for (Plan plan : plans) {
      missing(plan)
          .filter(approval -> reported(plan, approval).isEmpty())
          .ifPresent(
              approval -> uncounted.put(Objects.requireNonNull(plan.observed().topic()), approval));
    }
    Instant now = clock.instant();
    Map<String, RecordCount> counts =
        uncounted.isEmpty()
            ? Map.of()
            : new RecordCounter(state.admin())
                .count(
                    uncounted.keySet(),
                    topic ->
                        Objects.requireNonNull(uncounted.get(topic))
                            .newRetention()
                            .map(now::minus));
    return plans.stream()
        .map(
            plan ->
                missing(plan)
                    .flatMap(approval -> pending(plan, approval, counts))
                    .map(pending -> refuse(plan, pending))
                    .orElse(plan))
        .toList();
  }

  /** Whether status already shows that this very change waits. */
  boolean isReported(Plan plan) {
    return missing(plan).flatMap(approval -> reported(plan, approval)).isPresent();
  }

  private static Optional<Approval> missing(Plan plan) {
    return plan.decision() instanceof Update update
            && !plan.member().paused()
            && !plan.member().leaving()
        ? update.missingApproval()
        : Optional.empty();
  }

  private Optional<PendingChange> pending(
      Plan plan, Approval approval, Map<String, RecordCount> counts) {
    return reported(plan, approval)
        .or(
            () ->
                Optional.of(counts.getOrDefault(plan.member().topicName, RecordCount.UNKNOWN))
                    .filter(RecordCount::mayHoldRecords)
                    .map(approval::pending));
  }

  /** Records are counted once for a change, or traffic would rewrite the status. */
  private Optional<PendingChange> reported(Plan plan, Approval approval) {
    return Optional.ofNullable(statuses.latest(plan.member().resource()).pendingChange())
        .filter(pending -> pending.id().equals(approval.id()));
  }

  private static Plan refuse(Plan plan, PendingChange pending) {
    return new Plan(
        plan.member(),
        plan.claim(),
        plan.observed(),
        new Refuse(
            Reason.CHANGE_NEEDS_APPROVAL,
            Approval.explain(pending, plan.member().resource()),
            pending));
  }
}
