package dev.castellan.cli;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ScriptedBackupStore;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ConditionFactory;

/** The topic and query features over a Kafka, with the namespace kafka and a user's laptop. */
final class Installation implements AutoCloseable {
  final MockApi api = new MockApi();
  final ScriptedBackupStore backups = new ScriptedBackupStore();
  final EmbeddedKafka kafka;
  final Laptop laptop;
  private final TestOperator operator;

  Installation(Path directory, EmbeddedKafka kafka, Function<Kube, KafkaConnections> connect)
      throws IOException {
    this.kafka = kafka;
    api.createNamespace("kafka", Map.of());
    laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
    operator =
        new TestOperator(
            api,
            (sdk, kube) -> {
              KafkaConnections connections = connect.apply(kube);
              ReassignmentControllers moves = TestWiring.reassignments(kube, connections);
              List<AutoCloseable> parts =
                  List.of(
                      TestWiring.registerQueries(sdk, kube, connections, moves, backups),
                      TestWiring.startTopics(
                          kube,
                          connections,
                          new MarkerCaches(kube.client(), kube.clusters(), connections),
                          moves,
                          backups),
                      moves,
                      (AutoCloseable) connections);
              return () -> {
                for (AutoCloseable part : parts) {
                  part.close();
                }
              };
            });
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(2)).pollInSameThread();
  }

  static String manifest(String namespace, String name, String spec) {
    return "---\napiVersion: castellan.dev/v1\nkind: KafkaTopic\nmetadata: {name: %s, namespace: %s}\nspec: {%s}\n"
        .formatted(name, namespace, spec);
  }

  /** Applies KafkaTopics, and waits until all are Ready. */
  List<KafkaTopic> apply(String yaml) {
    List<KafkaTopic> applied =
        Stream.of(yaml.split("(?m)^---\\R"))
            .filter(document -> !document.isBlank())
            .map(document -> api.apply(KafkaTopic.class, document))
            .toList();
    return applied.stream()
        .map(
            topic ->
                patiently()
                    .until(
                        () -> api.client().resource(topic).get(),
                        now ->
                            Condition.holding(now.status().conditions(), Condition.READY)
                                .isPresent()))
        .toList();
  }

  void write(String clientId, String topic, int records) throws Exception {
    try (var producer =
        new KafkaProducer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                kafka.bootstrapServers(),
                "client.id",
                clientId,
                "enable.idempotence",
                false),
            new StringSerializer(),
            new StringSerializer())) {
      for (int i = 0; i < records; i++) {
        producer.send(new ProducerRecord<>(topic, 0, "key" + i, "value")).get();
      }
    }
  }

  @Override
  public void close() throws Exception {
    operator.close();
    api.close();
    kafka.close();
  }
}
