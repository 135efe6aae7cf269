package dev.castellan.operator.topic;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.batch.BatchRouter;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.Finalizer;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.topic.report.ReasonGauges;
import dev.castellan.operator.topic.report.TopicStatusBuilder;
import dev.castellan.operator.topic.report.TrafficMetrics;
import dev.castellan.operator.topic.state.TopicOwnerIndex;
import dev.castellan.operator.topic.state.TrackedTopic;
import org.jspecify.annotations.Nullable;

/**
 * Starts the topic feature. Each cluster's controller queues and retries by itself, so the SDK's
 * reconcilers would only add a thread switch and a record per resource.
 */
public final class TopicFeature {
  private TopicFeature() {}

  public static AutoCloseable start(
      Kube kube, KafkaConnections kafka, MarkerCaches markers, ReplicaMover reassignments) {
    var owners = new TopicOwnerIndex(kube.clusters());
    var gauges = new ReasonGauges(kube.meters(), kube.clusters());
    var statuses = new TopicStatusBuilder(kube.clock(), kube.status(), owners, gauges);
    var finalizer =
        new Finalizer<>(TrackedTopic.FINALIZER, kube.client(), kube.writes(), kube.topics());
    var traffic = new TrafficMetrics();
    kube.meters().getPrometheusRegistry().register(traffic);
    var router =
        new BatchRouter<>(
            kube.settings(),
            kube.clusters(),
            kube.topics(),
            kube.status(),
            finalizer,
            new TopicKind(statuses, kube.events()),
            cluster ->
                new TopicController(
                    kube,
                    kafka,
                    reassignments,
                    statuses,
                    finalizer,
                    traffic,
                    cluster,
                    markers.of(cluster)));
    owners.load(kube.topics().all());
    router.start();
    return router;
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
