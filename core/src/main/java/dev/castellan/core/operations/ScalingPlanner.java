package dev.castellan.core.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Takes nodes out in order: lower the defaults, cordon, drain, remove the vote, lower the replicas,
 * unregister.
 */
final class ScalingPlanner {
  private final ObservedCluster state;
  private final ObservedBrokers brokers;
  private final Set<Integer> holders;
  private final Set<Integer> staying;
  private final Set<Integer> leaving = new TreeSet<>();
  private final Optional<String> refusal;

  ScalingPlanner(ObservedCluster state, ObservedBrokers brokers) {
    this.state = state;
    this.brokers = brokers;
    holders = brokers.holders();
    staying =
        state.nodes().stream()
            .filter(n -> n.broker() && n.wanted())
            .map(ObservedNode::id)
            .collect(Collectors.toSet());
    state.nodes().stream().filter(ObservedNode::broker).forEach(node -> leaving.add(node.id()));
    leaving.addAll(brokers.registered().keySet());
    leaving.addAll(holders);
    leaving.removeAll(staying);
    refusal = leaving.isEmpty() ? Optional.empty() : misfit();
  }

  boolean refused() {
    return refusal.isPresent();
  }

  Set<Integer> staying() {
    return staying;
  }

  /** The brokers whose replicas should be moving away now. */
  Set<Integer> draining() {
    return mayProceed() ? leaving : Set.of();
  }

  /** The nodes that leave and that no partition needs, or can come to need. */
  Set<Integer> released() {
    return state.nodes().stream()
        .filter(node -> !node.wanted() && (leaving.isEmpty() || mayProceed()))
        .map(ObservedNode::id)
        .filter(id -> !holders.contains(id) && !needsCordon(id))
        .collect(Collectors.toSet());
  }

  Optional<ClusterOperation> next(Quorum quorum) {
    return cordon()
        .or(
            () ->
                refusal.map(message -> new ClusterOperation.Wait(Reason.SCALE_IN_REFUSED, message)))
        .or(() -> shrink(quorum))
        .or(() -> unregister(quorum))
        .or(this::waiting);
  }

  /** Whether everything is known to fit on the brokers that stay. */
  boolean accepted() {
    return !refused() && state.assignments() != null && joining().isEmpty();
  }

  boolean mayProceed() {
    return accepted() && !awaitsDefaults();
  }

  /**
   * The nodes that stay restart with lower defaults first, while the others can still stand in for
   * them. A leaving pod that is down would hold that roll up for ever, so then it comes last.
   */
  private boolean awaitsDefaults() {
    ReplicationSettings settings = state.replication();
    if (settings == null || leaving.isEmpty() || staying.size() >= ReplicationDefaults.MAX_FACTOR) {
      return false;
    }
    boolean rolling =
        !state.revisionsKnown()
            || state.nodes().stream().anyMatch(node -> node.wanted() && node.outdated());
    boolean leaversUp = state.nodes().stream().allMatch(node -> node.wanted() || node.ready());
    return settings.defaults().factor() > staying.size()
        || (rolling && leaversUp && Collections.disjoint(leaving, brokers.cordoned()));
  }

  /** Cordoning the old brokers before these exist could leave no room for any new partition. */
  private List<Integer> joining() {
    return staying.stream().filter(id -> !brokers.registered().containsKey(id)).sorted().toList();
  }

  private boolean needsCordon(int id) {
    return brokers.isLive(id) && !brokers.cordoned().contains(id);
  }

  private Optional<ClusterOperation> cordon() {
    for (int id : new TreeSet<>(brokers.registered().keySet())) {
      if (draining().contains(id) && needsCordon(id)) {
        return Optional.of(new ClusterOperation.Cordon(id, true));
      }
      if ((staying.contains(id) || refused())
          && brokers.isLive(id)
          && brokers.cordoned().contains(id)) {
        return Optional.of(new ClusterOperation.Cordon(id, false));
      }
    }
    return Optional.empty();
  }

