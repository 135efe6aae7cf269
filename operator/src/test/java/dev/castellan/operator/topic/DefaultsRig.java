package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Two brokers that apply retention within a second, and a KafkaCluster that sets no topic rule. */
final class DefaultsRig implements AutoCloseable {
  final EmbeddedKafka kafka =
      EmbeddedKafka.builder()
          .nodes(2)
          .settings(
              Map.of(
                  "log.retention.check.interval.ms",
                  "300",
                  "log.initial.task.delay.ms",
                  "0",
                  "log.cleaner.backoff.ms",
                  "300"))
          .start();
  final TopicRig rig = new TopicRig(kafka);
  final KafkaTools tools = KafkaTools.of(kafka);
  final Clients clients = Clients.of(kafka);

  DefaultsRig() {
    rig.cluster("kafka", "main", "topics: {}");
  }

  /** A Ready topic with 1,000 records of this age, all of one key. */
  TopicResource filled(String name, String spec, Duration age) {
    TopicResource topic = rig.topic(name).apply(spec);
    write(topic.awaitReady().topicName(), age);
    return topic;
  }

  void write(String topic, Duration age) {
    long time = System.currentTimeMillis() - age.toMillis();
    try (Producer<String, String> producer = clients.producer()) {
      IntStream.range(0, 1_000)
          .forEach(i -> producer.send(new ProducerRecord<>(topic, 0, time, "key", "record " + i)));
    }
  }

  /** Returns once retention has run twice since the call. */
  void awaitRetention() {
    String probe = "probe-" + UUID.randomUUID();
    tools.create(probe, 1, 2, Map.of("retention.ms", "1000"));
    for (int round = 0; round < 2; round++) {
      write(probe, Duration.ofHours(1));
      eventually().until(() -> tools.records(probe) == 0);
    }
  }

  @Override
  public void close() throws Exception {
    rig.close();
    kafka.close();
  }
}
