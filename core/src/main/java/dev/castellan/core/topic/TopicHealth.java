package dev.castellan.core.topic;

import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Reason;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Whether a topic's partitions would take a write. */
public final class TopicHealth {
  /** Why writes would fail now. */
  public record Problem(Reason reason, String message) {}

  private TopicHealth() {}

  public static Optional<Problem> of(TopicState topic, TopicConfig config) {
    if (topic.offlinePartitions() > 0) {
      return Optional.of(
          new Problem(
              Reason.PARTITIONS_OFFLINE,
              "No leader for %s, so reads and writes there fail. Bring back a broker that holds %s."
                  .formatted(
                      name(topic, Partition::offline),
                      topic.offlinePartitions() == 1 ? "it" : "them")));
    }
    int minIsr = config.minIsr();
    Predicate<Partition> underMinIsr =
        partition -> partition.isr().size() < Math.min(minIsr, partition.replicas().size());
    if (topic.count(underMinIsr) > 0) {
      return Optional.of(
          new Problem(
              Reason.UNDER_MIN_ISR,
              "Fewer replicas are in sync than min.insync.replicas, %d, in %s, so acks=all writes there fail. Bring back the brokers that status.partitionStates lacks under isr."
                  .formatted(minIsr, name(topic, underMinIsr))));
    }
    return Optional.empty();
  }

  private static String name(TopicState topic, Predicate<Partition> test) {
    List<String> ids =
        topic.partitions().stream()
            .filter(test)
            .map(partition -> Integer.toString(partition.id()))
            .toList();
    return (ids.size() == 1 ? "partition " : "partitions ") + NameList.some(ids);
  }
}
