package dev.castellan.operator.topic;

import dev.castellan.core.placement.Goal;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kafka.reassign.Reassignments.Progress;
import dev.castellan.operator.kafka.reassign.Reassignments.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Tells the cluster's one executor where the topics' replicas should be, and keeps what it answers.
 */
final class Moves {
  private final Reassignments reassignments;
  private final ClusterState state;
  private final Map<Member, Request> requests = new HashMap<>();
  private Map<String, Progress> progress = Map.of();
  private boolean changed;

  Moves(Reassignments reassignments, ClusterState state) {
    this.reassignments = reassignments;
    this.state = state;
  }

  /**
   * @return whether this is a new goal
   */
  boolean request(Member member, TopicState topic, Goal goal) {
    Request request = new Request(Uuid.fromString(topic.id()), goal);
    boolean fresh = !request.equals(requests.put(member, request));
    if (fresh) {
      progress = new HashMap<>(progress);
      progress.remove(member.topicName);
      changed = true;
    }
    return fresh;
  }

  void withdraw(Member member) {
    changed |= requests.remove(member) != null;
  }

  /** How far the executor is with this topic; null when it has nothing left to do for it. */
  @Nullable Progress unfinished(Member member) {
    Progress latest =
        requests.containsKey(member)
            ? progress.getOrDefault(member.topicName, Progress.PENDING)
            : null;
    return latest == null || latest.done() ? null : latest;
  }

  /**
   * Whether the executor has work left for this topic. Work that Kafka refuses ends with its
   * resource.
   */
  boolean isUnderWay(String topic) {
    return requests.keySet().stream()
        .anyMatch(
            member ->
                member.topicName.equals(topic)
                    && Optional.ofNullable(unfinished(member))
                        .filter(left -> !(left.stalled() && member.leaving()))
                        .isPresent());
  }

  /** Calls the executor, unless there is nothing to say and it has heard that recently. */
  void place(boolean routinely) {
    if (!routinely && !changed && requests.isEmpty()) {
      return;
    }
    changed = false;
    Map<String, Request> byTopic = new HashMap<>();
    requests.forEach((member, request) -> byTopic.put(member.topicName, request));
    Map<String, List<List<Integer>>> assignments = new HashMap<>();
    for (Member member : state.roster.all()) {
      if (member.desired().assignment() != null && member.topicId != null && !member.leaving()) {
        assignments.put(member.topicName, member.desired().assignment());
      }
    }
    progress = reassignments.place(state.cluster(), byTopic, assignments);
  }
}