  /** A StatefulSet loses its highest ordinals, so a node can go only after all those above it. */
  private Optional<ClusterOperation> shrink(Quorum quorum) {
    Set<Integer> free = new HashSet<>(released());
    free.removeIf(quorum::isVoter);
    for (ObservedNode node : state.nodes()) {
      if (node.counted()
          && state.nodes().stream()
              .allMatch(
                  n ->
                      !n.pool().equals(node.pool())
                          || n.ordinal() < node.ordinal()
                          || free.contains(n.id()))) {
        return Optional.of(new ClusterOperation.Shrink(node.pool(), node.ordinal()));
      }
    }
    return Optional.empty();
  }

  /** Kafka would unregister a live broker with replicas too, so every check is ours. */
  private Optional<ClusterOperation> unregister(Quorum quorum) {
    for (int id : leaving) {
      if (state.node(id).isEmpty() && !brokers.isLive(id) && !holders.contains(id)) {
        return Optional.of(new ClusterOperation.Unregister(id, false));
      }
    }
    return quorum.registered().stream()
        .filter(id -> state.node(id).isEmpty() && !quorum.isVoter(id))
        .min(Comparator.naturalOrder())
        .map(id -> new ClusterOperation.Unregister(id, true));
  }

  private Optional<ClusterOperation> waiting() {
    long left =
        brokers.partitions().stream()
            .filter(p -> !Collections.disjoint(p.replicas(), leaving))
            .count();
    if (!leaving.isEmpty() && state.assignments() == null) {
      return scaling(
          "Waiting for the cluster's KafkaTopics to be read before draining brokers "
              + leaving
              + ".");
    }
    if (!leaving.isEmpty() && !joining().isEmpty()) {
      return scaling(
          "Waiting for the new brokers %s to join before draining brokers %s."
              .formatted(joining(), leaving));
    }
    if (awaitsDefaults()) {
      // While a pod waits for its restart, the roll says why.
      return state.nodes().stream().anyMatch(n -> n.wanted() && n.outdated() && n.running())
          ? Optional.empty()
          : scaling(
              "Lowering the default replication factors before draining brokers " + leaving + ".");
    }
    if (left > 0) {
      return scaling(
          "Draining brokers %s: %d partitions still have a replica there."
              .formatted(leaving, left));
    }
    Set<Integer> stopping = new TreeSet<>(leaving);
    state.nodes().stream().filter(node -> !node.wanted()).forEach(node -> stopping.add(node.id()));
    return stopping.isEmpty()
        ? Optional.empty()
        : scaling("Waiting for nodes " + stopping + " to stop, to unregister them.");
  }

  private static Optional<ClusterOperation> scaling(String message) {
    return Optional.of(new ClusterOperation.Wait(Reason.SCALING, message));
  }

  private Optional<String> misfit() {
    Set<String> tooWide = new TreeSet<>();
    for (PlacementPartition partition : brokers.partitions()) {
      if (partition.state().target().size() > staying.size()
          && !InternalTopic.isOne(partition.topic())) {
        tooWide.add(partition.topic());
      }
    }
    Set<String> pinned = new TreeSet<>();
    Objects.requireNonNullElse(state.assignments(), Map.<String, List<List<Integer>>>of())
        .forEach(
            (topic, assignment) -> {
              if (assignment.stream()
                  .anyMatch(replicas -> !Collections.disjoint(replicas, leaving))) {
                pinned.add(topic);
              }
            });
    List<String> causes = new ArrayList<>();
    if (!tooWide.isEmpty()) {
      causes.add("the replication factor of " + NameList.some(tooWide) + " is higher. Lower it");
    }
    if (!pinned.isEmpty()) {
      causes.add("spec.assignment of " + NameList.some(pinned) + " names one of them. Change it");
    }
    return causes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "spec.pools removes brokers %s and leaves %d, but %s, or put the replicas back. No broker was removed."
                .formatted(leaving, staying.size(), String.join("; and ", causes)));
  }
}
