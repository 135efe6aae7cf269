package dev.castellan.core.topic;

import dev.castellan.core.model.Partition;
import dev.castellan.core.placement.PlacementGoal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a KafkaTopic asks for, in Kafka's terms. {@link TopicValidation} makes it.
 *
 * @param partitions from spec.partitions or the assignment; null leaves the count alone
 * @param replicationFactor from either spelling or the assignment; null leaves it alone
 * @param config values in Kafka's canonical text
 * @param problems why nothing may be done; with any, the other fields may be incomplete
 * @param approvedAdoption the topic id in castellan.dev/approve-adoption
 * @param acknowledgedLoss the topic id in castellan.dev/acknowledge-loss
 * @param approvedChange the id in castellan.dev/approve-change
 */
public record DesiredTopic(
    String name,
    String namespace,
    @Nullable Integer partitions,
    @Nullable Integer replicationFactor,
    @Nullable List<List<Integer>> assignment,
    Map<String, String> config,
    List<String> problems,
    @Nullable String approvedAdoption,
    @Nullable String acknowledgedLoss,
    @Nullable String approvedChange) {

  /** This, refused for one more reason. */
  public DesiredTopic withProblem(String problem) {
    return new DesiredTopic(
        name,
        namespace,
        partitions,
        replicationFactor,
        assignment,
        config,
        Stream.concat(problems.stream(), Stream.of(problem)).toList(),
        approvedAdoption,
        acknowledgedLoss,
        approvedChange);
  }

  /** Where the replicas should be; null leaves them alone. */
  public @Nullable PlacementGoal goal(int existingPartitions) {
    if (assignment != null) {
      return new PlacementGoal.Assignment(
          assignment.subList(0, Math.min(existingPartitions, assignment.size())));
    }
    return replicationFactor == null ? null : new PlacementGoal.Factor(replicationFactor);
  }

  /** Whether these replicas are right for a partition. */
  public boolean accepts(int partition, List<Integer> replicas) {
    if (assignment != null) {
      return partition >= assignment.size() || assignment.get(partition).equals(replicas);
    }
    return replicationFactor == null || replicationFactor == replicas.size();
  }

  /** Whether a partition is not yet, or not only, where this asks. */
  public boolean misplaces(Partition partition) {
    return !accepts(partition.id(), partition.origin())
        || !accepts(partition.id(), partition.target());
  }
}
