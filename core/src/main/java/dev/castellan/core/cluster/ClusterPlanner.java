package dev.castellan.core.cluster;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerValidation;
import dev.castellan.core.access.OAuthListeners;
import dev.castellan.core.access.SuperUserNames;
import dev.castellan.core.cluster.PersistedClusterState.PersistedPool;
import dev.castellan.core.text.LabelSyntax;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Checks a spec against itself and against what the cluster remembers. */
public final class ClusterPlanner {
  private ClusterPlanner() {}

  /**
   * Plans a cluster that Castellan runs.
   *
   * @param known null for a new cluster
   * @param sizes for each pool that has a StatefulSet, the volume size that it asks for now
   * @throws SpecRefusedException if any part of the spec cannot work
   */
  public static ClusterPlan plan(
      KafkaCluster cluster,
      @Nullable PersistedClusterState known,
      Map<String, Quantity> sizes,
      Supplier<String> newClusterId) {
    KafkaClusterSpec spec = cluster.spec();
    ClusterNames names = ClusterNames.of(cluster);
    String version =
        KafkaVersions.version(spec, known == null ? KafkaVersions.DEFAULT : known.version());
    String metadataVersion =
        KafkaVersions.metadataVersion(
            spec, version, known == null ? null : known.metadataVersion());
    SortedMap<String, PersistedPool> storedPools =
        new TreeMap<>(known == null ? Map.of() : known.pools());
    List<PoolPlan> pools =
        PoolPlanner.plan(
            names, Objects.requireNonNullElse(spec.pools(), List.of()), storedPools, sizes);
    pools.forEach(pool -> storedPools.put(pool.name(), pool.persisted()));
    List<ClusterNode> wanted =
        pools.stream()
            .flatMap(
                pool -> pool.persisted().nodes(names, pool.name(), pool.spec().replicas()).stream())
            .toList();

    int brokers = (int) wanted.stream().filter(ClusterNode::broker).count();
    PersistedClusterState state =
        known != null
            ? withRaisedFactor(known.with(version, storedPools), brokers)
            : new PersistedClusterState(
                1,
                names.cluster(),
                newClusterId.get(),
                founder(wanted),
                null,
                version,
                metadataVersion,
                BrokerSettings.defaults(brokers),
                storedPools,
                new TreeSet<>(),
                null);
    Integer founder = state.founder();
    if (founder != null && wanted.stream().noneMatch(node -> node.id() == founder)) {
      throw new SpecRefusedException(
          ("spec.pools no longer has node %d, which founds the quorum. Keep it until the cluster has been Ready once, "
                  + "or delete the KafkaCluster and its claims, free their volumes, which destroys what they hold, and apply it again.")
              .formatted(founder));
    }
    checkRack(spec.rack());
    BrokerSettings settings = BrokerSettings.of(spec.config(), state.defaults(), version);
    settings.replication().checkFits(brokers);
    SecretSettings.check(spec);
    SuperUserNames.check(spec);
    ClusterPlan plan =
        new ClusterPlan(
            names, state, metadataVersion, pools, settings, LogLevels.of(spec.logging()));
    checkListeners(plan, spec);
    OAuthListeners.check(ClientListener.of(spec));
    return plan;
  }

  /**
   * At once, so that the new nodes start with it and need no restart. Lowering it waits until the
   * topics are known to fit on fewer brokers.
   */
  private static PersistedClusterState withRaisedFactor(PersistedClusterState state, int brokers) {
    ReplicationDefaults now = ReplicationDefaults.of(state.defaults());
    int factor = ReplicationDefaults.forBrokers(brokers).factor();
    return factor > now.factor()
        ? state.withDefaults(new ReplicationDefaults(factor, now.minIsr()))
        : state;
  }

  /** The node that founds the quorum of a new cluster. */
  public static int founder(List<ClusterNode> nodes) {
    return nodes.stream()
        .filter(ClusterNode::controller)
        .mapToInt(ClusterNode::id)
        .min()
        .orElseThrow();
  }

  /** A cluster id that no command line takes for an option. */
  public static String randomClusterId() {
    return Uuid.randomUuid().toString();
  }

  private static void checkListeners(ClusterPlan plan, KafkaClusterSpec spec) {
    List<String> problems =
        ListenerValidation.problems(
            plan.names(),
            ClientListener.of(spec),
            plan.nodes().stream().filter(ClusterNode::broker).map(ClusterNode::id).toList());
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
  }

  private static void checkRack(KafkaClusterSpec.@Nullable Rack rack) {
    if (rack != null && !LabelSyntax.isKey(rack.topologyKey())) {
      throw new SpecRefusedException(
          "spec.rack.topologyKey is no label key. Name a label of the Kubernetes nodes, such as topology.kubernetes.io/zone.");
    }
  }
}
