package dev.castellan.operator.topic;

import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.Kube;

/**
 * The topic feature. It runs on informers: each cluster's loop queues and retries by itself, so the
 * SDK's reconcilers would only add a thread switch and a record per resource.
 */
public final class Topics {
  private Topics() {}

  public static AutoCloseable start(
      Kube kube, KafkaConnections kafka, Reassignments reassignments) {
    Router router = new Router(kube, kafka, reassignments);
    router.start();
    return router;
  }
}
