package dev.castellan.core.operations;

import dev.castellan.core.placement.Partition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The brokers and what they hold.
 *
 * @param registered whether each is live, that is, not fenced
 * @param minIsr by topic; needed only for topics with a replica out of sync, and only during a roll
 * @param offsetsFactor the replication factor with which Kafka would create its offsets topic
 */
public record Brokers(
    Map<Integer, Boolean> registered,
    Set<Integer> cordoned,
    List<Partition> partitions,
    Map<String, Integer> minIsr,
    int offsetsFactor) {
  public boolean isLive(int id) {
    return registered.getOrDefault(id, false);
  }

  /** Every broker that some partition names. */
  public Set<Integer> holders() {
    return partitions.stream().flatMap(p -> p.replicas().stream()).collect(Collectors.toSet());
  }
}
