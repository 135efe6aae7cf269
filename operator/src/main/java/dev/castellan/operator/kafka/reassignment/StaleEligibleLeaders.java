package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PartitionMove;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.time.Duration;
import java.time.Instant;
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
  /** How long a broker's metadata may show another state than the one that a move ends in. */
  private static final Duration METADATA_LAG = Duration.ofSeconds(30);

  /** The replicas that a move ends in, and when it was last known to be under way. */
  private record Expected(Set<Integer> replicas, Instant movingAt) {}

  private final Map<TopicPartition, Expected> unchecked = new HashMap<>();

  /** The moved partitions that are not yet known to be free of it. */
  Set<TopicPartition> unchecked() {
    return unchecked.keySet();
  }

  /** Has the partition checked once the move, which Kafka may have accepted, has ended. */
  void started(PartitionMove move) {
    expect(move.partition().id(), move.cancels() ? move.partition().origin() : move.target());
  }

  /** The same for a partition that an earlier process may have moved. */
  void found(PlacementPartition partition) {
    unchecked.putIfAbsent(
        partition.id(), new Expected(Set.copyOf(partition.state().target()), Instant.now()));
  }

  /** The moves, which change no replica, that clear it from the partitions whose move has ended. */
  List<PartitionMove> repairs(Admin admin, ReplicaLayout layout) {
    Map<TopicPartition, PlacementPartition> ended = new HashMap<>();
    Set<TopicPartition> checkAgain = new HashSet<>();
    for (PlacementPartition partition : layout.partitions()) {
      TopicPartition id = partition.id();
      if (!unchecked.containsKey(id)) {
        continue;
      }
      if (partition.moving()) {
        expect(id, partition.state().target());
        checkAgain.add(id);
      } else if (mayLag(id) && !isAsExpected(partition)) {
        // The controller reports a move's end before a broker's description shows it.
        checkAgain.add(id);
      } else if (!partition.state().underReplicated()) {
        // One with a replica out of sync is cleared by Kafka when that replica catches up.
        ended.put(id, partition);
      }
    }
    List<PartitionMove> repairs = new ArrayList<>();
    for (PlacementPartition fresh : withEligibleLeaders(admin, ended.keySet())) {
      PlacementPartition partition = ended.get(fresh.id());
      if (partition == null) {
        continue;
      }
      List<Integer> eligible = fresh.state().elr();
      if (!fresh.replicas().equals(partition.replicas())) {
        checkAgain.add(partition.id());
      } else if (eligible != null && !partition.replicas().containsAll(eligible)) {
        repairs.add(new PartitionMove(partition, partition.replicas()));
        if (mayLag(partition.id())) {
          checkAgain.add(partition.id());
        }
      }
    }
    unchecked.keySet().retainAll(checkAgain);
    return repairs;
  }

  private void expect(TopicPartition partition, List<Integer> replicas) {
    unchecked.put(partition, new Expected(Set.copyOf(replicas), Instant.now()));
  }

  private boolean isAsExpected(PlacementPartition partition) {
    Expected expected = unchecked.get(partition.id());
    return expected != null && expected.replicas().equals(Set.copyOf(partition.replicas()));
  }

  private boolean mayLag(TopicPartition partition) {
    Expected expected = unchecked.get(partition);
    return expected != null && Instant.now().isBefore(expected.movingAt().plus(METADATA_LAG));
  }

  /** Only a description by name has the eligible leaders. */
  private static List<PlacementPartition> withEligibleLeaders(
      Admin admin, Set<TopicPartition> partitions) {
    Set<String> topics = partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
    return new KafkaAdmin(admin)
        .describeTopics(topics).values().stream()
            .flatMap(answer -> LayoutReader.partitions(KafkaFutures.await(answer)).stream())
            .toList();
  }
}
