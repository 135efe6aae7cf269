package dev.castellan.core.model;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * One topic as Kafka holds it.
 *
 * @param partitions in order of their number
 */
public record TopicState(String name, String id, List<Partition> partitions) {
  /** The fewest copies that any partition has, not counting those that a move is still filling. */
  public int replicationFactor() {
    return partitions.stream().mapToInt(partition -> partition.origin().size()).min().orElse(0);
  }

  /** The brokers that hold any of its replicas, in order of id. */
  public Set<Integer> brokers() {
    Set<Integer> brokers = new TreeSet<>();
    partitions.forEach(partition -> brokers.addAll(partition.replicas()));
    return brokers;
  }

  public int underReplicatedPartitions() {
    return count(Partition::underReplicated);
  }

  public int offlinePartitions() {
    return count(Partition::offline);
  }

  public int count(Predicate<Partition> test) {
    int count = 0;
    for (Partition partition : partitions) {
      count += test.test(partition) ? 1 : 0;
    }
    return count;
  }
}
