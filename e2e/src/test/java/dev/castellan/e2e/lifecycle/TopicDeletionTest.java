package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static dev.castellan.e2e.lifecycle.Quickstart.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(6)
class TopicDeletionTest {
  @Test
  @Order(1)
  void theQuickstartsTopicWaitsWhileInUseAndAForcedDeletionCanBeUndone() {
    Quickstart.ensure();
    CLUSTER.write(TOPIC, "a", "b", "c");
    List<String> records = CLUSTER.read(TOPIC);
    String id = Quickstart.status(TOPIC).topicId();

    Kubernetes.delete(KafkaTopic.class, NAMESPACE, TOPIC);
    assertThat(Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, TOPIC, "InUse").message())
        .contains("idle for 5m");
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, TOPIC, Annotations.FORCE_DELETE, "true");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, TOPIC);
    Wait.until("the topic to be closed").until(() -> !CLUSTER.topicNames().contains(TOPIC));

    Quickstart.ensure();
    assertThat(Quickstart.status(TOPIC).topicId()).isEqualTo(id);
    assertThat(CLUSTER.read(TOPIC))
        .contains("a", "b", "c")
        .containsExactlyInAnyOrderElementsOf(records);
  }

  @Test
  @Order(2)
  void aDeletedTopicsDirectoriesLeaveEveryVolume() {
    Quickstart.ensure();
    CLUSTER.write(TOPIC, "last");
    Wait.until("the directories")
        .untilAsserted(() -> assertThat(CLUSTER.directories(TOPIC)).hasSize(9));
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, TOPIC, Annotations.FORCE_DELETE, "true");
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, TOPIC, Annotations.PURGE, "true");
    Kubernetes.kubectl("delete", "ckt", "-n", NAMESPACE, TOPIC);
    Wait.until("the directories to go")
        .untilAsserted(() -> assertThat(CLUSTER.directories(TOPIC)).isEmpty());
    assertThat(CLUSTER.topicNames()).doesNotContain(TOPIC);
    Kubernetes.awaitEvent(NAMESPACE, "main", "Deleted", TOPIC);
  }
}
