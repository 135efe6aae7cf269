package dev.castellan.operator.topic;

import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one loop per KafkaCluster, gives each resource to the loop of its cluster, and answers for
 * the resources that have none.
 */
final class Router implements AutoCloseable {
  private record Route(
      KafkaTopic resource, @Nullable ClusterKey cluster, @Nullable ClusterLoop loop) {}

  private final Kube kube;
  private final KafkaConnections kafka;
  private final Reassignments reassignments;
  private final TopicOwners owners;
  private final Statuses statuses;
  private final Finalizer finalizer;
  private final Map<ClusterKey, ClusterLoop> loops = new HashMap<>();
  private final Map<String, Route> routes = new HashMap<>();
  private final TrafficMetrics traffic = new TrafficMetrics();
  private boolean running;

  Router(Kube kube, KafkaConnections kafka, Reassignments reassignments) {
    this.kube = kube;
    this.kafka = kafka;
    this.reassignments = reassignments;
    owners = new TopicOwners(kube.clusters());
    statuses = new Statuses(kube, owners);
    finalizer = new Finalizer(kube);
  }

  /** Listens first, so as to miss no removal, but answers nothing until every loop is in place. */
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
    String id = Member.idOf(some);
    KafkaTopic resource = kube.topics().get(id).orElse(null);
    Route before = routes.remove(id);
    if (before != null
        && (resource == null
            || !before.resource().getMetadata().getUid().equals(resource.getMetadata().getUid()))) {
      KafkaTopic gone = before.resource();
      statuses.forget(gone);
      // The loop may report on it once more before it hears of this.
      leave(before, () -> statuses.forget(gone));
      before = null;
    }
    if (resource == null) {
      return;
    }
    kube.status().seen(resource);
    ClusterKey cluster = clusterOf(resource, before == null ? null : before.cluster());
    ClusterLoop loop = cluster == null ? null : loops.get(cluster);
    if (before != null && before.loop() != loop) {
      leave(before, () -> {});
    }
    routes.put(id, new Route(resource, cluster, loop));
    if (loop == null) {
      answerAlone(resource, cluster);
    } else {
      finalizer.add(resource);
      loop.offer(resource);
    }
  }

  private static void leave(Route route, Runnable afterwards) {
    if (route.loop() != null) {
      route.loop().withdraw(route.resource(), afterwards);
    }
  }

  private synchronized void clusterChanged(ClusterKey key) {
    if (running) {
      followClusters(false);
      kube.clusters()
          .get(key)
          .ifPresent(
              cluster ->
                  Optional.ofNullable(loops.get(key)).ifPresent(loop -> loop.offer(cluster)));
    }
  }

  private void followClusters(boolean first) {
    Map<ClusterKey, KafkaCluster> clusters =
        kube.clusters().all().stream()
            .collect(Collectors.toMap(ClusterKey::of, cluster -> cluster));
    List<ClusterKey> ended =
        loops.entrySet().stream()
            .filter(loop -> !loop.getValue().serves(clusters.get(loop.getKey())))
            .map(Map.Entry::getKey)
            .toList();
    ended.forEach(key -> Objects.requireNonNull(loops.remove(key)).close());
    List<ClusterLoop> added = new ArrayList<>();
    clusters.forEach(
        (key, cluster) ->
            loops.computeIfAbsent(
                key,
                any -> {
                  ClusterLoop loop =
                      new ClusterLoop(
                          kube,
                          kafka,
                          reassignments,
                          statuses,
                          owners,
                          finalizer,
                          traffic,
                          cluster);
                  added.add(loop);
                  return loop;
                }));
    if (first || !ended.isEmpty() || !added.isEmpty()) {
      kube.topics().all().forEach(this::changed);
      added.forEach(ClusterLoop::start);
    }
  }

  /**
   * A resource is bound for good once it has a topic; until then a mistyped reference can be
   * corrected.
   */
  private @Nullable ClusterKey clusterOf(KafkaTopic resource, @Nullable ClusterKey routedTo) {
    String namespace = resource.getMetadata().getNamespace();
    KafkaTopicStatus status = statuses.latest(resource);
    if (status.topicId() != null && status.cluster() != null) {
      return ClusterKey.of(status.cluster(), namespace);
    }
    if (resource.spec().cluster() != null) {
      return ClusterKey.of(resource.spec().cluster(), namespace);
    }
    if (routedTo != null && loops.containsKey(routedTo)) {
      return routedTo;
    }
    List<ClusterKey> local = localClusters(namespace);
    return local.size() == 1 ? local.get(0) : null;
  }

  private List<ClusterKey> localClusters(String namespace) {
    return loops.keySet().stream().filter(key -> key.namespace().equals(namespace)).toList();
  }

  private void answerAlone(KafkaTopic resource, @Nullable ClusterKey cluster) {
    if (resource.isMarkedForDeletion()) {
      if (Finalizer.isOn(resource) && statuses.latest(resource).topicId() != null) {
        kube.events()
            .normal(
                resource,
                "Retained",
                "KafkaCluster %s is gone, so topic %s stays wherever its data is."
                    .formatted(cluster, resource.topicName()));
      }
      finalizer.remove(resource);
      return;
    }
    String namespace = resource.getMetadata().getNamespace();
    List<String> local = localClusters(namespace).stream().map(ClusterKey::name).sorted().toList();
    if (cluster != null) {
      statuses.explain(
          resource,
          cluster,
          Reason.CLUSTER_NOT_FOUND,
          kube.settings().watches(cluster.namespace())
              ? "KafkaCluster %s does not exist. Apply it, and this goes ahead by itself, or correct spec.cluster."
                  .formatted(cluster)
              : "KafkaCluster %s is in a namespace that this operator does not watch. Add the namespace to its install, or correct spec.cluster."
                  .formatted(cluster));
    } else if (local.isEmpty()) {
      statuses.explain(
          resource,
          null,
          Reason.CLUSTER_NOT_FOUND,
          "Namespace %s has no KafkaCluster. Apply one, and this goes ahead by itself, or name one elsewhere in spec.cluster."
              .formatted(namespace));
    } else {
      statuses.explain(
          resource,
          null,
          Reason.INVALID_SPEC,
          "spec.cluster is missing and namespace %s has several KafkaClusters. Set spec.cluster.name to one of %s."
              .formatted(namespace, String.join(", ", local)));
    }
  }

  @Override
  public synchronized void close() {
    running = false;
    loops.values().forEach(ClusterLoop::close);
    loops.clear();
  }
}
