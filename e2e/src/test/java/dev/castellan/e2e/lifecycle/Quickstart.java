package dev.castellan.e2e.lifecycle;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The cluster and topic of manifests/quickstart.yaml, which the suite's classes share. */
final class Quickstart {
  static final String NAMESPACE = "kafka";
  static final String TOPIC = "order.paid";
  static final String POD = "main-nodes-0";
  static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");

  private Quickstart() {}

  static void apply() {
    Kubernetes.namespace(NAMESPACE, Map.of());
    Kubernetes.kubectl("apply", "-f", "manifests/quickstart.yaml");
  }

  static void ensure() {
    apply();
    CLUSTER.awaitReady();
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, TOPIC);
  }

  static KafkaTopicStatus status(String topic) {
    return Kubernetes.get(KafkaTopic.class, NAMESPACE, topic).status();
  }

  /** Changes when a pod is replaced or its container restarts. */
  static Set<String> podLives() {
    return CLUSTER.pods().stream()
        .map(
            pod ->
                pod.getMetadata().getUid()
                    + "/"
                    + pod.getStatus().getContainerStatuses().get(0).getRestartCount())
        .collect(Collectors.toSet());
  }
}
