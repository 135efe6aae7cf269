package dev.castellan.core.placement;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * A partition as Kafka holds it.
 *
 * @param replicas the preferred leader first; during a move, the old and the new ones
 * @param leader {@link #NO_LEADER} when it is offline
 * @param bytes the size of its largest replica; 0 when unknown
 */
public record Partition(
    TopicPartition id,
    List<Integer> replicas,
    List<Integer> adding,
    List<Integer> removing,
    List<Integer> isr,
    int leader,
    long bytes) {
  public static final int NO_LEADER = -1;

  public String topic() {
    return id.topic();
  }

  public boolean moving() {
    return !adding.isEmpty() || !removing.isEmpty();
  }

  /** Its replicas once the move under way has ended. */
  public List<Integer> target() {
    return without(removing);
  }

  /** Its replicas if the move under way is cancelled. */
  public List<Integer> origin() {
    return without(adding);
  }

  /** Its replication factor before or after the move under way, whichever is lower. */
  public int fewestReplicas() {
    return Math.min(origin().size(), target().size());
  }

  /** Whether a replica is out of sync, apart from those that a move is still filling. */
  public boolean underReplicated() {
    return !isr.containsAll(origin());
  }

  public Partition withBytes(long size) {
    return new Partition(id, replicas, adding, removing, isr, leader, size);
  }

  private List<Integer> without(List<Integer> brokers) {
    return brokers.isEmpty()
        ? replicas
        : replicas.stream().filter(b -> !brokers.contains(b)).toList();
  }
}
