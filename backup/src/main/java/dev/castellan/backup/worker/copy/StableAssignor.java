package dev.castellan.backup.worker.copy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;

/**
 * Deals each topic's partitions out, starting at a worker that its name picks. A new topic thus
 * moves no other, as it would with Kafka's round robin. Kafka's sticky assignors put every
 * partition into the group's record twice, which outgrows a message with ten thousand topics.
 */
public final class StableAssignor implements ConsumerPartitionAssignor {
  @Override
  public String name() {
    return "castellan-backup";
  }

  @Override
  public GroupAssignment assign(Cluster metadata, GroupSubscription group) {
    Map<String, List<TopicPartition>> assigned = new HashMap<>();
    Map<String, List<List<TopicPartition>>> byTopic = new HashMap<>();
    // A member's id starts with its client id, and so with its pod's name.
    new TreeMap<>(group.groupSubscription())
        .forEach(
            (member, subscription) -> {
              List<TopicPartition> share = new ArrayList<>();
              assigned.put(member, share);
              subscription
                  .topics()
                  .forEach(
                      topic -> byTopic.computeIfAbsent(topic, key -> new ArrayList<>()).add(share));
            });
    byTopic.forEach(
        (topic, shares) -> {
          int partitions = Objects.requireNonNullElse(metadata.partitionCountForTopic(topic), 0);
          for (int number = 0; number < partitions; number++) {
            shares
                .get(Math.floorMod((long) topic.hashCode() + number, shares.size()))
                .add(new TopicPartition(topic, number));
          }
        });
    Map<String, Assignment> assignments = new HashMap<>();
    assigned.forEach((member, share) -> assignments.put(member, new Assignment(share)));
    return new GroupAssignment(assignments);
  }
}
