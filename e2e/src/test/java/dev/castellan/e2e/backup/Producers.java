package dev.castellan.e2e.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Writes records of any bytes. */
final class Producers {
  private Producers() {}

  static KafkaProducer<byte[], byte[]> of(TestCluster cluster, Map<String, ?> overrides) {
    return new KafkaProducer<>(
        cluster.settings(overrides), new ByteArraySerializer(), new ByteArraySerializer());
  }

  static void send(TestCluster cluster, List<ProducerRecord<byte[], byte[]>> records) {
    try (var producer = of(cluster, Map.of("max.request.size", 16 << 20))) {
      records.stream().map(producer::send).toList().forEach(Wait::result);
    }
  }

  /** Writes numbered records of 1 KB that do not compress, to the partitions in turn. */
  static void fill(TestCluster cluster, String topic, int records) {
    int partitions = cluster.describe(topic).partitions().size();
    send(
        cluster,
        IntStream.range(0, records)
            .mapToObj(
                i -> new ProducerRecord<>(topic, i % partitions, bytes("key-" + i), noise(i, 1000)))
            .toList());
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
