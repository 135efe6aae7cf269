package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;

/** A move that begins just before the faults, so that there is a throttle to be left behind. */
final class SlowMove {
  /** For the cluster's spec. The records take some fifteen seconds at this rate. */
  static final String THROTTLE = "reassignment: {throttle: 1MiB}\n";

  /** Each record holds its text twice, as key and value: 16 MB in all. */
  private static final int RECORDS = 80;

  private static final String PADDING = "x".repeat(100_000);

  private final TestCluster cluster;
  private final String name;

  /** Returns once Kafka holds the throttle and the move. */
  SlowMove(TestCluster cluster, String name) {
    this.cluster = cluster;
    this.name = name;
    cluster.topic(name, "{partitions: 1, replicationFactor: 2}");
    cluster.write(
        name, IntStream.range(0, RECORDS).mapToObj(i -> i + PADDING).toArray(String[]::new));
    Kubernetes.patch(KafkaTopic.class, cluster.namespace(), name, "spec: {replicationFactor: 3}");
    Wait.until("a throttle on " + name)
        .untilAsserted(
            () ->
                assertThat(cluster.config(ConfigResource.Type.TOPIC, name))
                    .hasEntrySatisfying(
                        "follower.replication.throttled.replicas",
                        replicas -> assertThat(replicas).isNotEmpty()));
    Wait.until(name + " to move")
        .until(() -> cluster.describe(name).partitions().get(0).replicas().size() == 3);
  }

  void assertFinishedWithEveryRecord() {
    Kubernetes.awaitReady(KafkaTopic.class, cluster.namespace(), name);
    Wait.until(name + " to have three copies in sync")
        .untilAsserted(
            () -> assertThat(cluster.describe(name).partitions().get(0).isr()).hasSize(3));
    assertThat(cluster.read(name).stream().map(record -> record.replace(PADDING, "")))
        .containsExactlyElementsOf(
            IntStream.range(0, RECORDS).mapToObj(Integer::toString).toList());
  }

  void delete() {
    Kubernetes.delete(KafkaTopic.class, cluster.namespace(), name);
    Wait.until(name + " to go").until(() -> !cluster.topicNames().contains(name));
  }
}
