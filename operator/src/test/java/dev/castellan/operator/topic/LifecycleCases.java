package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicFeatureTest.clients;
import static dev.castellan.operator.topic.TopicFeatureTest.rig;
import static dev.castellan.operator.topic.TopicFeatureTest.tools;
import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic's life, from creation through changes to deletion. */
abstract class LifecycleCases {
  @Test
  void aTopicTakesAWriteTheMomentItIsReadyAndGoesWithItsResource() throws Exception {
    TopicResource topic =
        rig.topic("order.paid")
            .apply(
                "partitions: 3, replicationFactor: 3, config: {min.insync.replicas: 2, retention.ms: 30d}");

    KafkaTopicStatus status = topic.awaitReady();
    clients.with("retries", 0).with("enable.idempotence", false).write("order.paid", "first");

    assertThat(status.topicId()).isEqualTo(tools.describe("order.paid").topicId().toString());
    assertThat(status.cluster()).isEqualTo(new ClusterRef("main", "kafka"));
    assertThat(status.config())
        .isEqualTo(Map.of("min.insync.replicas", "2", "retention.ms", "2592000000"));
    assertThat(status.partitionStates())
        .extracting(KafkaTopicStatus.PartitionState::replicas)
        .isEqualTo(tools.replicas("order.paid"));
    assertThat(status.partitionStates())
        .allSatisfy(
            partition -> assertThat(partition.isr()).contains(partition.leader()).hasSize(3));
    topic.awaitEvent("Created", status.topicId());

    topic.delete().awaitGone();
    tools.awaitAbsent("order.paid");
  }

  @Test
  void settingsAreAddedChangedAndRemovedAndOthersAreLeftAlone() {
    TopicResource topic =
        rig.topic("settings").apply("config: {retention.ms: 30d, segment.ms: 1d}");
    topic.awaitReady();
    tools.set("settings", "max.message.bytes", "4096");

    topic.apply("config: {segment.ms: 2d, compression.type: zstd}").awaitReady();

    Map<String, String> expected =
        Map.of("segment.ms", "172800000", "compression.type", "zstd", "max.message.bytes", "4096");
    tools.awaitOverrides("settings", expected);
    topic.awaitStatus(status -> assertThat(status.config()).isEqualTo(expected));
    topic.awaitEvent("Updated", "remove retention.ms", "set segment.ms to 172800000");
    topic.awaitEvent("Caution", "retention.ms goes from 30d to 7d", "discard");
  }

  @Test
  void anOutsideChangeToADeclaredSettingIsPutBack() {
    TopicResource topic =
        rig.topic("drifting").apply("config: {retention.ms: 1d, min.cleanable.dirty.ratio: 0}");
    topic.awaitReady();

    new KafkaTools(TopicFeatureTest.kafka.clientAdmin())
        .set("drifting", "retention.ms", "99000000");

    topic.awaitEvent("DriftCorrected", "set retention.ms to 86400000 (was 99000000)");
    tools.awaitOverrides(
        "drifting", Map.of("retention.ms", "86400000", "min.cleanable.dirty.ratio", "0.0"));
    assertThat(topic.events()).noneMatch(event -> event.contains("dirty.ratio"));
  }

  @Test
  void partitionsGrowWithAWarningAndNeverShrink() {
    TopicResource topic = rig.topic("growing").apply("partitions: 2");
    topic.awaitReady();

    assertThat(topic.apply("partitions: 4").awaitReady().partitions()).isEqualTo(4);
    topic.awaitEvent("Caution", "keys map to other partitions");

    assertThat(
            topic
                .apply("partitions: 3, config: {retention.ms: 1d}")
                .awaitReason("PartitionsCannotShrink"))
        .contains("is 3", "has 4");
    assertThat(tools.replicas("growing")).hasSize(4);
    assertThat(tools.overrides("growing")).isEmpty();
  }

