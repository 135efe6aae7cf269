package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ClusterFacts;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.kubernetes.Inventory;
import dev.castellan.operator.cluster.kubernetes.Volumes;
import dev.castellan.operator.cluster.live.KafkaView;
import dev.castellan.operator.cluster.render.PodAnnotations;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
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
record Observation(
    Inventory objects,
    Map<String, NodeReport> reports,
    @Nullable ClusterFacts facts,
    List<NodeState> nodes,
    @Nullable KafkaView kafka,
    String silence,
    @Nullable String unprotected) {

  static Observation of(Collaborators with, KafkaCluster cluster) {
    Inventory objects = Inventory.read(with.kube().client(), cluster);
    Volumes.Result volumes =
        new Volumes(with.kube(), cluster, with.volumeChecks())
            .reconcile(
                objects, ClusterFacts.recover(cluster, objects.carriers(cluster)).orElse(null));
    return of(
        with,
        cluster,
        volumes.claimsChanged() ? Inventory.read(with.kube().client(), cluster) : objects,
        volumes.unprotected());
  }

  private static Observation of(
      Collaborators with, KafkaCluster cluster, Inventory objects, @Nullable String unprotected) {
    ClusterNames names = ClusterNames.of(cluster);
    ClusterFacts facts =
        ClusterFacts.recover(cluster, objects.carriers(cluster))
            .map(known -> withoutStillbornPools(known, cluster, objects))
            .orElse(null);
    Map<String, NodeReport> reports = with.launchers().ask(objects.pods().values());
    List<NodeState> nodes = facts == null ? List.of() : objects.states(facts.nodes(names), reports);
    String silence = "No broker is ready.";
    if (facts != null && nodes.stream().anyMatch(state -> state.node().broker() && state.ready())) {
      try {
        KafkaView kafka = KafkaView.read(with.kafka().admin(cluster));
        if (kafka.clusterId().equals(facts.clusterId())) {
          String inForce =
              Objects.requireNonNullElse(kafka.metadataVersion(), facts.metadataVersion());
          return new Observation(
              objects, reports, facts.running(inForce), nodes, kafka, "", unprotected);
        }
        silence =
            "The brokers that answer belong to cluster %s, not to %s."
                .formatted(kafka.clusterId(), facts.clusterId());
      } catch (ClusterUnavailableException unavailable) {
        silence = String.valueOf(unavailable.getMessage());
      }
    }
    return new Observation(objects, reports, facts, nodes, null, silence, unprotected);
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
  private static ClusterFacts withoutStillbornPools(
      ClusterFacts facts, KafkaCluster cluster, Inventory objects) {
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
