package dev.castellan.e2e.plugin;

import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** The suite's one Kafka, with a topic that has been written and half read. */
final class Shop {
  static final String NAMESPACE = "kafka";
  static final String SPEC =
      """
      pools:
        - {name: nodes, roles: [controller, broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
        - {name: more, roles: [broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
      authorization: none
      listeners:
        - {name: plain, port: 9092}
        - {name: users, port: 9093, authentication: scram-sha-512}
      config: {auto.create.topics.enable: true, offsets.topic.num.partitions: 2}
      tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]
      metricsAllowFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      topics: {inUseWindow: 2s}
      """
          .formatted(TestCluster.QUICK_POD);

  private static TestCluster cluster;

  private Shop() {}

  /** Started on first use, and left to go with the suite's Kubernetes. */
  static synchronized TestCluster cluster() {
    if (cluster == null) {
      cluster = TestCluster.start(NAMESPACE, SPEC);
      cluster.topic("order.paid", "partitions: 3\nconfig: {retention.ms: 30d}");
      try (var producer = cluster.producer(Map.of("client.id", "checkout"));
          var consumer =
              cluster.consumer(
                  Map.of(
                      "client.id",
                      "billing-1",
                      "group.id",
                      "billing",
                      "enable.auto.commit",
                      false,
                      "auto.offset.reset",
                      "earliest"))) {
        TopicPartition partition = new TopicPartition("order.paid", 0);
        IntStream.range(0, 5)
            .forEach(
                i ->
                    Wait.result(
                        producer.send(new ProducerRecord<>("order.paid", 0, "key", "value"))));
        consumer.assign(List.of(partition));
        Wait.until("a record").until(() -> !consumer.poll(Duration.ofMillis(200)).isEmpty());
        consumer.commitSync(Map.of(partition, new OffsetAndMetadata(2)));
      }
    }
    return cluster;
  }

  /** The output of a run in the cluster's namespace, which must end with this code. */
  static String expect(int exitCode, String input, String line) {
    return Plugin.expect(NAMESPACE, exitCode, input, line);
  }
}
