package dev.castellan.core.placement;

import java.util.List;

/** Where a topic's owner wants its replicas. */
public sealed interface PlacementGoal {
  /** This many replicas per partition, wherever they fit best. */
  record Factor(int replicas) implements PlacementGoal {}

  /** These node ids per partition, the preferred leader first. */
  record Assignment(List<List<Integer>> replicas) implements PlacementGoal {}
}
