package dev.castellan.operator.topic.apply;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Tells the reassignment controller where replicas should be, and keeps its progress. */
public final class TopicReassignments {
  private final ReassignmentService reassignments;
  private final TopicControllerState state;
  private final EventRecorder events;
  private final Map<TrackedTopic, Request> requests = new HashMap<>();
  private Map<String, Progress> progress = Map.of();
  private boolean changed;

  public TopicReassignments(
      ReassignmentService reassignments, TopicControllerState state, EventRecorder events) {
    this.events = events;
    this.reassignments = reassignments;
    this.state = state;
  }

  /** Keeps the reassignment controller at the topic until it is done, throttles removed and all. */
  public @Nullable Progress follow(TopicPlan plan, TopicState topic) {
    TrackedTopic tracked = plan.tracked();
    boolean misplaced = plan.decision() instanceof Update;
    PlacementGoal goal =
        misplaced || (unfinished(tracked) != null && !tracked.paused())
            ? tracked.desired().goal(topic.partitions().size())
            : null;
    if (goal == null) {
      withdraw(tracked);
    } else if (request(tracked, topic, goal) && misplaced && !alreadyReassigning(tracked)) {
      events.normal(
          tracked.resource(),
          "Updated",
          "Changing topic %s: %s."
              .formatted(topic.name(), String.join("; ", plan.decision().changes())));
    }
    return misplaced
        ? Objects.requireNonNullElse(unfinished(tracked), Progress.PENDING)
        : unfinished(tracked);
  }

  private boolean alreadyReassigning(TrackedTopic tracked) {
    KafkaTopicStatus status = state.status(tracked);
    return status.reassignment() != null
        && Objects.equals(
            status.observedGeneration(), tracked.resource().getMetadata().getGeneration());
  }

  /** Returns whether this is a new goal. */
  private boolean request(TrackedTopic tracked, TopicState topic, PlacementGoal goal) {
    Request request = new Request(Uuid.fromString(topic.id()), goal);
    boolean fresh = !request.equals(requests.put(tracked, request));
    if (fresh) {
      progress = new HashMap<>(progress);
      progress.remove(tracked.topicName);
      changed = true;
    }
    return fresh;
  }

  public void withdraw(TrackedTopic tracked) {
    changed |= requests.remove(tracked) != null;
  }

  /**
   * How far the reassignment controller is with this topic; null when it has nothing left to do for
   * it.
   */
  private @Nullable Progress unfinished(TrackedTopic tracked) {
    Progress latest =
        requests.containsKey(tracked)
            ? progress.getOrDefault(tracked.topicName, Progress.PENDING)
            : null;
    return latest == null || latest.done() ? null : latest;
  }

  /** Whether moves are left for this topic. Those that Kafka refuses end with the resource. */
  public boolean isUnderWay(String topic) {
    return requests.keySet().stream()
        .anyMatch(
            tracked ->
                tracked.topicName.equals(topic)
                    && Optional.ofNullable(unfinished(tracked))
                        .filter(left -> !(left.stalled() && tracked.isDeleting()))
                        .isPresent());
  }

  /**
   * Calls the reassignment controller, unless there is nothing to say and it has heard that
   * recently.
   */
  public void submit(boolean routinely) {
    if (!routinely && !changed && requests.isEmpty()) {
      return;
    }
    changed = false;
    Map<String, Request> byTopic = new HashMap<>();
    requests.forEach((tracked, request) -> byTopic.put(tracked.topicName, request));
    Map<String, List<List<Integer>>> assignments = new HashMap<>();
    for (TrackedTopic tracked : state.index.all()) {
      if (tracked.desired().assignment() != null
          && tracked.topicId() != null
          && !tracked.isDeleting()) {
        assignments.put(tracked.topicName, tracked.desired().assignment());
      }
    }
    progress = reassignments.reassignTopics(state.cluster(), byTopic, assignments);
  }
}
