package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PartitionMove;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds eligible leader replicas (ELR) that a move has left behind. When a partition ends a move
 * with fewer replicas than its min.insync.replicas, Kafka keeps the removed brokers in its ELR.
 * After the next crash of its broker the controller then waits for one of those, and the partition
 * stays offline for good. Assigning it the replicas that it already has clears the list.
 */
final class StaleEligibleLeaders {
  private final Set<TopicPartition> unchecked = new HashSet<>();

  /** The moved partitions that are not yet known to be free of it. */
  Set<TopicPartition> unchecked() {
    return unchecked;
  }

  /** The moves, which change no replica, that clear it from the partitions whose move has ended. */
  List<PartitionMove> repairs(Admin admin, ReplicaLayout layout) {
    Map<TopicPartition, PlacementPartition> ended = new HashMap<>();
    Set<TopicPartition> stillMoving = new HashSet<>();
    for (PlacementPartition partition : layout.partitions()) {
      if (partition.moving()) {
        stillMoving.add(partition.id());
      } else if (unchecked.contains(partition.id()) && !partition.state().underReplicated()) {
        // One with a replica out of sync is cleared by Kafka when that replica catches up.
        ended.put(partition.id(), partition);
      }
    }
    Set<String> topics =
        ended.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
    List<PartitionMove> repairs = new ArrayList<>();
    for (var answer : new KafkaAdmin(admin).describeTopics(topics).values()) {
      for (PlacementPartition fresh : LayoutReader.partitions(KafkaFutures.await(answer))) {
        PlacementPartition partition = ended.get(fresh.id());
        if (partition == null) {
          continue;
        }
        List<Integer> eligible = fresh.state().elr();
        if (!fresh.replicas().equals(partition.replicas())) {
          stillMoving.add(partition.id());
        } else if (eligible != null && !partition.replicas().containsAll(eligible)) {
          repairs.add(new PartitionMove(partition, partition.replicas()));
        }
      }
    }
    unchecked.retainAll(stillMoving);
    return repairs;
  }
}
