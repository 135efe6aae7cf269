package dev.castellan.core.cluster;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool as it should be.
 *
 * @param spec for a pool that left the spec, a placeholder with no replicas
 * @param leaving whether it left the spec and still has nodes to drain
 */
public record PoolPlan(Pool spec, PersistedClusterState.PersistedPool persisted, boolean leaving) {
  private static final String DEFAULT_SIZE = "10Gi";
  private static final long GIB = 1L << 30;

  /** More heap only takes memory from the page cache, which is what Kafka lives on. */
  private static final long MAX_HEAP = 6 * GIB;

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

  /** Half the memory limit, or failing that half the request; 1 GiB with neither. */
  public long heapBytes() {
    ResourceRequirements resources = spec.resources();
    if (resources == null) {
      return GIB;
    }
    return Stream.of(resources.getLimits(), resources.getRequests())
        .filter(Objects::nonNull)
        .map(amounts -> amounts.get("memory"))
        .filter(Objects::nonNull)
        .findFirst()
        .map(memory -> Math.min(MAX_HEAP, memory.getNumericalAmount().longValue() / 2))
        .orElse(GIB);
  }
}
