package dev.castellan.operator.cluster;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.access.NodeAccess;
import dev.castellan.operator.cluster.pools.PodAnnotator;
import dev.castellan.operator.cluster.pools.StatefulSetReconciler;
import dev.castellan.operator.cluster.pools.VolumeClaimReconciler;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The part of a reconcile that writes a cluster's Kubernetes objects. It needs no running Kafka.
 */
final class ResourcePhase {

  /** The pools as they should be, and how their nodes are reached. */
  record Rendered(NodeAccess access, List<PoolResources> pools) {}

  /**
   * The pools after their objects were written.
   *
   * @param statefulSets by pool; one that is being made anew is absent
   */
  record Applied(
      List<PoolResources> pools, Map<String, StatefulSet> statefulSets, List<NodeState> nodes) {

    /** The planned replicas, except for a pool whose StatefulSet the planner could not see. */
    Map<String, Integer> replicas(Map<String, Integer> planned) {
      return pools.stream()
          .map(PoolResources::pool)
          .collect(
              Collectors.toMap(
                  PoolPlan::name,
                  pool ->
                      statefulSets.containsKey(pool.name())
                          ? planned.getOrDefault(pool.name(), 0)
                          : pool.facts().replicas()));
    }
  }

  private final ClusterAccess access;
  private final KafkaCluster cluster;
  private final ClusterStatusBuilder status;
  private final ReadinessFindings findings;
  private final ClusterResourceBuilder builder;
  private final OwnedResourceWriter writer;
  private final PodAnnotator podAnnotator;
  private final StatefulSetReconciler statefulSets;
  private final VolumeClaimReconciler claims;

  ResourcePhase(
      Kube kube,
      ClusterAccess access,
      KafkaCluster cluster,
      ClusterStatusBuilder status,
      ReadinessFindings findings) {
    this.access = access;
    this.cluster = cluster;
    this.status = status;
    this.findings = findings;
    builder = new ClusterResourceBuilder(cluster, kube.settings());
    writer =
        new OwnedResourceWriter(
            kube.client(), kube.events(), ClusterResourceBuilder.owner(cluster));
    podAnnotator = new PodAnnotator(kube.client());
    statefulSets = new StatefulSetReconciler(kube, cluster);
    claims = new VolumeClaimReconciler(kube, cluster);
  }

  void assignRacks(ClusterObservation seen) {
    podAnnotator.assignRacks(seen.objects().pods().values()).ifPresent(findings::add);
  }

  /** Writes the Secrets, Services and NetworkPolicy, and renders the pools that rest on them. */
  Rendered render(ClusterPlan plan) {
    NodeAccess nodeAccess =
        access.ensure(cluster, plan.facts().clientAccess().orElseThrow(), plan.nodes());
    return new Rendered(
        nodeAccess,
        plan.pools().stream().map(pool -> builder.pool(plan, pool, nodeAccess)).toList());
  }

  Applied apply(ClusterPlan plan, Rendered rendered, ClusterObservation seen) {
    List<NodeState> nodes = seen.objects().states(plan.facts().nodes(plan.names()), seen.reports());
    claims.record(plan.facts(), nodes);
    Map<String, StatefulSet> standing = new HashMap<>();
    for (PoolResources wanted : rendered.pools()) {
      String pool = wanted.pool().name();
      StatefulSetReconciler.Applied applied = statefulSets.apply(wanted, seen.objects());
      Optional.ofNullable(applied.problem()).ifPresent(findings::add);
      if (applied.statefulSet() != null) {
        standing.put(pool, applied.statefulSet());
      } else {
        findings.add(
            Reason.UPDATING,
            "StatefulSet " + plan.names().statefulSet(pool) + " is being created again.");
      }
      nodes.stream()
          .filter(state -> state.node().pool().equals(pool))
          .forEach(state -> podAnnotator.refreshFiles(state, applied.configMap()));
    }
    writer.apply(builder.headlessService(plan.facts()), seen.objects().headless());
    podAnnotator.deleteReplaced(plan.facts(), seen.objects().pods().values());
    status.listeners(rendered.access().listeners());
    Optional.ofNullable(rendered.access().waitingFor())
        .ifPresent(wait -> findings.add(Reason.WAITING_FOR_LISTENERS, wait));
    return new Applied(rendered.pools(), standing, nodes);
  }

  void applyDisruptionBudget(int maxUnavailable) {
    writer.apply(builder.disruptionBudget(maxUnavailable), null);
  }

  /** Brings each StatefulSet to the replicas that were just recorded. */
  void scale(Applied applied, PersistedClusterState facts) {
    for (PoolResources wanted : applied.pools()) {
      StatefulSet set = applied.statefulSets().get(wanted.pool().name());
      int replicas = Objects.requireNonNull(facts.pools().get(wanted.pool().name())).replicas();
      if (set != null && replicas != wanted.pool().facts().replicas()) {
        statefulSets.scale(wanted, set, replicas);
        findings.add(
            Reason.SCALING,
            "Pool %s goes from %d to %d nodes."
                .formatted(wanted.pool().name(), wanted.pool().facts().replicas(), replicas));
      }
    }
  }

  void removePoolsExcept(Set<String> pools, ClusterObservation seen) {
    statefulSets.removeOthers(pools, seen.objects());
  }

  /** What keeps them from being renewed must not keep the disruption budget from being true. */
  void renewCertificates(List<ClusterNode> nodes) {
    try {
      access.renew(cluster, nodes);
    } catch (InvalidAccessException refused) {
      findings.add(Reason.INVALID_SPEC, String.valueOf(refused.getMessage()));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw failure;
      }
      findings.add(
          Reason.NOT_ALLOWED,
          "Kubernetes forbids renewing the certificates: " + failure.getMessage());
    }
  }
}
