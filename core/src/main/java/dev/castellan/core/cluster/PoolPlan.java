package dev.castellan.core.cluster;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pool as it should be.
 *
 * @param spec for a pool that left the spec, a placeholder with no replicas
 * @param leaving whether it left the spec and still has nodes to drain
 * @param isNew whether the cluster has no record of it yet
 */
public record PoolPlan(
    Pool spec, PersistedClusterState.PersistedPool persisted, boolean leaving, boolean isNew) {
  private static final String DEFAULT_SIZE = "10Gi";

  public String name() {
    return spec.name();
  }

  /** The nodes that run now, and those that the spec adds. */
  public List<ClusterNode> nodes(ClusterNames names) {
    return persisted.nodes(names, name(), span());
  }

  int span() {
    return Math.max(spec.replicas(), persisted.replicas());
  }

  public Quantity size() {
    Pool.Storage storage = spec.storage();
    return new Quantity(
        storage == null ? DEFAULT_SIZE : Objects.requireNonNullElse(storage.size(), DEFAULT_SIZE));
  }

  public @Nullable String storageClass() {
    Pool.Storage storage = spec.storage();
    return storage == null ? null : storage.className();
  }
}
