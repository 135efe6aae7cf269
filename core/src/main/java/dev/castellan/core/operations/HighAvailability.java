package dev.castellan.core.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whether groups, transactions and the quorum would outlast the loss of any one node, host or zone.
 */
public record HighAvailability(boolean high, String reason, String message) {
  private static final String TOO_FEW_VOTERS = "TooFewVoters";
  private static final String TOO_FEW_REPLICAS = "TooFewReplicas";
  private static final String NODES_BEHIND = "NodesBehind";

  public static HighAvailability of(ObservedCluster state, PodSpread spread) {
    Quorum quorum = state.quorum();
    ObservedBrokers brokers = state.brokers();
    if (quorum == null || brokers == null) {
      return low(
          Reason.CLUSTER_UNAVAILABLE.text(),
          quorum == null ? "The quorum has no leader, or does not answer." : "No broker answers.");
    }
    List<HighAvailability> causes = new ArrayList<>();
    ofQuorum(state, quorum).ifPresent(causes::add);
    Stream.of(InternalTopic.values())
        .forEach(internal -> ofTopic(state, brokers, internal).ifPresent(causes::add));
    spread.problem(state, quorum, brokers).ifPresent(causes::add);
    return causes.isEmpty()
        ? new HighAvailability(
            true,
            "ToleratesNodeLoss",
            "Groups, transactions and the quorum go on if any one node is lost.")
        : low(
            causes.get(0).reason,
            causes.stream().map(HighAvailability::message).collect(Collectors.joining(" ")));
  }

  /** Names the partitions that have no leader, if there are any. */
  public static Optional<String> offlinePartitions(ObservedCluster state) {
    List<String> offline =
        Stream.ofNullable(state.brokers())
            .flatMap(brokers -> brokers.partitions().stream())
            .filter(partition -> partition.state().offline())
            .map(partition -> partition.id() + " on brokers " + partition.origin())
            .sorted()
            .toList();
    return offline.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "These partitions have no leader, and can be neither read nor written: %s. Bring their brokers back; if their volumes are lost, an unclean leader election accepts the loss."
                .formatted(NameList.some(offline)));
  }

  private static Optional<HighAvailability> ofQuorum(ObservedCluster state, Quorum quorum) {
    int voters = quorum.voters().size();
    int majority = Quorum.majorityOf(voters);
    if (voters <= majority) {
      return Optional.of(
          low(
              TOO_FEW_VOTERS,
              "Losing one node would stop the quorum, which has %s. It needs 3 controllers in spec.pools."
                  .formatted(count(voters, "voter"))));
    }
    return state.soundVoters().size() > majority
        ? Optional.empty()
        : Optional.of(
            low(
                NODES_BEHIND,
                "Losing one node would stop the quorum: only voters %s of %d are caught up."
                    .formatted(state.soundVoters(), voters)));
  }

  private static Optional<HighAvailability> ofTopic(
      ObservedCluster state, ObservedBrokers brokers, InternalTopic internal) {
    List<PlacementPartition> partitions = brokers.partitionsOf(internal.topic());
    int replicas =
        partitions.stream()
            .mapToInt(p -> p.state().fewestReplicas())
            .min()
            .orElse(brokers.creationFactors().getOrDefault(internal, 1));
    ReplicationSettings settings = state.replication();
    int minIsr =
        brokers
            .minIsr()
            .getOrDefault(internal.topic(), settings == null ? 1 : settings.minIsr(internal));
    String start = "Losing one node would stop " + internal.purpose() + ": " + internal.topic();
    if (replicas == 1) {
      return Optional.of(
          low(
              TOO_FEW_REPLICAS,
              "%s %s 1 replica. It follows the number of brokers, unless spec.config sets %s."
                  .formatted(
                      start, partitions.isEmpty() ? "would get" : "has", internal.factorKey())));
    }
    if (replicas <= minIsr) {
      return Optional.of(
          low(
              TOO_FEW_REPLICAS,
              "%s has %d replicas, and a minimum ISR of %d. Add a broker, or lower the minimum in spec.config."
                  .formatted(start, replicas, minIsr)));
    }
    return partitions.stream().allMatch(p -> state.inSync(p).size() > minIsr)
        ? Optional.empty()
        : Optional.of(low(NODES_BEHIND, start + " has no in-sync replica to spare."));
  }

  private static HighAvailability low(String reason, String message) {
    return new HighAvailability(false, reason, message);
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
