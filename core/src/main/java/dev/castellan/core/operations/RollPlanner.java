package dev.castellan.core.operations;

import dev.castellan.crds.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Chooses the next outdated pod to restart. */
final class RollPlanner {
  private RollPlanner() {}

  /**
   * @param leaving nodes on their way out, which are not worth restarting while they work
   */
  static Optional<ClusterOperation> next(
      ObservedCluster state, Predicate<ObservedNode> leaving, Set<RestartRule> rules) {
    Quorum quorum = state.quorum();
    int leader = quorum == null ? -1 : quorum.leader();
    List<ObservedNode> queue =
        state.nodes().stream()
            .filter(
                node ->
                    node.outdated() && (node.running() || node.state() == ObservedNode.State.STUCK))
            .filter(node -> !(node.ready() && leaving.test(node)))
            .sorted(
                Comparator.comparing(ObservedNode::running)
                    .thenComparing(node -> !node.controller())
                    .thenComparing(ObservedNode::ready)
                    .thenComparing(node -> node.id() == leader)
                    .thenComparingInt(ObservedNode::id))
            .toList();
    if (queue.isEmpty()) {
      return Optional.empty();
    }
    // An unready pod may pass those before it: they wait for it to be ready, which may take this
    // very restart.
    for (ObservedNode node : queue) {
      if ((node.equals(queue.get(0)) || !node.ready())
          && objections(state, node, rules).isEmpty()) {
        return Optional.of(new ClusterOperation.Restart(node, queue.size() - 1));
      }
    }
    ObservedNode first = queue.get(0);
    return Optional.of(
        new ClusterOperation.Wait(
            Reason.ROLLING,
            "Waiting to restart pod %s: %s."
                .formatted(first.pod(), String.join("; ", objections(state, first, rules)))));
  }

  private static List<String> objections(
      ObservedCluster state, ObservedNode node, Set<RestartRule> rules) {
    return node.running()
        ? rules.stream().flatMap(rule -> rule.objection(state, node).stream()).toList()
        : List.of();
  }
}
