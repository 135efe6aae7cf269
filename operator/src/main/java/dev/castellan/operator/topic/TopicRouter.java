package dev.castellan.operator.topic;

import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.topic.apply.TopicFinalizer;
import dev.castellan.operator.topic.report.ReasonGauges;
import dev.castellan.operator.topic.report.TopicStatusBuilder;
import dev.castellan.operator.topic.report.TrafficMetrics;
import dev.castellan.operator.topic.state.TopicOwnerIndex;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one controller per KafkaCluster, gives each resource to the controller of its cluster, and
 * answers for the resources that have none.
 */
final class TopicRouter implements AutoCloseable {
  private record Route(
      KafkaTopic resource, @Nullable ClusterKey cluster, @Nullable TopicController controller) {}

  private final Kube kube;
  private final KafkaConnections kafka;
  private final MarkerCaches markers;
  private final ReplicaMover reassignments;
  private final TopicOwnerIndex owners;
  private final TopicStatusBuilder statuses;
  private final TopicFinalizer finalizer;
  private final Map<ClusterKey, TopicController> controllers = new HashMap<>();
  private final Map<String, Route> routes = new HashMap<>();
  private final TrafficMetrics traffic = new TrafficMetrics();
  private boolean running;

  TopicRouter(Kube kube, KafkaConnections kafka, MarkerCaches markers, ReplicaMover reassignments) {
    this.kube = kube;
    this.kafka = kafka;
    this.markers = markers;
    this.reassignments = reassignments;
    owners = new TopicOwnerIndex(kube.clusters());
    statuses =
        new TopicStatusBuilder(
            kube.clock(), kube.status(), owners, new ReasonGauges(kube.meters(), kube.clusters()));
    finalizer = new TopicFinalizer(kube.client(), kube.writes(), kube.topics());
  }

  /** Listens first, so as to miss no removal, but reports nothing until all controllers exist. */
  void start() {
    kube.meters().getPrometheusRegistry().register(traffic);
    kube.topics().onChange(this::changed);
    kube.clusters().onChange(this::clusterChanged);
    synchronized (this) {
      running = true;
      owners.load(kube.topics().all());
      followClusters(true);
    }
  }

  private synchronized void changed(KafkaTopic some) {
    if (!running) {
      return;
    }
    String id = ResourceCache.idOf(some);
    KafkaTopic resource = kube.topics().get(id).orElse(null);
    Route before = routes.remove(id);
    if (before != null
        && (resource == null
            || !before.resource().getMetadata().getUid().equals(resource.getMetadata().getUid()))) {
      KafkaTopic gone = before.resource();
      statuses.forget(gone);
      // The controller may report on it once more before it hears of this.
      withdraw(before, () -> statuses.forget(gone));
      before = null;
    }
    if (resource == null) {
      return;
    }
    kube.status().seen(resource);
    ClusterKey cluster = clusterOf(resource, before == null ? null : before.cluster());
    TopicController controller = cluster == null ? null : controllers.get(cluster);
    if (before != null && before.controller() != controller) {
      withdraw(before, () -> {});
    }
    routes.put(id, new Route(resource, cluster, controller));
    if (controller == null) {
      reportWithoutCluster(resource, cluster);
    } else {
      finalizer.add(resource);
      controller.offer(resource);
    }
  }

  private static void withdraw(Route route, Runnable afterwards) {
    if (route.controller() != null) {
      route.controller().withdraw(route.resource(), afterwards);
    }
  }

  private synchronized void clusterChanged(ClusterKey key) {
    if (running) {
      followClusters(false);
      TopicController controller = controllers.get(key);
      if (controller != null) {
        kube.clusters().get(key).ifPresent(controller::offer);
      }
    }
  }

  private void followClusters(boolean first) {
    Map<ClusterKey, KafkaCluster> clusters = new HashMap<>();
    kube.clusters().all().forEach(cluster -> clusters.put(ClusterKey.of(cluster), cluster));
    List<ClusterKey> ended = new ArrayList<>(controllers.keySet());
    ended.removeIf(key -> Objects.requireNonNull(controllers.get(key)).serves(clusters.get(key)));
    ended.forEach(key -> Objects.requireNonNull(controllers.remove(key)).close());
    List<TopicController> added = new ArrayList<>();
    clusters.keySet().removeAll(controllers.keySet());
    for (KafkaCluster cluster : clusters.values()) {
      MarkerCache cache = markers.of(cluster);
      TopicController controller =
          new TopicController(
              kube, kafka, reassignments, statuses, finalizer, traffic, cluster, cache);
      controllers.put(ClusterKey.of(cluster), controller);
      added.add(controller);
    }
    if (first || !ended.isEmpty() || !added.isEmpty()) {
      kube.topics().all().forEach(this::changed);
      added.forEach(TopicController::start);
    }
  }

  /** A mistyped reference can be corrected until the resource has a topic, and never after. */
  private @Nullable ClusterKey clusterOf(KafkaTopic resource, @Nullable ClusterKey routedTo) {
    String namespace = resource.getMetadata().getNamespace();
    KafkaTopicStatus status = statuses.latest(resource);
    if (status.topicId() != null && status.cluster() != null) {
      return ClusterKey.of(status.cluster(), namespace);
    }
    if (resource.spec().cluster() != null) {
      return ClusterKey.of(resource.spec().cluster(), namespace);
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

  private void reportWithoutCluster(KafkaTopic resource, @Nullable ClusterKey cluster) {
    if (resource.isMarkedForDeletion()) {
      if (TrackedTopic.hasFinalizer(resource) && statuses.latest(resource).topicId() != null) {
        String message = "KafkaCluster %s is gone, so topic %s stays wherever its data is.";
        kube.events()
            .normal(resource, "Retained", message.formatted(cluster, resource.topicName()));
      }
      finalizer.remove(resource);
      return;
    }
    String namespace = resource.getMetadata().getNamespace();
    List<String> local = localClusters(namespace).stream().map(ClusterKey::name).sorted().toList();
    Reason reason = Reason.CLUSTER_NOT_FOUND;
    String message;
    if (cluster != null) {
      message =
          kube.settings().watches(cluster.namespace())
              ? "KafkaCluster %s does not exist. Apply it, and this goes ahead by itself, or correct spec.cluster."
                  .formatted(cluster)
              : "KafkaCluster %s is in a namespace that this operator does not watch. Add the namespace to its install, or correct spec.cluster."
                  .formatted(cluster);
    } else if (local.isEmpty()) {
      message =
          "Namespace %s has no KafkaCluster. Apply one, and this goes ahead by itself, or name one elsewhere in spec.cluster."
              .formatted(namespace);
    } else {
      reason = Reason.INVALID_SPEC;
      message =
          "spec.cluster is missing and namespace %s has several KafkaClusters. Set spec.cluster.name to one of %s."
              .formatted(namespace, String.join(", ", local));
    }
    statuses.explain(resource, cluster, reason, message, null);
  }

  @Override
  public synchronized void close() {
    running = false;
    controllers.values().forEach(TopicController::close);
    controllers.clear();
  }
}
