package dev.castellan.operator.batch;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.MissingCluster;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link BatchController} per KafkaCluster, and gives each resource of a kind to that of
 * its cluster. A resource without a cluster gets a status that says so, and loses its finalizer
 * when it is deleted.
 */
public final class BatchRouter<R extends CustomResource<?, ?>> implements AutoCloseable {
  /** What differs between kinds. It is called on the informers' threads, and must not block. */
  public interface Kind<R> {
    /** The cluster in a resource's status or spec. Null means the only one in its namespace. */
    @Nullable ClusterRef clusterRef(R resource);

    /** A cluster that is not accepted counts as missing. */
    default boolean accepts(KafkaCluster cluster) {
      return true;
    }

    void reportWithoutCluster(
        R resource, @Nullable ClusterKey cluster, Reason reason, String message);

    /** Called before such a resource loses its finalizer. */
    default void deletedWithoutCluster(R resource, @Nullable ClusterKey cluster) {}

    /** Frees what is remembered of a resource that is gone. Its controller calls this again. */
    void forget(R resource);
  }

  private record Route<R>(
      R resource, @Nullable ClusterKey cluster, @Nullable BatchController<R, ?> controller) {}

  private final OperatorSettings settings;
  private final ClusterCache clusters;
  private final ResourceCache<R> resources;
  private final StatusWriter status;
  private final FinalizerWriter<R> finalizer;
  private final Kind<R> kind;
  private final Function<KafkaCluster, BatchController<R, ?>> newController;
  private final Map<ClusterKey, BatchController<R, ?>> controllers = new HashMap<>();
  private final Map<String, Route<R>> routes = new HashMap<>();
  private boolean running;

  /** Listens from now on, to miss no removal. */
  public BatchRouter(
      OperatorSettings settings,
      ClusterCache clusters,
      ResourceCache<R> resources,
      StatusWriter status,
      FinalizerWriter<R> finalizer,
      Kind<R> kind,
      Function<KafkaCluster, BatchController<R, ?>> newController) {
    this.settings = settings;
    this.clusters = clusters;
    this.resources = resources;
    this.status = status;
    this.finalizer = finalizer;
    this.kind = kind;
    this.newController = newController;
    resources.onChange(resource -> route(ResourceCache.idOf(resource)));
    clusters.onChange(this::clusterChanged);
  }

  /** Nothing is reported before this, since a cluster without a controller counts as missing. */
  public synchronized void start() {
    running = true;
    updateControllers(true);
  }

  /**
   * Gives the cache's copy of a resource to its controller, or withdraws one that is gone.
   *
   * @param id "namespace/name"
   */
  public synchronized void route(String id) {
    if (!running) {
      return;
    }
    R resource = resources.get(id).orElse(null);
    Route<R> before = routes.remove(id);
    if (before != null
        && (resource == null
            || !before.resource().getMetadata().getUid().equals(resource.getMetadata().getUid()))) {
      R gone = before.resource();
      kind.forget(gone);
      // The controller may report on it once more before it hears of this.
      withdraw(before, () -> kind.forget(gone));
      before = null;
    }
    if (resource == null) {
      return;
    }
    status.seen(resource);
    ClusterKey cluster = clusterOf(resource, before == null ? null : before.cluster());
    BatchController<R, ?> controller = cluster == null ? null : controllers.get(cluster);
    if (before != null && before.controller() != controller) {
      withdraw(before, () -> {});
    }
    routes.put(id, new Route<>(resource, cluster, controller));
    if (controller != null) {
      controller.offer(resource);
    } else if (resource.isMarkedForDeletion()) {
      kind.deletedWithoutCluster(resource, cluster);
      finalizer.remove(
          resource,
          failure ->
              kind.reportWithoutCluster(resource, cluster, failure.reason(), failure.message()));
    } else {
      explainMissingCluster(resource, cluster);
    }
  }

  public synchronized Optional<BatchController<R, ?>> controllerOf(KafkaCluster cluster) {
    BatchController<R, ?> controller = controllers.get(ClusterKey.of(cluster));
    return controller != null && controller.serves(cluster)
        ? Optional.of(controller)
        : Optional.empty();
  }

  private void withdraw(Route<R> route, Runnable afterwards) {
    BatchController<R, ?> controller = route.controller();
    if (controller != null) {
      controller.inbox.add(() -> controller.untrack(route.resource()));
      controller.inbox.add(afterwards);
    }
  }

  private synchronized void clusterChanged(ClusterKey key) {
    if (running) {
      updateControllers(false);
      BatchController<R, ?> controller = controllers.get(key);
      if (controller != null) {
        clusters
            .get(key)
            .ifPresent(now -> controller.inbox.add(() -> controller.clusterChanged(now)));
      }
    }
  }

  /** A controller starts with all its resources, since they may compete for names in Kafka. */
  private void updateControllers(boolean first) {
    Map<ClusterKey, KafkaCluster> wanted = new HashMap<>();
    clusters.all().stream()
        .filter(kind::accepts)
        .forEach(one -> wanted.put(ClusterKey.of(one), one));
    List<ClusterKey> ended = new ArrayList<>(controllers.keySet());
    ended.removeIf(key -> Objects.requireNonNull(controllers.get(key)).serves(wanted.get(key)));
    ended.forEach(key -> Objects.requireNonNull(controllers.remove(key)).close());
    wanted.keySet().removeAll(controllers.keySet());
    wanted.forEach((key, cluster) -> controllers.put(key, newController.apply(cluster)));
    if (first || !ended.isEmpty() || !wanted.isEmpty()) {
      resources.all().forEach(resource -> route(ResourceCache.idOf(resource)));
      wanted.keySet().forEach(key -> Objects.requireNonNull(controllers.get(key)).start());
    }
  }

  /** A resource that names no cluster keeps the one it has when its namespace gets a second. */
  private @Nullable ClusterKey clusterOf(R resource, @Nullable ClusterKey routedTo) {
    String namespace = resource.getMetadata().getNamespace();
    ClusterRef named = kind.clusterRef(resource);
    if (named != null) {
      return ClusterKey.of(named, namespace);
    }
    if (routedTo != null && controllers.containsKey(routedTo)) {
      return routedTo;
    }
    List<ClusterKey> local = localClusters(namespace);
    return local.size() == 1 ? local.get(0) : null;
  }

  private List<ClusterKey> localClusters(String namespace) {
    return controllers.keySet().stream().filter(key -> key.namespace().equals(namespace)).toList();
  }

  private void explainMissingCluster(R resource, @Nullable ClusterKey cluster) {
    String namespace = resource.getMetadata().getNamespace();
    List<String> local = localClusters(namespace).stream().map(ClusterKey::name).sorted().toList();
    ReadyCondition why = MissingCluster.explain(settings, namespace, cluster, local);
    kind.reportWithoutCluster(resource, cluster, why.reason(), why.message());
  }

  @Override
  public synchronized void close() {
    running = false;
    controllers.values().forEach(BatchController::close);
    controllers.clear();
  }
}
