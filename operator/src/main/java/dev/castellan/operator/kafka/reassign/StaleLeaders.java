package dev.castellan.operator.kafka.reassign;

import dev.castellan.core.placement.Layout;
import dev.castellan.core.placement.Move;
import dev.castellan.core.placement.Partition;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Finds eligible leader replicas (ELR) that a move has left behind. When a partition ends a move
 * with fewer replicas than its min.insync.replicas, Kafka keeps the removed brokers in its ELR.
 * After the next crash of its broker the controller then waits for one of those, and the partition
 * stays offline for good. Assigning it the replicas that it already has clears the list.
 */
final class StaleLeaders {
  private final Set<TopicPartition> unchecked = new HashSet<>();

  /** The moved partitions that are not yet known to be free of it. */
  Set<TopicPartition> unchecked() {
    return unchecked;
  }

  /** The moves, which change no replica, that clear it from the partitions whose move has ended. */
  List<Move> repairs(Admin admin, Layout layout) {
    Map<TopicPartition, Partition> ended = new HashMap<>();
    Set<TopicPartition> stillMoving = new HashSet<>();
    for (Partition partition : layout.partitions()) {
      if (partition.moving()) {
        stillMoving.add(partition.id());
      } else if (unchecked.contains(partition.id()) && !partition.underReplicated()) {
        // One with a replica out of sync is cleared by Kafka when that replica catches up.
        ended.put(partition.id(), partition);
      }
    }
    Set<String> topics =
        ended.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
    List<Move> repairs = new ArrayList<>();
    var options = new DescribeTopicsOptions().timeoutMs(LayoutReader.TIMEOUT_MS);
    Answers.await(admin.describeTopics(topics, options).allTopicNames())
        .forEach(
            (topic, description) -> {
              for (TopicPartitionInfo info : description.partitions()) {
                Partition partition = ended.get(new TopicPartition(topic, info.partition()));
                if (partition == null) {
                  continue;
                }
                if (!ids(info.replicas()).equals(partition.replicas())) {
                  stillMoving.add(partition.id());
                } else if (!partition.replicas().containsAll(ids(info.elr()))) {
                  repairs.add(new Move(partition, partition.replicas()));
                }
              }
            });
    unchecked.retainAll(stillMoving);
    return repairs;
  }

  private static List<Integer> ids(@Nullable List<Node> nodes) {
    return nodes == null ? List.of() : nodes.stream().map(Node::id).toList();
  }
}
