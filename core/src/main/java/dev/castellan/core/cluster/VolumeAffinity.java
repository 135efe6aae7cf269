package dev.castellan.core.cluster;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinity;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restricts a pod to the Nodes that can reach its volume. The scheduler compares only the zones
 * that a pod's node affinity allows, so a pod that is restricted to one is never too many there.
 */
public final class VolumeAffinity {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String IN = "In";

  private VolumeAffinity() {}

  /**
   * The affinity with the volume's requirements added to each term, which is the only change that
   * Kubernetes allows. Empty if there is nothing to add.
   */
  public static Optional<Affinity> restrict(@Nullable Affinity affinity, PersistentVolume volume) {
    List<NodeSelectorRequirement> needed = requirements(volume);
    List<NodeSelectorTerm> terms =
        Optional.ofNullable(affinity)
            .map(Affinity::getNodeAffinity)
            .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
            .map(NodeSelector::getNodeSelectorTerms)
            .orElse(List.of(new NodeSelectorTerm()));
    if (terms.stream().allMatch(term -> term.getMatchExpressions().containsAll(needed))) {
      return Optional.empty();
    }
    List<NodeSelectorTerm> restricted =
        terms.stream()
            .map(term -> new NodeSelectorTermBuilder(term).addAllToMatchExpressions(needed).build())
            .toList();
    return Optional.of(
        new AffinityBuilder(affinity)
            .editOrNewNodeAffinity()
            .withRequiredDuringSchedulingIgnoredDuringExecution(new NodeSelector(restricted))
            .endNodeAffinity()
            .build());
  }

  /** What holds for every Node that can reach the volume. */
  private static List<NodeSelectorRequirement> requirements(PersistentVolume volume) {
    List<NodeSelectorTerm> terms =
        Optional.ofNullable(volume.getSpec().getNodeAffinity())
            .map(VolumeNodeAffinity::getRequired)
            .map(NodeSelector::getNodeSelectorTerms)
            .orElse(List.of());
    if (terms.isEmpty()) {
      // The scheduler also honours this label, in which "__" separates zones.
      return Stream.ofNullable(volume.getMetadata().getLabels().get(ZONE))
          .map(zones -> new NodeSelectorRequirement(ZONE, IN, List.of(zones.split("__", -1))))
          .toList();
    }
    return terms.get(0).getMatchExpressions().stream()
        .map(NodeSelectorRequirement::getKey)
        .filter(key -> terms.stream().allMatch(term -> values(term, key).findAny().isPresent()))
        .map(
            key ->
                new NodeSelectorRequirement(
                    key, IN, terms.stream().flatMap(term -> values(term, key)).distinct().toList()))
        .toList();
  }

  private static Stream<String> values(NodeSelectorTerm term, String key) {
    return term.getMatchExpressions().stream()
        .filter(required -> key.equals(required.getKey()) && IN.equals(required.getOperator()))
        .flatMap(required -> required.getValues().stream());
  }
}
