package dev.castellan.core.cluster;

import dev.castellan.core.cluster.PersistedClusterState.PersistedPool;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks {@code spec.pools}, and gives each new pool its node ids. The CRD repeats the rules that
 * need no memory, to refuse at apply time.
 */
final class PoolPlanner {
  /** Kubernetes appends 11 characters to make the pods' revision label, which may have 63. */
  private static final int MAX_STATEFUL_SET_NAME = 52;

  private static final int IDS_PER_POOL = 1000;
  private static final long MIN_HEAP = 128L << 20;

  private PoolPlanner() {}

  static List<PoolPlan> plan(
      ClusterNames names,
      List<Pool> specs,
      Map<String, PersistedPool> known,
      Map<String, Quantity> sizes) {
    checkNamesAndRoles(names, specs);
    checkQuorumOutlivesARestart(specs);
    Set<Integer> takenThousands = new HashSet<>();
    Stream.concat(
            known.values().stream().map(PersistedPool::firstNodeId),
            specs.stream().map(Pool::firstNodeId).filter(Objects::nonNull))
        .forEach(first -> takenThousands.add(first / IDS_PER_POOL));
    List<PoolPlan> pools = new ArrayList<>();
    for (Pool spec : specs) {
      PersistedPool stored = known.get(spec.name());
      if (stored == null) {
        Integer first = spec.firstNodeId();
        stored =
            new PersistedPool(
                first != null ? first : takeFreeThousand(takenThousands),
                spec.roles(),
                isEphemeral(spec),
                spec.replicas());
      }
      PoolPlan pool = new PoolPlan(spec, stored, false, !known.containsKey(spec.name()));
      checkUnchanged(spec, stored);
      checkSize(pool, sizes.get(spec.name()));
      checkMemory(pool);
      pools.add(pool);
    }
    known.forEach(
        (name, stored) -> {
          if ((stored.replicas() > 0 || sizes.containsKey(name))
              && specs.stream().noneMatch(spec -> spec.name().equals(name))) {
            pools.add(
                new PoolPlan(
                    new Pool(name, stored.roles(), 0, stored.firstNodeId(), null, null, null),
                    stored,
                    true,
                    false));
          }
        });
    checkIds(pools);
    return List.copyOf(pools);
  }

  private static void checkNamesAndRoles(ClusterNames names, List<Pool> specs) {
    if (!names.cluster().matches("[a-z]([-a-z0-9]*[a-z0-9])?")) {
      throw new SpecRefusedException(
          "metadata.name becomes part of Service names, so it must start with a letter and hold only lower-case letters, digits and '-'. Choose another name.");
    }
    for (Pool.Role role : Pool.Role.values()) {
      if (specs.stream().noneMatch(spec -> spec.replicas() > 0 && spec.has(role))) {
        String word = role.name().toLowerCase(Locale.ROOT);
        throw new SpecRefusedException(
            "spec.pools has no %s. Give the %s role to a pool with at least one replica."
                .formatted(word, word));
      }
    }
    Set<String> seen = new HashSet<>();
    for (Pool spec : specs) {
      if (!seen.add(spec.name())) {
        throw refuse(spec, "name", "is used twice. Rename one of the pools.");
      }
      String statefulSet = names.statefulSet(spec.name());
      if (statefulSet.length() > MAX_STATEFUL_SET_NAME) {
        throw refuse(
            spec,
            "name",
            "makes the StatefulSet's name %s longer than %d characters. Shorten it or metadata.name."
                .formatted(statefulSet, MAX_STATEFUL_SET_NAME));
      }
    }
  }

  /** A lone controller may lose its log only in a cluster that keeps no data and so starts over. */
  private static void checkQuorumOutlivesARestart(List<Pool> specs) {
    List<Pool> used = specs.stream().filter(spec -> spec.replicas() > 0).toList();
    List<Pool> controllers = used.stream().filter(spec -> spec.has(Pool.Role.CONTROLLER)).toList();
    int voters = controllers.stream().mapToInt(Pool::replicas).sum();
    if (voters >= 3 || (voters == 1 && used.stream().allMatch(PoolPlanner::isEphemeral))) {
      return;
    }
    for (Pool spec : controllers) {
      if (isEphemeral(spec)) {
        throw refuse(
            spec,
            "storage.ephemeral",
            "loses a controller's log at every restart, which a quorum of %d cannot survive. Use 3 controllers, or give them volumes."
                .formatted(voters));
      }
    }
  }

