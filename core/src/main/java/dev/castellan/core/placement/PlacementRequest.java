package dev.castellan.core.placement;

import java.util.Map;
import java.util.Set;

/**
 * Everything that asks for replicas to move.
 *
 * @param goals by topic
 * @param pinned topics with a declared assignment, which only their own goal may move
 * @param leaving brokers to empty
 */
public record PlacementRequest(
    Map<String, PlacementGoal> goals, Set<String> pinned, Set<Integer> leaving, boolean rebalance) {
  /** A rebalance and nothing else. */
  public static PlacementRequest rebalance(Set<String> pinned) {
    return new PlacementRequest(Map.of(), pinned, Set.of(), true);
  }
}
