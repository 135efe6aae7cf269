package dev.castellan.core.placement;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * One rebalance, from its first plan to its end. Sizes change while replicas are copied, so a fresh
 * plan for each batch might never end. This carries a plan out, and only then plans again, which
 * uses the room that the moves have freed. Not thread-safe.
 */
public final class OngoingRebalance {
  static final int MOST_PLANS = 5;

  private final Map<TopicPartition, PartitionMove> planned = new HashMap<>();
  private int plans;

  /** What is left to do for a request that asks for this rebalance. */
  public PlacementPlan next(ReplicaLayout layout, PlacementRequest request) {
    if (plans > 0) {
      PlacementPlan rest = PlacementPlanner.resume(layout, request, planned);
      if (plans == MOST_PLANS || isUnfinished(layout, rest)) {
        return rest;
      }
    }
    PlacementPlan plan = PlacementPlanner.plan(layout, request);
    planned.clear();
    // A goal is planned afresh each time, since its owner may withdraw it.
    plan.moves().stream()
        .filter(move -> !move.cancels() && !request.goals().containsKey(move.partition().topic()))
        .forEach(move -> planned.put(move.partition().id(), move));
    plans += planned.isEmpty() ? 0 : 1;
    return plan;
  }

  private boolean isUnfinished(ReplicaLayout layout, PlacementPlan rest) {
    return rest.rebalanceBlockedBy() != null
        || rest.moves().stream().anyMatch(move -> planned.containsKey(move.partition().id()))
        || rest.blockedMoves().keySet().stream().anyMatch(planned::containsKey)
        || layout.partitions().stream().anyMatch(this::showsPlannedMove);
  }

  /** Just after a move has ended, a broker may still list the old replicas beside the new. */
  private boolean showsPlannedMove(PlacementPartition partition) {
    PartitionMove move = planned.get(partition.id());
    return move != null
        && (partition.moving()
            || (partition.replicas().size() > move.target().size()
                && partition.replicas().containsAll(move.target())
                && partition.replicas().containsAll(move.partition().replicas())));
  }
}
