package dev.castellan.core.operations;

import dev.castellan.crds.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Brings the voters to the controllers that the spec wants, one change at a time. */
final class QuorumPlanner {
  private QuorumPlanner() {}

  /**
   * @param released nodes that leave and hold no replicas any more
   */
  static Optional<ClusterOperation> next(ObservedCluster state, Set<Integer> released) {
    Quorum quorum = state.quorum();
    if (quorum == null) {
      return Optional.empty();
    }
    Set<Integer> sound = state.soundVoters();
    // Kafka takes one directory per node id, so a lost volume must go before the new one can vote.
    for (Quorum.Replica voter : quorum.voters()) {
      if (!voter.caughtUp() && quorum.observer(voter.id()).isPresent()) {
        return Optional.of(remove(quorum, sound, voter, true));
      }
    }
    List<ObservedNode> missing =
        state.nodes().stream()
            .filter(n -> n.controller() && n.wanted() && !quorum.isVoter(n.id()))
            .toList();
    if (!missing.isEmpty()) {
      return Optional.of(add(state, quorum, missing));
    }
    // A pod that has just crashed and started again still passes for caught up.
    Set<Integer> steady = new TreeSet<>(sound);
    state.nodes().stream().filter(node -> !node.ready()).forEach(node -> steady.remove(node.id()));
    return quorum.voters().stream()
        .filter(voter -> released.contains(voter.id()) || state.node(voter.id()).isEmpty())
        .min(
            Comparator.comparing((Quorum.Replica voter) -> steady.contains(voter.id()))
                .thenComparing(voter -> voter.id() == quorum.leader())
                .thenComparingInt(voter -> -voter.id()))
        .map(voter -> remove(quorum, steady, voter, false));
  }

  private static ClusterOperation add(
      ObservedCluster state, Quorum quorum, List<ObservedNode> missing) {
    if (state.founding()) {
      return waiting(
          "Waiting for the right to found the quorum to be revoked before adding voters.");
    }
    for (ObservedNode node : missing) {
      Optional<Quorum.Replica> observer = quorum.observer(node.id());
      if (node.running() && observer.isPresent() && quorum.registered().contains(node.id())) {
        return new ClusterOperation.AddVoter(observer.get());
      }
    }
    ObservedNode first = missing.get(0);
    return waiting(
        "Waiting for controller %d (pod %s) to catch up with the metadata log, to make it a voter."
            .formatted(first.id(), first.pod()));
  }

  private static ClusterOperation remove(
      Quorum quorum, Set<Integer> sound, Quorum.Replica voter, boolean volumeLost) {
    long left = sound.stream().filter(id -> id != voter.id()).count();
    return left >= Quorum.majorityOf(quorum.voters().size() - 1)
        ? new ClusterOperation.RemoveVoter(voter, volumeLost)
        : waiting(
            "Waiting to remove voter %d: only voters %s are caught up, and the rest would have no majority."
                .formatted(voter.id(), sound));
  }

  private static ClusterOperation waiting(String message) {
    return new ClusterOperation.Wait(Reason.CHANGING_VOTERS, message);
  }
}
