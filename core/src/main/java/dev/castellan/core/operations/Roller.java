package dev.castellan.core.operations;

import dev.castellan.crds.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Chooses the next outdated pod to restart. */
final class Roller {
  private Roller() {}

  /**
   * @param leaving nodes on their way out, which are not worth restarting while they work
   */
  static Optional<Step> next(ClusterState state, Predicate<Node> leaving, Set<RestartRule> rules) {
    Quorum quorum = state.quorum();
    int leader = quorum == null ? -1 : quorum.leader();
    List<Node> queue =
        state.nodes().stream()
            .filter(node -> node.outdated() && (node.running() || node.state() == Node.State.STUCK))
            .filter(node -> !(node.ready() && leaving.test(node)))
            .sorted(
                Comparator.comparing(Node::running)
                    .thenComparing(node -> !node.controller())
                    .thenComparing(Node::ready)
                    .thenComparing(node -> node.id() == leader)
                    .thenComparingInt(Node::id))
            .toList();
    if (queue.isEmpty()) {
      return Optional.empty();
    }
    // An unready pod may pass those before it: they wait for it to be ready, which may take this
    // very restart.
    for (Node node : queue) {
      if ((node.equals(queue.get(0)) || !node.ready())
          && objections(state, node, rules).isEmpty()) {
        return Optional.of(new Step.Restart(node, queue.size() - 1));
      }
    }
    Node first = queue.get(0);
    return Optional.of(
        new Step.Wait(
            Reason.ROLLING,
            "Waiting to restart pod %s: %s."
                .formatted(first.pod(), String.join("; ", objections(state, first, rules)))));
  }

  private static List<String> objections(ClusterState state, Node node, Set<RestartRule> rules) {
    return node.running()
        ? rules.stream().flatMap(rule -> rule.objection(state, node).stream()).toList()
        : List.of();
  }
}