  private static int takeFreeThousand(Set<Integer> taken) {
    int thousand = 0;
    while (!taken.add(thousand)) {
      thousand++;
    }
    return thousand * IDS_PER_POOL;
  }

  private static void checkUnchanged(Pool spec, PersistedPool stored) {
    if (!Set.copyOf(spec.roles()).equals(Set.copyOf(stored.roles()))) {
      throw immutable(spec, "roles", stored.roles().toString().toLowerCase(Locale.ROOT));
    }
    Integer first = spec.firstNodeId();
    if (first != null && first != stored.firstNodeId()) {
      throw immutable(spec, "firstNodeId", stored.firstNodeId());
    }
    if (isEphemeral(spec) != stored.ephemeral()) {
      throw immutable(spec, "storage.ephemeral", stored.ephemeral());
    }
  }

  private static SpecRefusedException immutable(Pool spec, String field, Object was) {
    return refuse(
        spec,
        field,
        "was %s at creation and cannot change. Set it back; to change it, add a pool under a new name and remove this one."
            .formatted(was));
  }

  private static void checkSize(PoolPlan pool, @Nullable Quantity current) {
    Quantity size;
    try {
      size = pool.size();
      if (size.getNumericalAmount().longValue() < 1 << 20) {
        throw refuse(
            pool.spec(),
            "storage.size",
            "is " + size + ", which is less than a mebibyte. Give it a unit, as in 10Gi.");
      }
    } catch (IllegalArgumentException | ArithmeticException unreadable) {
      throw refuse(pool.spec(), "storage.size", "is no Kubernetes quantity. Write it like 10Gi.");
    }
    if (current != null && size.compareTo(current) < 0) {
      throw refuse(
          pool.spec(),
          "storage.size",
          "is %s but the volumes have %s, and Kubernetes cannot shrink a volume. Set it to %s, or add a pool with smaller volumes and remove this one."
              .formatted(size, current, current));
    }
  }

  private static void checkMemory(PoolPlan pool) {
    try {
      if (new NodeResources(pool.spec().resources(), List.of()).heapBytes() < MIN_HEAP) {
        throw refuse(
            pool.spec(),
            "resources",
            "gives Kafka less than 256Mi of memory, in which it cannot start. Raise it; 1Gi suits a small cluster.");
      }
    } catch (IllegalArgumentException | ArithmeticException unreadable) {
      throw refuse(
          pool.spec(),
          "resources",
          "has an amount of memory that is no Kubernetes quantity. Write it like 2Gi.");
    }
  }

  private static void checkIds(List<PoolPlan> pools) {
    List<PoolPlan> byId =
        pools.stream()
            .filter(pool -> pool.span() > 0)
            .sorted(Comparator.comparingInt(pool -> pool.persisted().firstNodeId()))
            .toList();
    for (int i = 1; i < byId.size(); i++) {
      PoolPlan lower = byId.get(i - 1);
      int first = byId.get(i).persisted().firstNodeId();
      if (lower.persisted().firstNodeId() + lower.span() > first) {
        throw new SpecRefusedException(
            "spec.pools gives node id %d to both %s and %s. Lower the replicas of %s, or give the newer pool another firstNodeId."
                .formatted(first, lower.name(), byId.get(i).name(), lower.name()));
      }
    }
  }

  static boolean isEphemeral(Pool spec) {
    Pool.Storage storage = spec.storage();
    return storage != null && Boolean.TRUE.equals(storage.ephemeral());
  }

  private static SpecRefusedException refuse(Pool pool, String field, String problem) {
    return new SpecRefusedException("spec.pools[" + pool.name() + "]." + field + " " + problem);
  }
}
