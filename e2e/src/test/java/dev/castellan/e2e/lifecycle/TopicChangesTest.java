package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static dev.castellan.e2e.lifecycle.Quickstart.POD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class TopicChangesTest {
  @BeforeAll
  static void start() {
    Quickstart.ensure();
  }

  @Test
  void settingsAndPartitionsChangeInPlaceAndDriftIsPutBack() {
    String id =
        CLUSTER
            .topic("changing", "partitions: 1\nconfig: {retention.ms: 1d, segment.ms: 1h}")
            .status()
            .topicId();
    assertThat(
            CLUSTER
                .topic("changing", "partitions: 4\nconfig: {retention.ms: 2d}")
                .status()
                .topicId())
        .isEqualTo(id);
    Wait.until("Kafka to match")
        .untilAsserted(
            () -> {
              assertThat(CLUSTER.describe("changing").partitions()).hasSize(4);
              assertThat(CLUSTER.config(ConfigResource.Type.TOPIC, "changing"))
                  .containsEntry("retention.ms", "172800000")
                  .containsEntry("segment.ms", "604800000");
            });
    Kubernetes.awaitEvent(NAMESPACE, "changing", "Updated");

    CLUSTER
        .tool(
            POD,
            "kafka-configs.sh",
            "--alter",
            "--topic",
            "changing",
            "--add-config",
            "retention.ms=999999999,max.message.bytes=2000")
        .require();
    Kubernetes.awaitEvent(NAMESPACE, "changing", "DriftCorrected", "retention.ms");
    Wait.until("the drift to go")
        .untilAsserted(
            () ->
                assertThat(CLUSTER.config(ConfigResource.Type.TOPIC, "changing"))
                    .containsEntry("retention.ms", "172800000")
                    .containsEntry("max.message.bytes", "2000"));
  }

  @Test
  void aTopicCannotBeRenamed() {
    CLUSTER.topic("named", "partitions: 1");
    assertThat(
            Kubernetes.tryApply(
                    NAMESPACE, TestCluster.manifest("KafkaTopic", "named", "topicName: other"))
                .err())
        .contains("spec.topicName cannot change");
    CLUSTER.topic("named", "topicName: named");
  }

  @Test
  void theFactorGoesUpAndDownUnderTrafficAndNothingIsLost() {
    CLUSTER.topic("moving", "partitions: 6\nreplicationFactor: 2");
    try (Traffic traffic = new Traffic(CLUSTER, "moving")) {
      for (int factor : List.of(3, 2)) {
        assertThat(
                CLUSTER
                    .topic("moving", "partitions: 6\nreplicationFactor: " + factor)
                    .status()
                    .replicationFactor())
            .isEqualTo(factor);
        Wait.until("Kafka to show factor " + factor)
            .untilAsserted(
                () ->
                    assertThat(CLUSTER.describe("moving").partitions())
                        .allMatch(
                            partition ->
                                partition.replicas().size() == factor
                                    && partition.isr().size() == factor));
        traffic.assertNothingLost();
      }
      assertThat(traffic.errors()).isEmpty();
    }
    Wait.until("the throttle to go")
        .untilAsserted(() -> assertThat(Quickstart.status("moving").config()).isNullOrEmpty());
  }

  @Test
  void plainTrafficChangesNoResourceAndLogsNothing() {
    CLUSTER.topic("busy", "partitions: 3");
    try (Traffic traffic = new Traffic(CLUSTER, "busy")) {
      AtomicReference<String> last = new AtomicReference<>();
      Wait.until("fifteen quiet seconds")
          .pollInterval(Duration.ofSeconds(1))
          .during(Duration.ofSeconds(15))
          .untilAsserted(
              () -> {
                String now =
                    Kubernetes.kubectl(
                            "get",
                            "castellan,sts,svc,cm,secret,pdb,events",
                            "-n",
                            NAMESPACE,
                            "-o",
                            "jsonpath={.items[*].metadata.resourceVersion}")
                        + Castellan.log();
                assertThat(last.getAndSet(now)).isEqualTo(now);
              });
      traffic.assertNothingLost();
    }
  }
}
