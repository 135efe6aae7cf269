package dev.castellan.operator.topic;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.batch.BatchRouter;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.RestoreTargets;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.PodFinder;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.topic.deletion.DeletionCleaner;
import dev.castellan.operator.topic.report.ReasonGauges;
import dev.castellan.operator.topic.report.SizeAndLagMetrics;
import dev.castellan.operator.topic.report.TopicStatusBuilder;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TopicOwnerIndex;
import dev.castellan.operator.topic.state.TrackedTopic;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Starts the topic feature. Each cluster's controller queues and retries by itself, so the SDK's
 * reconcilers would only add a thread switch and a record per resource.
 */
public final class TopicFeature implements RestoreTargets, AutoCloseable {
  private final BatchRouter<KafkaTopic> router;

  private TopicFeature(BatchRouter<KafkaTopic> router) {
    this.router = router;
  }

  public static TopicFeature start(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      PrometheusMeterRegistry meters,
      LeaderLease leadership,
      ClusterCache clusters,
      ResourceCache<KafkaTopic> topics,
      NamespaceCache namespaces,
      ApiWriteQueue writes,
      StatusWriter status,
      EventRecorder events,
      PodFinder pods,
      KafkaConnections kafka,
      LagReaderFactory lags,
      MarkerCaches markers,
      ReassignmentService reassignments,
      BackupStore backups) {
    var owners = new TopicOwnerIndex(clusters);
    var gauges = new ReasonGauges(meters, clusters);
    var statuses = new TopicStatusBuilder(clock, status, owners, gauges);
    var finalizer = new FinalizerWriter<>(TrackedTopic.FINALIZER, client, writes, topics);
    var traffic = new SizeAndLagMetrics(settings, clusters);
    meters.getPrometheusRegistry().register(traffic);
    Function<TopicControllerState, DeletionCleaner> newCleaner =
        state ->
            new DeletionCleaner(
                markers.deletedTopics(),
                client,
                settings,
                clock,
                meters,
                leadership,
                namespaces,
                events,
                pods,
                kafka,
                backups,
                state);
    Predicate<RestoreId> restoreExists =
        restore -> !settings.watches(restore.namespace()) || exists(client, restore);
    var router =
        new BatchRouter<>(
            settings,
            clusters,
            topics,
            status,
            finalizer,
            new TopicKind(statuses, events),
            cluster ->
                new TopicController(
                    client,
                    clock,
                    meters,
                    namespaces,
                    writes,
                    status,
                    events,
                    kafka,
                    lags,
                    reassignments,
                    statuses,
                    finalizer,
                    traffic,
                    newCleaner,
                    backups,
                    restoreExists,
                    cluster,
                    markers.of(cluster)));
    owners.load(topics.all());
    router.start();
    return new TopicFeature(router);
  }

  private static boolean exists(KubernetesClient client, RestoreId restore) {
    var restores = client.resources(KafkaRestore.class).inNamespace(restore.namespace());
    KafkaRestore found = restores.withName(restore.name()).get();
    return found != null && restore.uid().equals(found.getMetadata().getUid());
  }

  @Override
  public CompletableFuture<Preparation> prepare(
      KafkaCluster cluster, RestoreId restore, List<Target> targets) {
    return ask(cluster, controller -> controller.prepare(restore, targets));
  }

  @Override
  public CompletableFuture<Void> release(KafkaCluster cluster, RestoreId restore) {
    return ask(cluster, controller -> controller.release(restore));
  }

  private <T> CompletableFuture<T> ask(
      KafkaCluster cluster, Function<TopicController, CompletableFuture<T>> question) {
    return router
        .controllerOf(cluster)
        .map(controller -> question.apply((TopicController) controller))
        .orElseGet(
            () ->
                CompletableFuture.failedFuture(
                    new ClusterUnavailableException("The KafkaCluster is new, or gone.")));
  }

  @Override
  public void close() {
    router.close();
  }

  private record TopicKind(TopicStatusBuilder statuses, EventRecorder events)
      implements BatchRouter.Kind<KafkaTopic> {
    /** A mistyped reference can be corrected until the resource has a topic, and never after. */
    @Override
    public @Nullable ClusterRef clusterRef(KafkaTopic resource) {
      KafkaTopicStatus status = statuses.latest(resource);
      return status.topicId() != null && status.cluster() != null
          ? status.cluster()
          : resource.spec().cluster();
    }

    @Override
    public void reportWithoutCluster(
        KafkaTopic resource, @Nullable ClusterKey cluster, Reason reason, String message) {
      statuses.explain(resource, cluster, reason, message, null);
    }

    @Override
    public void deletedWithoutCluster(KafkaTopic resource, @Nullable ClusterKey cluster) {
      if (TrackedTopic.hasFinalizer(resource) && statuses.latest(resource).topicId() != null) {
        String message = "KafkaCluster %s is gone, so topic %s stays wherever its data is.";
        events.normal(resource, "Retained", message.formatted(cluster, resource.topicName()));
      }
    }

    @Override
    public void forget(KafkaTopic resource) {
      statuses.forget(resource);
    }
  }
}
