package dev.castellan.core.operations;

import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.KubernetesNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a host or zone whose loss would stop the quorum, or take every replica of a partition.
 *
 * @param hosts by pod name, for the pods whose Node is known
 * @param rackKey that of spec.rack, whose values count as zones too
 */
public record PodSpread(Map<String, KubernetesNode> hosts, @Nullable String rackKey) {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String MOVE =
      "Once the scheduler has a better place, delete those pods one at a time; a pod whose volume cannot follow needs a new one.";

  /** A shared host is a shared zone too, so it is named alone. */
  Optional<HighAvailability> problem(
      ObservedCluster state, Quorum quorum, ObservedBrokers brokers) {
    return losses("Kubernetes Node", domains(state, KubernetesNode::name), quorum, brokers)
        .map(
            losses ->
                new HighAvailability(
                    false,
                    "SharedHost",
                    "%s Give each pod a Node of its own: add Nodes, and check the pools' podTemplate. %s"
                        .formatted(losses, MOVE)))
        .or(
            () ->
                Stream.concat(Stream.ofNullable(rackKey), Stream.of(ZONE))
                    .flatMap(
                        key ->
                            losses(
                                "zone",
                                domains(state, host -> host.labels().get(key)),
                                quorum,
                                brokers)
                                .map(losses -> losses + " " + zoneRemedy(key))
                                .stream())
                    .findFirst()
                    .map(message -> new HighAvailability(false, "SharedZone", message)));
  }

  private String zoneRemedy(String key) {
    String spread =
        key.equals(rackKey)
            ? "The pods need Nodes with three values of the label %s."
            : "Set spec.rack.topologyKey to %s, with Nodes in three zones.";
    return spread.formatted(key) + " " + MOVE + " Then rebalance, to spread the replicas.";
  }

  /** By node id. */
  private Map<Integer, String> domains(
      ObservedCluster state, Function<KubernetesNode, @Nullable String> domainOf) {
    Map<Integer, String> domains = new HashMap<>();
    for (ObservedNode node : state.nodes()) {
      KubernetesNode host = hosts.get(node.pod());
      String domain = host == null ? null : domainOf.apply(host);
      if (domain != null && !domain.isEmpty()) {
        domains.put(node.id(), domain);
      }
    }
    return domains;
  }

  private static Optional<String> losses(
      String kind, Map<Integer, String> domains, Quorum quorum, ObservedBrokers brokers) {
    List<String> losses = new ArrayList<>();
    Map<String, Set<Integer>> voters = new TreeMap<>();
    for (Quorum.Replica voter : quorum.voters()) {
      String domain = domains.get(voter.id());
      if (domain != null) {
        voters.computeIfAbsent(domain, any -> new TreeSet<>()).add(voter.id());
      }
    }
    int all = quorum.voters().size();
    voters.forEach(
        (domain, held) -> {
          if (held.size() > 1 && all - held.size() < Quorum.majorityOf(all)) {
            losses.add(
                "Losing %s %s would stop the quorum: it holds voters %s of %d."
                    .formatted(kind, domain, held, all));
          }
        });
    Map<String, List<PlacementPartition>> confined = new TreeMap<>();
    for (PlacementPartition partition : brokers.partitions()) {
      List<Integer> replicas = partition.origin();
      String domain = replicas.size() > 1 ? domains.get(replicas.get(0)) : null;
      if (domain != null && replicas.stream().allMatch(id -> domain.equals(domains.get(id)))) {
        confined.computeIfAbsent(domain, any -> new ArrayList<>()).add(partition);
      }
    }
    confined.entrySet().stream()
        .limit(3)
        .forEach(
            held ->
                losses.add(
                    "Losing %s %s would take every replica of %s."
                        .formatted(kind, held.getKey(), name(held.getValue()))));
    return losses.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", losses));
  }

  private static String name(List<PlacementPartition> partitions) {
    List<PlacementPartition> sorted =
        partitions.stream()
            .sorted(
                Comparator.comparing(PlacementPartition::topic)
                    .thenComparingInt(partition -> partition.state().id()))
            .toList();
    return NameList.some(sorted, 3, one -> one.id() + " (brokers " + one.origin() + ")");
  }
}
