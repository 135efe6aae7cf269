package dev.castellan.e2e.harness;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * All of a record that a restore must keep, in a form that can be compared and printed. Long byte
 * strings are given by their digest.
 */
public record StoredRecord(long timestamp, String key, String value, List<String> headers) {
  private static final int LONGEST_SHOWN = 32;

  public static StoredRecord of(long timestamp, byte[] key, byte[] value, Headers headers) {
    return new StoredRecord(
        timestamp,
        show(key),
        show(value),
        Stream.of(headers.toArray()).map(each -> each.key() + "=" + show(each.value())).toList());
  }

  private static String show(byte[] bytes) {
    if (bytes == null) {
      return "null";
    }
    if (bytes.length > LONGEST_SHOWN) {
      return bytes.length + " bytes " + UUID.nameUUIDFromBytes(bytes);
    }
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    return text.matches("[ -~]*") ? "'" + text + "'" : "0x" + HexFormat.of().formatHex(bytes);
  }

  /** The topic's committed records, by partition. */
  public static Map<Integer, List<StoredRecord>> readAll(TestCluster cluster, String topic) {
    return read(cluster, topic, Map.of());
  }

  /** What a member of the group would read from now on. Nothing is committed. */
  public static Map<Integer, List<StoredRecord>> readAs(
      String group, TestCluster cluster, String topic) {
    return read(cluster, topic, Map.of("group.id", group));
  }

  private static Map<Integer, List<StoredRecord>> read(
      TestCluster cluster, String topic, Map<String, ?> overrides) {
    Map<String, Object> settings = cluster.settings(overrides);
    settings.put("isolation.level", "read_committed");
    settings.put("auto.offset.reset", "earliest");
    settings.put("enable.auto.commit", false);
    settings.put("allow.auto.create.topics", false);
    try (Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      Map<Integer, List<StoredRecord>> records = new TreeMap<>();
      cluster
          .describe(topic)
          .partitions()
          .forEach(each -> records.put(each.partition(), new ArrayList<>()));
      consumer.assign(records.keySet().stream().map(id -> new TopicPartition(topic, id)).toList());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      Wait.until("the end of " + topic)
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                for (ConsumerRecord<byte[], byte[]> each : consumer.poll(Duration.ofMillis(200))) {
                  records
                      .get(each.partition())
                      .add(of(each.timestamp(), each.key(), each.value(), each.headers()));
                }
                return ends.keySet().stream()
                    .allMatch(each -> consumer.position(each) >= ends.get(each));
              });
      return records;
    }
  }
}
