package dev.castellan.operator.topic;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.ResourceCache;

/**
 * The topic feature. It runs on informers: each cluster's loop queues and retries by itself, so the
 * SDK's reconcilers would only add a thread switch and a record per resource.
 */
public final class Topics {
  private Topics() {}

  /** Returns once every KafkaTopic is known, since only then can a loop say who owns a name. */
  public static AutoCloseable start(
      Kube kube, KafkaConnections kafka, Reassignments reassignments) {
    var cache = new ResourceCache<>(kube.client(), kube.settings(), KafkaTopic.class);
    Router router = new Router(kube, kafka, reassignments, cache);
    router.start();
    return () -> {
      router.close();
      cache.close();
    };
  }
}
