package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.expect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs after the tests that expect every topic to have a KafkaTopic. */
@Order(3)
class GroupsTest {
  private final TestCluster cluster = Shop.cluster();

  @Test
  void aStoppedGroupIsWarnedOfRetentionInTheCommandAndTheMetrics() {
    var topic = new NewTopic("readings", 2, (short) 1).configs(Map.of("retention.ms", "36000000"));
    Wait.result(cluster.admin().createTopics(List.of(topic)).all());
    try (var producer = cluster.producer(Map.of())) {
      for (int hours : List.of(9, 2)) {
        long time = System.currentTimeMillis() - Duration.ofHours(hours).toMillis();
        Wait.result(producer.send(new ProducerRecord<>("readings", 0, time, null, "value")));
        Wait.result(producer.send(new ProducerRecord<>("readings", 1, time, null, "value")));
      }
    }
    var offsets =
        Map.of(
            new TopicPartition("readings", 0), new OffsetAndMetadata(0),
            new TopicPartition("readings", 1), new OffsetAndMetadata(1));
    Wait.result(cluster.admin().alterConsumerGroupOffsets("archiver", offsets).all());

    assertThat(expect(0, "", "groups"))
        .containsPattern("archiver +classic +Empty +0 +3 +9h +1 expiring +readings")
        .contains("archiver is about to lose 1 unread record of readings: retention.ms is 10h")
        .doesNotContain("Not known");
    assertThat(expect(0, "", "groups archiver")).containsPattern("readings +1 +1 +2 +1 +2h ");
    Wait.until("the metric")
        .untilAsserted(
            () ->
                assertThat(Metrics.ofOperator(Castellan.pods().get(0)).text())
                    .contains(
                        "castellan_group_expiring_records{cluster=\"main\",group=\"archiver\",namespace=\"kafka\",topic=\"readings\"} 1.0"));
  }

  @Test
  void aStreamsGroupShowsItsMemberAndTasks(@TempDir Path state) {
    cluster.topic("visits", "partitions: 1");
    cluster.write("visits", "a", "b");
    StreamsBuilder topology = new StreamsBuilder();
    topology.stream("visits", Consumed.with(Serdes.String(), Serdes.String()))
        .foreach((key, value) -> {});
    Map<String, Object> settings =
        Map.of(
            "application.id",
            "counter",
            "group.protocol",
            "streams",
            "commit.interval.ms",
            100,
            "state.dir",
            state.toString());
    try (var streams =
        new KafkaStreams(topology.build(), new StreamsConfig(cluster.settings(settings)))) {
      streams.start();
      Wait.until("the application's commit")
          .until(
              () ->
                  !Wait.result(
                          cluster
                              .admin()
                              .listConsumerGroupOffsets("counter")
                              .partitionsToOffsetAndMetadata())
                      .isEmpty());

      assertThat(expect(0, "", "groups counter"))
          .contains("Group counter on kafka/main (streams): Stable", "It has caught up.")
          .containsPattern("visits +0 +2 +2 +0 +0s +- +\\S{20,}")
          .containsPattern("\\S{20,} +counter-\\S+ .* 1 +0\\n");
    }
  }
}
