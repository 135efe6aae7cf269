package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A cluster at the start of a reconcile.
 *
 * @param persisted with what was seen worked in; null for a new cluster
 * @param nodes those that should be running
 * @param kafka null unless a broker answers under this cluster's id
 * @param unavailable why not, if it does not
 * @param replication the quorum and the partitions
 */
record ClusterObservation(
    KafkaCluster cluster,
    ClusterResources objects,
    Map<String, NodeReport> reports,
    KubernetesNodeCache.Hosts hosts,
    @Nullable PersistedClusterState persisted,
    List<NodeState> nodes,
    @Nullable KafkaClusterInfo kafka,
    String unavailable,
    KafkaClusterObserver.Reading replication) {

  /** The Kafka version, once every node is ready on the same one. */
  Optional<String> commonVersion() {
    Set<String> versions =
        nodes.stream()
            .map(
                state ->
                    Objects.requireNonNullElse(state.annotation(PodAnnotations.KAFKA_VERSION), ""))
            .collect(Collectors.toSet());
    return versions.size() == 1 && nodes.stream().allMatch(NodeState::ready)
        ? versions.stream().filter(version -> !version.isEmpty()).findFirst()
        : Optional.empty();
  }
}
