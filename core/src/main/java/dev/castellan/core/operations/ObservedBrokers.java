package dev.castellan.core.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.placement.PlacementPartition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The brokers and what they hold.
 *
 * @param registered whether each is live, that is, not fenced
 * @param minIsr by topic; needed for the internal topics, and during a roll for those with a
 *     replica out of sync
 * @param ownMinIsr topics that are known not to inherit their minimum; needed only for those with
 *     two replicas, and only while the cluster's minimum has yet to rise
 * @param creationFactors the lowest factor with which a running broker would create each
 */
public record ObservedBrokers(
    Map<Integer, Boolean> registered,
    Set<Integer> cordoned,
    List<PlacementPartition> partitions,
    Map<String, Integer> minIsr,
    Set<String> ownMinIsr,
    Map<InternalTopic, Integer> creationFactors) {
  public boolean isLive(int id) {
    return registered.getOrDefault(id, false);
  }

  public List<PlacementPartition> partitionsOf(String topic) {
    return partitions.stream().filter(p -> p.topic().equals(topic)).toList();
  }

  /** Every broker that some partition names. */
  public Set<Integer> holders() {
    return partitions.stream().flatMap(p -> p.replicas().stream()).collect(Collectors.toSet());
  }
}
