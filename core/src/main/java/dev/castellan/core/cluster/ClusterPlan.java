package dev.castellan.core.cluster;

import dev.castellan.crds.cluster.ClusterNames;
import java.util.List;
import java.util.Map;

/**
 * A spec that was checked whole, with every default filled in.
 *
 * @param persisted to be recorded before anything else is done
 * @param metadataVersion the one to reach; {@code persisted} has the one in force
 * @param logging levels by logger name
 */
public record ClusterPlan(
    ClusterNames names,
    PersistedClusterState persisted,
    String metadataVersion,
    List<PoolPlan> pools,
    BrokerSettings settings,
    Map<String, String> logging) {
  /** The nodes that run now, and those that the spec adds. */
  public List<ClusterNode> nodes() {
    return pools.stream().flatMap(pool -> pool.nodes(names).stream()).toList();
  }

  public ClusterPlan withPersisted(PersistedClusterState next) {
    return new ClusterPlan(names, next, metadataVersion, pools, settings, logging);
  }
}
