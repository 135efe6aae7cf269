package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.cluster.live.LauncherClient;
import dev.castellan.operator.cluster.operations.ClusterNodeMapper;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver.Reading;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Asks one cluster's launchers and its Kafka how they are, once per reconcile. */
record ClusterObserver(
    LauncherClient launchers,
    KubernetesNodeCache kubernetesNodes,
    KafkaConnections connections,
    KafkaClusterObserver kafkaObserver) {

  ClusterObservation observe(
      KafkaCluster cluster, ClusterResources objects, DeferredRestarts deferred) {
    Map<String, NodeReport> reports = launchers.ask(objects.pods().values());
    var hosts = kubernetesNodes.hostsOf(objects.pods().values());
    String unavailable = "No broker is ready.";
    PersistedClusterState persisted =
        PersistedClusterState.recover(cluster, objects.annotatedObjects(cluster)).orElse(null);
    if (persisted == null) {
      return new ClusterObservation(
          cluster, objects, reports, hosts, null, List.of(), null, unavailable, Reading.NONE);
    }
    Map<String, Integer> inSpec = new HashMap<>();
    Objects.requireNonNullElse(cluster.spec().pools(), List.<Pool>of())
        .forEach(pool -> inSpec.put(pool.name(), pool.replicas()));
    Map<String, Integer> replicas = persisted.replicas();
    // A pool that left the spec before Kubernetes made anything of it has nothing to drain.
    replicas.keySet().removeIf(pool -> !inSpec.containsKey(pool) && !objects.poolEverExisted(pool));
    persisted = persisted.withReplicas(replicas);
    ClusterNames names = ClusterNames.of(cluster);
    List<NodeState> nodes = objects.states(persisted.nodes(names), reports);

    KafkaClusterInfo kafka = null;
    if (nodes.stream().anyMatch(state -> state.node().broker() && state.ready())) {
      try {
        kafka = describe(cluster, persisted.clusterId());
        String inForce =
            Objects.requireNonNullElse(kafka.metadataVersion(), persisted.metadataVersion());
        persisted = persisted.running(inForce);
      } catch (ClusterUnavailableException failure) {
        unavailable = String.valueOf(failure.getMessage());
      }
    }
    // The spec is not checked yet, so it only tells which nodes may be leaving.
    replicas.replaceAll((pool, count) -> Math.min(count, inSpec.getOrDefault(pool, 0)));
    var pods =
        new ClusterNodeMapper(
            names, persisted, replicas, objects.statefulSets(), true, objects.pods(), deferred);
    Reading replication = kafkaObserver.read(cluster, pods);
    return new ClusterObservation(
        cluster, objects, reports, hosts, persisted, nodes, kafka, unavailable, replication);
  }

  private KafkaClusterInfo describe(KafkaCluster cluster, String clusterId) {
    KafkaClusterInfo kafka = KafkaClusterInfo.read(connections.admin(cluster));
    if (!kafka.clusterId().equals(clusterId)) {
      throw new ClusterUnavailableException(
          "The brokers that answer belong to cluster %s, not to %s."
              .formatted(kafka.clusterId(), clusterId));
    }
    return kafka;
  }
}
