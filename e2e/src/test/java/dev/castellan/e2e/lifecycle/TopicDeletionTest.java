package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static dev.castellan.e2e.lifecycle.Quickstart.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(6)
class TopicDeletionTest {
  @Test
  void aDeletedTopicsDirectoriesLeaveEveryVolume() {
    Quickstart.ensure();
    CLUSTER.write(TOPIC, "last");
    Wait.until("the directories")
        .untilAsserted(() -> assertThat(CLUSTER.directories(TOPIC)).hasSize(9));
    Kubernetes.kubectl("delete", "ckt", "-n", NAMESPACE, TOPIC);
    Wait.until("the directories to go")
        .untilAsserted(() -> assertThat(CLUSTER.directories(TOPIC)).isEmpty());
    assertThat(CLUSTER.topicNames()).doesNotContain(TOPIC);
    Kubernetes.awaitEvent(NAMESPACE, "main", "Deleted", TOPIC);
  }
}
