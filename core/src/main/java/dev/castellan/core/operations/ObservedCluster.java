package dev.castellan.core.operations;

import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.placement.PlacementPartition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the next step depends on. What Kafka did not answer is null, and a step that
 * needs it waits.
 *
 * @param assignments the declared ones, by topic
 * @param founding whether a node may still found the quorum
 * @param replication null while the spec is not being applied
 * @param revisionsKnown whether it can be told yet which pods are outdated
 * @param staleNames by node id, why the others may not reach a ready node by its DNS name
 */
public record ObservedCluster(
    List<ObservedNode> nodes,
    @Nullable Quorum quorum,
    @Nullable ObservedBrokers brokers,
    @Nullable Map<String, List<List<Integer>>> assignments,
    boolean founding,
    @Nullable ReplicationSettings replication,
    boolean revisionsKnown,
    Map<Integer, String> staleNames) {
  public Optional<ObservedNode> node(int id) {
    return nodes.stream().filter(node -> node.id() == id).findFirst();
  }

  /**
   * Why these nodes must stay up for now. A node turns ready and catches up over connections that
   * it opens itself, so neither shows that the others could reach it as a leader.
   */
  Optional<String> staleNameBesides(Predicate<ObservedNode> stopping) {
    return nodes.stream().noneMatch(stopping.and(ObservedNode::ready))
        ? Optional.empty()
        : nodes.stream()
            .filter(stopping.negate())
            .flatMap(other -> Stream.ofNullable(staleNames.get(other.id())))
            .findFirst();
  }

  /** The same for an eviction, which may take any pod. */
  public Optional<String> staleNameForEviction() {
    return nodes.size() == 1 ? Optional.empty() : staleNames.values().stream().sorted().findFirst();
  }

  /** Null when the quorum does not answer. */
  public @Nullable Integer activeController() {
    return quorum == null ? null : quorum.leader();
  }

  /**
   * The voters that can be counted on. The leader's view alone is not enough: it calls a voter
   * caught up for some seconds after its pod has gone.
   */
  public Set<Integer> soundVoters() {
    Quorum known = quorum;
    return known == null
        ? Set.of()
        : known.voters().stream()
            .filter(Quorum.Replica::caughtUp)
            .map(Quorum.Replica::id)
            .filter(
                id ->
                    known.observer(id).isEmpty()
                        && node(id).filter(ObservedNode::running).isPresent())
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The ISR still lists a broker that has just died, and the last one even when fenced. */
  public List<Integer> inSync(PlacementPartition partition) {
    ObservedBrokers known = brokers;
    return partition.state().isr().stream()
        .filter(
            id ->
                known != null
                    && known.isLive(id)
                    && node(id).filter(ObservedNode::running).isPresent())
        .toList();
  }
}
