package dev.castellan.operator.cluster.resources;

import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the pods of one pool may run.
 *
 * @param rackKey the node label over which they must spread; without one they only prefer to
 */
record PodPlacement(String cluster, Pool pool, boolean ephemeral, @Nullable String rackKey) {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String HOST = "kubernetes.io/hostname";
  private static final String PREFERRED = "ScheduleAnyway";

  /**
   * Hosts are spread by anti-affinity: the scheduler ignores every soft spread constraint on a node
   * that lacks the label of one.
   */
  Affinity affinity() {
    AffinityBuilder affinity =
        new AffinityBuilder()
            .withNewPodAntiAffinity()
            .addNewPreferredDuringSchedulingIgnoredDuringExecution()
            .withWeight(100)
            .withNewPodAffinityTerm()
            .withTopologyKey(HOST)
            .withLabelSelector(peers(firstRole()))
            .endPodAffinityTerm()
            .endPreferredDuringSchedulingIgnoredDuringExecution()
            .endPodAntiAffinity();
    if (rackKey != null && pool.has(Pool.Role.BROKER)) {
      affinity
          .withNewNodeAffinity()
          .withNewRequiredDuringSchedulingIgnoredDuringExecution()
          .addNewNodeSelectorTerm()
          .addNewMatchExpression()
          .withKey(rackKey)
          .withOperator("Exists")
          .endMatchExpression()
          .endNodeSelectorTerm()
          .endRequiredDuringSchedulingIgnoredDuringExecution()
          .endNodeAffinity();
    }
    return affinity.build();
  }

  /**
   * A pod that gets a volume waits for a zone that is cordoned or down, since it would stay where
   * it starts. Other domains, such as hosts, count only if the pod tolerates them: a tainted Node
   * is usual, and would hold back every pod beyond one for each host. There is no minDomains, which
   * would also hold back a pod that is restricted to its volume's zone.
   */
  List<TopologySpreadConstraint> constraints() {
    if (rackKey == null) {
      return List.of(spread(ZONE, PREFERRED, firstRole()));
    }
    TopologySpreadConstraint required = spread(rackKey, "DoNotSchedule", firstRole());
    required.setNodeTaintsPolicy(ZONE.equals(rackKey) && !ephemeral ? "Ignore" : "Honor");
    // Kubernetes allows one required constraint for each key.
    return pool.has(Pool.Role.CONTROLLER) && pool.has(Pool.Role.BROKER)
        ? List.of(required, spread(rackKey, PREFERRED, Pool.Role.BROKER))
        : List.of(required);
  }

  static String roleLabel(Pool.Role role) {
    return role == Pool.Role.CONTROLLER ? Labels.CONTROLLER : Labels.BROKER;
  }

  private Pool.Role firstRole() {
    return pool.has(Pool.Role.CONTROLLER) ? Pool.Role.CONTROLLER : Pool.Role.BROKER;
  }

  private TopologySpreadConstraint spread(String key, String whenUnsatisfiable, Pool.Role role) {
    return new TopologySpreadConstraintBuilder()
        .withTopologyKey(key)
        .withMaxSkew(1)
        .withWhenUnsatisfiable(whenUnsatisfiable)
        .withLabelSelector(peers(role))
        .build();
  }

  /** The pods, of any pool, that should not fail together with this one. */
  private LabelSelector peers(Pool.Role role) {
    return new LabelSelectorBuilder()
        .addToMatchLabels(Labels.CLUSTER, cluster)
        .addToMatchLabels(roleLabel(role), "true")
        .build();
  }
}
