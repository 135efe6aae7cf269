package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.cluster.pools.PersistentVolumeReconciler;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A cluster at the start of a pass, once its volumes are retained and any released ones are back.
 *
 * @param facts with what was seen worked in; null for a new cluster
 * @param nodes those that should be running
 * @param kafka null unless a broker answers under this cluster's id
 * @param silence why not, if it does not
 * @param unprotected why the volumes may go with their claims, if they may
 */
record ClusterObservation(
    ClusterResources objects,
    Map<String, NodeReport> reports,
    @Nullable PersistedClusterState facts,
    List<NodeState> nodes,
    @Nullable KafkaClusterInfo kafka,
    String silence,
    @Nullable String unprotected) {

  static ClusterObservation of(ClusterDependencies dependencies, KafkaCluster cluster) {
    ClusterResources objects = ClusterResources.read(dependencies.kube().client(), cluster);
    PersistentVolumeReconciler.Result volumes =
        new PersistentVolumeReconciler(dependencies.kube(), cluster, dependencies.volumeChecks())
            .reconcile(
                objects,
                PersistedClusterState.recover(cluster, objects.carriers(cluster)).orElse(null));
    return of(
        dependencies,
        cluster,
        volumes.claimsChanged()
            ? ClusterResources.read(dependencies.kube().client(), cluster)
            : objects,
        volumes.unprotected());
  }

  private static ClusterObservation of(
      ClusterDependencies dependencies,
      KafkaCluster cluster,
      ClusterResources objects,
      @Nullable String unprotected) {
    ClusterNames names = ClusterNames.of(cluster);
    PersistedClusterState facts =
        PersistedClusterState.recover(cluster, objects.carriers(cluster))
            .map(known -> withoutStillbornPools(known, cluster, objects))
            .orElse(null);
    Map<String, NodeReport> reports = dependencies.launchers().ask(objects.pods().values());
    List<NodeState> nodes = facts == null ? List.of() : objects.states(facts.nodes(names), reports);
    String silence = "No broker is ready.";
    if (facts != null && nodes.stream().anyMatch(state -> state.node().broker() && state.ready())) {
      try {
        KafkaClusterInfo kafka = KafkaClusterInfo.read(dependencies.kafka().admin(cluster));
        if (kafka.clusterId().equals(facts.clusterId())) {
          String inForce =
              Objects.requireNonNullElse(kafka.metadataVersion(), facts.metadataVersion());
          return new ClusterObservation(
              objects, reports, facts.running(inForce), nodes, kafka, "", unprotected);
        }
        silence =
            "The brokers that answer belong to cluster %s, not to %s."
                .formatted(kafka.clusterId(), facts.clusterId());
      } catch (ClusterUnavailableException unavailable) {
        silence = String.valueOf(unavailable.getMessage());
      }
    }
    return new ClusterObservation(objects, reports, facts, nodes, null, silence, unprotected);
  }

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

  /** A pool that left the spec before Kubernetes made anything of it has nothing to drain. */
  private static PersistedClusterState withoutStillbornPools(
      PersistedClusterState facts, KafkaCluster cluster, ClusterResources objects) {
    Set<String> wanted =
        Objects.requireNonNullElse(cluster.spec().pools(), List.<Pool>of()).stream()
            .map(Pool::name)
            .collect(Collectors.toSet());
    Map<String, Integer> replicas = new HashMap<>();
    facts
        .pools()
        .forEach(
            (pool, known) ->
                replicas.put(
                    pool,
                    wanted.contains(pool) || objects.hasTraceOf(pool) ? known.replicas() : 0));
    return facts.withReplicas(replicas);
  }
}
