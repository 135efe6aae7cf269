package dev.castellan.core.operations;

import dev.castellan.core.placement.PlacementPartition;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What must hold before a running pod is restarted. */
enum RestartRule {
  /**
   * No partition with a replica to spare goes under its minimum ISR, and none with several replicas
   * loses its last in-sync one.
   */
  KEEP_MIN_ISR {
    @Override
    Optional<String> objection(ObservedCluster state, ObservedNode node) {
      ObservedBrokers brokers = state.brokers();
      if (!node.broker()) {
        return Optional.empty();
      }
      if (brokers == null) {
        return node.ready()
            ? Optional.of("the brokers do not say which replicas are in sync")
            : Optional.empty();
      }
      for (PlacementPartition partition : brokers.partitions()) {
        List<Integer> inSync = state.inSync(partition);
        if (!inSync.contains(node.id()) || inSync.size() == partition.replicas().size()) {
          continue;
        }
        if (inSync.size() == 1) {
          return Optional.of(
              "it has the only in-sync replica of partition %s, whose replicas are %s"
                  .formatted(partition.id(), partition.replicas()));
        }
        Integer minimum = brokers.minIsr().get(partition.topic());
        if (minimum == null) {
          return Optional.of(
              "partition "
                  + partition.id()
                  + " has a replica out of sync, and its min.insync.replicas is not known yet");
        }
        if (partition.state().fewestReplicas() > minimum && inSync.size() <= minimum) {
          return Optional.of(
              "partition %s has only %s of its replicas %s in sync, and min.insync.replicas is %d"
                  .formatted(partition.id(), inSync, partition.replicas(), minimum));
        }
      }
      return Optional.empty();
    }
  },

  /** The other voters are a caught-up majority. One or two voters never are, so all must do. */
  KEEP_QUORUM {
    @Override
    Optional<String> objection(ObservedCluster state, ObservedNode node) {
      Quorum quorum = state.quorum();
      if (quorum == null) {
        // The unready pod may be the very reason, and waiting for the quorum would never end.
        return node.ready() ? Optional.of("the quorum does not answer") : Optional.empty();
      }
      Set<Integer> sound = state.soundVoters();
      int voters = quorum.voters().size();
      long others = sound.stream().filter(id -> id != node.id()).count();
      return !quorum.isVoter(node.id()) || others >= Math.min(Quorum.majorityOf(voters), voters - 1)
          ? Optional.empty()
          : Optional.of(
              "only voters %s of %d are caught up, so the quorum would lose its majority"
                  .formatted(sound, voters));
    }
  },

  /** A change that keeps one pod from becoming ready reaches no second pod that works. */
  ONE_AT_A_TIME {
    @Override
    Optional<String> objection(ObservedCluster state, ObservedNode node) {
      return state.nodes().stream()
          .filter(other -> node.ready() && !other.ready())
          .findFirst()
          .map(other -> "pod " + other.pod() + " is not ready");
    }
  },

  /** The nodes that take over from a ready pod can be reached by their names. */
  NAMES_RESOLVE {
    @Override
    Optional<String> objection(ObservedCluster state, ObservedNode node) {
      return state.staleNameBesides(node::equals);
    }
  };

  /** Why the node's pod must not be restarted now, if this rule forbids it. */
  abstract Optional<String> objection(ObservedCluster state, ObservedNode node);
}
