package dev.castellan.operator.topic;

import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.Kube;

/**
 * The topic feature. It runs on informers: each cluster's controller queues and retries by itself,
 * so the SDK's reconcilers would only add a thread switch and a record per resource.
 */
public final class TopicFeature {
  private TopicFeature() {}

  public static AutoCloseable start(
      Kube kube, KafkaConnections kafka, MarkerCaches markers, ReplicaMover reassignments) {
    TopicRouter router = new TopicRouter(kube, kafka, markers, reassignments);
    router.start();
    return router;
  }
}
