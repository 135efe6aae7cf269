package dev.castellan.broker.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Applications for tests: producers and consumers of text, with the given connection settings. */
public record Clients(Map<String, Object> settings) {
  public static Clients of(EmbeddedKafka kafka) {
    return new Clients(Map.of("bootstrap.servers", kafka.bootstrapServers()));
  }

  public Clients with(String key, Object value) {
    Map<String, Object> more = new HashMap<>(settings);
    more.put(key, value);
    return new Clients(more);
  }

  public Clients named(String clientId) {
    return with("client.id", clientId);
  }

  public Producer<String, String> producer() {
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  public Consumer<String, String> consumer() {
    Map<String, Object> all = new HashMap<>();
    all.put("auto.offset.reset", "earliest");
    all.put("enable.auto.commit", false);
    all.putAll(settings);
    return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
  }

  /** Writes to partition 0, and waits until each record is acknowledged. */
  public void write(String topic, String... values) throws Exception {
    try (Producer<String, String> producer = producer()) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
      }
    }
  }

  /** Reads partition 0 until it has this many records; with a group id, from its offset. */
  public List<String> read(String topic, int count) {
    List<String> values = new ArrayList<>();
    try (Consumer<String, String> consumer = consumer()) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      await()
          .atMost(Duration.ofSeconds(90))
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
                return values.size() >= count;
              });
      if (settings.containsKey("group.id")) {
        consumer.commitSync();
      }
    }
    return values;
  }
}
