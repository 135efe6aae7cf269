package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.ClusterAccessProvisioner;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.cluster.pools.PersistentVolumeReconciler;
import dev.castellan.operator.cluster.pools.PodAnnotator;
import dev.castellan.operator.cluster.pools.PodSpreader;
import dev.castellan.operator.cluster.pools.StatefulSetReconciler;
import dev.castellan.operator.cluster.pools.VolumeCheckCache;
import dev.castellan.operator.cluster.pools.VolumeClaimReconciler;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes a cluster's Kubernetes objects. It needs no running Kafka. */
record ResourcePhase(
    KubernetesClient client,
    EventRecorder events,
    OperatorSettings settings,
    Clock clock,
    ClusterAccessProvisioner access,
    VolumeCheckCache volumeChecks) {

  /** The pools as they should be, and how their nodes are reached. */
  record Rendered(NodeConnectionConfig access, NamespaceRules rules, List<PoolResources> pools) {}

  /**
   * The pools after their objects were written.
   *
   * @param statefulSets by name; one that is being made anew is absent
   * @param pods by name, with the marks that came with the StatefulSets' changes
   */
  record Applied(
      ClusterPlan plan,
      List<PoolResources> pools,
      Map<String, StatefulSet> statefulSets,
      Map<String, Pod> pods,
      List<NodeState> nodes) {

    Applied with(PersistedClusterState persisted) {
      return new Applied(plan.withPersisted(persisted), pools, statefulSets, pods, nodes);
    }

    /** The planned replicas, except for a pool whose StatefulSet the planner could not see. */
    Map<String, Integer> replicas(Map<String, Integer> planned) {
      Map<String, Integer> replicas = new HashMap<>(planned);
      plan.pools().stream()
          .filter(pool -> !statefulSets.containsKey(plan.names().statefulSet(pool.name())))
          .forEach(pool -> replicas.put(pool.name(), pool.persisted().replicas()));
      return replicas;
    }
  }

  /** Returns the cluster's objects, once its volumes are retained and released ones are back. */
  ClusterResources retainVolumes(KafkaCluster cluster, ClusterStatusBuilder status) {
    ClusterResources objects = ClusterResources.read(client, cluster);
    var persisted = PersistedClusterState.recover(cluster, objects.annotatedObjects(cluster));
    PersistentVolumeReconciler.Result volumes =
        new PersistentVolumeReconciler(client, events, clock, cluster, volumeChecks)
            .reconcile(objects, persisted.orElse(null));
    status.volumesUnprotected(volumes.unprotected());
    return volumes.claimsChanged() ? ClusterResources.read(client, cluster) : objects;
  }

  /** Gives new pods what they wait for: their rack, and their scheduling gate opened. */
  void letPodsStart(ClusterResources objects, NotReadyReasons findings) {
    new PodAnnotator(client).assignRacks(objects.pods().values()).ifPresent(findings::add);
    new PodSpreader(client, objects).openGates();
  }

  /** Writes the Secrets, Services and NetworkPolicy, and renders the pools that rest on them. */
  Rendered render(KafkaCluster cluster, ClusterPlan plan) {
    NodeConnectionConfig nodeAccess =
        access.ensure(cluster, plan.persisted().clientAccess().orElseThrow(), plan.nodes());
    ClusterResourceBuilder builder = new ClusterResourceBuilder(cluster, settings);
    NamespaceRules rules = NamespaceRules.read(client, plan.names().namespace());
    return new Rendered(
        nodeAccess,
        rules,
        plan.pools().stream()
            .map(pool -> builder.pool(plan, pool, nodeAccess, rules, cluster.spec().rack()))
            .toList());
  }

  /**
   * @param beforeOrphaning runs before a StatefulSet is deleted around its pods
   */
  Applied apply(
      ClusterPlan plan,
      Rendered rendered,
      ClusterObservation seen,
      ClusterStatusBuilder status,
      Runnable beforeOrphaning) {
    KafkaCluster cluster = seen.cluster();
    NotReadyReasons findings = status.findings();
    PodAnnotator podAnnotator = new PodAnnotator(client);
    List<NodeState> nodes =
        seen.objects().states(plan.persisted().nodes(plan.names()), seen.reports());
    new VolumeClaimReconciler(client, events, cluster).record(plan.persisted(), nodes);
    Map<String, StatefulSet> statefulSets = new HashMap<>();
    PodSpreader spreader = new PodSpreader(client, seen.objects());
    ClusterResourceBuilder builder = new ClusterResourceBuilder(cluster, settings);
    var restarts = PoolRestartAnnotator.of(client, settings, plan.persisted(), rendered, seen);
    Map<String, Pod> pods = new HashMap<>(seen.objects().pods());
    List<PoolResources> pools =
        rendered.pools().stream()
            .map(
                wanted ->
                    spreader.wouldShutOut(wanted, nodes)
                        ? builder.pool(
                            plan, wanted.pool(), rendered.access(), rendered.rules(), null)
                        : wanted)
            .map(restarts::annotated)
            .toList();
    for (PoolResources wanted : pools) {
      String pool = wanted.pool().name();
      String name = plan.names().statefulSet(pool);
      restarts.mark(wanted).forEach(pod -> pods.put(pod.getMetadata().getName(), pod));
      var applied =
          new StatefulSetReconciler(client, events, cluster)
              .apply(wanted, seen.objects(), beforeOrphaning);
      Optional.ofNullable(applied.problem()).ifPresent(findings::add);
      if (applied.statefulSet() != null) {
        statefulSets.put(name, applied.statefulSet());
      } else {
        findings.add(Reason.UPDATING, "StatefulSet " + name + " is being created again.");
      }
      nodes.stream()
          .filter(state -> state.node().pool().equals(pool))
          .forEach(state -> podAnnotator.refreshFiles(state, applied.configMap()));
    }
    Service headless = builder.headlessService(plan.persisted());
    writer(cluster).apply(headless, seen.objects().headless());
    podAnnotator.deleteReplaced(plan.persisted(), seen.objects().pods().values());
    status.listeners(rendered.access().listeners());
    Optional.ofNullable(rendered.access().waitingFor())
        .ifPresent(wait -> findings.add(Reason.WAITING_FOR_LISTENERS, wait));
    return new Applied(plan, pools, statefulSets, pods, nodes);
  }

  /**
   * Brings each StatefulSet to the replicas just recorded, and removes all pools but those kept.
   */
  void scale(Applied applied, Set<String> kept, ClusterObservation seen, NotReadyReasons findings) {
    StatefulSetReconciler statefulSets = new StatefulSetReconciler(client, events, seen.cluster());
    for (PoolResources wanted : applied.pools()) {
      String pool = wanted.pool().name();
      StatefulSet set = applied.statefulSets().get(applied.plan().names().statefulSet(pool));
      int from = wanted.pool().persisted().replicas();
      int to = applied.plan().persisted().replicas().getOrDefault(pool, 0);
      if (set != null && from != to) {
        statefulSets.scale(wanted, set, to);
        findings.add(Reason.SCALING, "Pool %s goes from %d to %d nodes.".formatted(pool, from, to));
      }
    }
    statefulSets.removeOthers(kept, seen.objects());
  }

  /** What keeps them from being renewed must not keep the disruption budget from being true. */
  void renewCertificates(KafkaCluster cluster, List<ClusterNode> nodes, NotReadyReasons findings) {
    try {
      access.renew(cluster, nodes);
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    }
  }

  private OwnedResourceWriter writer(KafkaCluster cluster) {
    return new OwnedResourceWriter(client, events, ClusterResourceBuilder.owner(cluster));
  }
}
