package dev.castellan.core.placement;

import dev.castellan.core.model.Partition;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A partition with what placement also needs: its topic, its size and its traffic.
 *
 * @param bytes the size of its largest replica; 0 when unknown
 * @param traffic the bytes per second that clients write and read; 0 when unknown
 */
public record PlacementPartition(String topic, Partition state, long bytes, long traffic) {
  public PlacementPartition(String topic, Partition state, long bytes) {
    this(topic, state, bytes, 0);
  }

  public TopicPartition id() {
    return new TopicPartition(topic, state.id());
  }

  public @Nullable Integer leader() {
    return state.leader();
  }

  public List<Integer> replicas() {
    return state.replicas();
  }

  public List<Integer> origin() {
    return state.origin();
  }

  public boolean moving() {
    return state.moving();
  }

  public PlacementPartition withMove(
      List<Integer> replicas, List<Integer> adding, List<Integer> removing) {
    return new PlacementPartition(
        topic,
        new Partition(
            state.id(), state.leader(), replicas, state.isr(), state.elr(), adding, removing),
        bytes,
        traffic);
  }

  public PlacementPartition withBytes(long size) {
    return new PlacementPartition(topic, state, size, traffic);
  }

  public PlacementPartition withTraffic(long bytesPerSecond) {
    return new PlacementPartition(topic, state, bytes, bytesPerSecond);
  }
}
