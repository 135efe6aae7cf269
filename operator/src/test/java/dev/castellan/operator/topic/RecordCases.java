package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicFeatureTest.clients;
import static dev.castellan.operator.topic.TopicFeatureTest.rig;
import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** What the declared settings do to real records. */
abstract class RecordCases {
  private static final String ONE_COPY = "partitions: 1, replicationFactor: 1, ";
  private static final String TENTH_OF_A_SEGMENT = "x".repeat(100 * 1024);

  @Test
  void recordsGoOnceTheyAreOlderThanTheRetention() throws Exception {
    TopicResource topic =
        rig.topic("by-time").apply(ONE_COPY + "config: {retention.ms: 1d, segment.ms: 1h}");
    topic.awaitReady();
    long now = System.currentTimeMillis();
    try (Producer<String, String> producer = clients.producer()) {
      producer
          .send(
              new ProducerRecord<>(
                  "by-time", 0, now - Duration.ofHours(30).toMillis(), null, "30 hours old"))
          .get();
      producer
          .send(
              new ProducerRecord<>(
                  "by-time", 0, now - Duration.ofHours(20).toMillis(), null, "20 hours old"))
          .get();
      producer.send(new ProducerRecord<>("by-time", 0, now, null, "new")).get();
    }
    eventually()
        .untilAsserted(
            () ->
                assertThat(readAll("by-time"))
                    .extracting(ConsumerRecord::value)
                    .containsExactly("20 hours old", "new"));

    topic
        .apply(ONE_COPY + "config: {retention.ms: 12h, segment.ms: 1h}")
        .awaitReason("ChangeNeedsApproval", "discards 1 record now, of about 2 records");
    topic.annotate(Annotations.APPROVE_CHANGE, topic.status().pendingChange().id()).awaitReady();

    eventually()
        .untilAsserted(
            () ->
                assertThat(readAll("by-time"))
                    .extracting(ConsumerRecord::value)
                    .containsExactly("new"));
  }

  @Test
  void wholeSegmentsGoOnceThePartitionIsLargerThanTheRetention() throws Exception {
    rig.topic("by-size")
        .apply(ONE_COPY + "config: {segment.bytes: 1MiB, retention.bytes: 2MiB}")
        .awaitReady();

    clients.write("by-size", Collections.nCopies(45, TENTH_OF_A_SEGMENT).toArray(String[]::new));

    // Ten records fill a segment. Dropping a third segment would leave less than 2 MiB.
    eventually()
        .untilAsserted(
            () ->
                assertThat(readAll("by-size"))
                    .extracting(ConsumerRecord::offset)
                    .hasSize(25)
                    .startsWith(20L));
  }

  @Test
  void compactionKeepsTheLastValueOfEachKeyAndThenDropsTombstones() throws Exception {
    String config =
        ONE_COPY
            + "config: {cleanup.policy: compact, min.cleanable.dirty.ratio: 0, segment.ms: 100ms, delete.retention.ms: %s}";
    rig.topic("tombstones-kept").apply(config.formatted("1d")).awaitReady();
    rig.topic("tombstones-dropped").apply(config.formatted("100ms")).awaitReady();
    Map<String, List<String>> expected =
        Map.of("tombstones-kept", List.of("a=2", "b=null"), "tombstones-dropped", List.of("a=2"));
    try (Producer<String, String> producer = clients.producer()) {
      for (String topic : expected.keySet()) {
        producer.send(new ProducerRecord<>(topic, "a", "1"));
        producer.send(new ProducerRecord<>(topic, "b", "1"));
        producer.send(new ProducerRecord<>(topic, "a", "2"));
        producer.send(new ProducerRecord<>(topic, "b", null)).get();
      }
      expected.forEach(
          (topic, records) ->
              eventually()
                  .untilAsserted(
                      () -> {
                        // The active segment is never compacted, and only a write rolls it.
                        producer.send(new ProducerRecord<>(topic, "roll", "")).get();
                        assertThat(
                                readAll(topic).stream()
                                    .filter(record -> !record.key().equals("roll"))
                                    .map(record -> record.key() + "=" + record.value()))
                            .isEqualTo(records);
                      }));
    }
  }

  private static List<ConsumerRecord<String, String>> readAll(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (var consumer = clients.with("fetch.max.wait.ms", 50).consumer()) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(200)).forEach(records::add);
      }
    }
    return records;
  }
}