  @Test
  void theFactorGoesUpAndDownWithoutAFailedWrite() throws Exception {
    TopicResource topic = rig.topic("refactored").apply("partitions: 3, replicationFactor: 1");
    topic.awaitReady();
    List<String> written = new ArrayList<>();
    try (Producer<String, String> producer = clients.producer()) {
      for (int factor : List.of(3, 2)) {
        topic.apply("partitions: 3, replicationFactor: " + factor);
        eventually()
            .until(
                () -> {
                  written.add("record " + written.size());
                  producer
                      .send(
                          new ProducerRecord<>(
                              "refactored", 0, null, written.get(written.size() - 1)))
                      .get();
                  return topic.ready().filter(Condition::holds).isPresent();
                });
        assertThat(topic.status().replicationFactor()).isEqualTo(factor);
        assertThat(tools.replicas("refactored"))
            .allSatisfy(replicas -> assertThat(replicas).hasSize(factor));
      }
    }

    assertThat(clients.read("refactored", written.size())).isEqualTo(written);
    tools.awaitOverrides("refactored", Map.of());
    topic.awaitEvent("Updated", "change the replication factor to 3");
  }

  @Test
  void anAssignmentPlacesNewAndExistingPartitionsAndTheirLeaders() {
    TopicResource topic = rig.topic("placed").apply("assignment: [[0, 1], [1, 2]]");
    topic.awaitReady();
    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(tools.replicas("placed")).containsExactly(List.of(0, 1), List.of(1, 2)));

    topic.apply("assignment: [[1, 0], [2, 0], [0, 2]]").awaitReady();

    assertThat(tools.replicas("placed"))
        .containsExactly(List.of(1, 0), List.of(2, 0), List.of(0, 2));
    topic.awaitStatus(
        status ->
            assertThat(status.partitionStates())
                .extracting(KafkaTopicStatus.PartitionState::leader)
                .containsExactly(1, 2, 0));
  }

  @Test
  void aPausedTopicIsObservedButNotChanged() {
    TopicResource topic = rig.topic("resting").apply("config: {retention.ms: 2d}");
    topic.awaitReady();

    topic.annotate(Annotations.PAUSED, "true").apply("partitions: 2, config: {retention.ms: 1d}");

    topic.awaitReason("Paused", "set retention.ms to 86400000", "from 1 to 2", "discard");
    assertThat(topic.ready().orElseThrow().status()).isEqualTo("Unknown");
    tools.set("resting", "retention.ms", "5000");
    topic.awaitStatus(status -> assertThat(status.config()).containsEntry("retention.ms", "5000"));
    assertThat(tools.replicas("resting")).hasSize(1);

    topic.annotate(Annotations.PAUSED, "false");
    assertThat(topic.awaitReady().partitions()).isEqualTo(2);
    tools.awaitOverrides("resting", Map.of("retention.ms", "86400000"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void statusShowsGroupsAndMetricsShowSizeAndLag(String protocol) throws Exception {
    String name = "read-by-" + protocol;
    TopicResource topic = rig.topic(name).apply("partitions: 1");
    topic.awaitReady();
    clients.write(name, "a", "b");
    try (var consumer =
        clients.with("group.id", protocol).with("group.protocol", protocol).consumer()) {
      consumer.subscribe(List.of(name));
      eventually()
          .untilAsserted(
              () -> {
                consumer.poll(Duration.ofMillis(100));
                assertThat(topic.status().consumerGroups())
                    .containsExactly(new KafkaTopicStatus.ConsumerGroup(protocol, "Stable", 1));
                assertThat(consumer.position(new TopicPartition(name, 0))).isEqualTo(2);
              });
      consumer.commitSync();
    }
    clients.write(name, "c", "d", "e");

    topic.awaitStatus(
        status ->
            assertThat(status.consumerGroups())
                .containsExactly(new KafkaTopicStatus.ConsumerGroup(protocol, "Empty", 0)));
    var meters = rig.kube().meters();
    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              String topicLabels = "namespace=\"kafka\",topic=\"" + name + "\"}";
              assertThat(meters.scrape())
                  .contains(
                      "castellan_group_lag{cluster=\"main\",group=\""
                          + protocol
                          + "\","
                          + topicLabels
                          + " 3.0")
                  .containsPattern(
                      "castellan_topic_size_bytes.*" + Pattern.quote(topicLabels) + " [1-9]");
            });
    assertThat(
            meters
                .get("castellan.topics")
                .tags("cluster", "main", "reason", "InSync")
                .gauge()
                .value())
        .isPositive();
    assertThat(meters.get("castellan.topic.reconcile").tags("cluster", "main").timer().count())
        .isPositive();
  }
}
