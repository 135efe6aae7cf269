package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edits of a KafkaTopic that can discard records, under default settings. */
class ChangeApprovalTest {
  private static final Duration OLD = Duration.ofDays(10);
  private static DefaultsRig stage;

  @BeforeAll
  static void start() {
    stage = new DefaultsRig();
  }

  @AfterAll
  static void stop() throws Exception {
    stage.close();
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      typo    | deletionPolicy: Protect, config: {retention.ms: 30d} | deletionPolicy: Protect, config: {retention.ms: 30m} | retention.ms goes from 30d to 30m, which discards about 1,000 records.
      removed | config: {retention.ms: forever}   | config: {}                        | retention.ms goes from forever to 7d, which discards about 1,000 records.
      policy  | config: {cleanup.policy: compact} | config: {cleanup.policy: delete}  | cleanup.policy goes from compact to delete, which can discard any of about 1,000 records.
      size    | config: {retention.ms: 30d}       | config: {retention.ms: 30d, retention.bytes: 0} | retention.bytes goes from no limit to 0B, which can discard any of about 1,000 records.
      """)
  void anEditThatDiscardsRecordsWaitsUntilItIsApproved(
      String name, String before, String after, String effect) {
    TopicResource topic = stage.filled(name, before, OLD);
    Map<String, String> overrides = stage.tools.overrides(name);

    topic
        .annotate(Annotations.APPROVE_CHANGE, "true")
        .apply(after + ", partitions: 2")
        .awaitReason("ChangeNeedsApproval", effect);
    stage.awaitRetention();

    assertThat(topic.status().pendingChange().effects()).containsExactly(effect);
    assertThat(stage.tools.records(name)).isEqualTo(1_000);
    assertThat(stage.tools.overrides(name)).isEqualTo(overrides);
    assertThat(stage.tools.replicas(name)).as("no part of the edit is applied").hasSize(1);

    assertThat(approve(topic).pendingChange()).isNull();
    eventually().until(() -> stage.tools.records(name) == 0);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anApprovalCoversOneChangeOnce() {
    TopicResource topic = stage.filled("once", "config: {retention.ms: 30d}", OLD);
    topic
        .apply("config: {retention.ms: 20d}")
        .awaitReason("ChangeNeedsApproval", "once that time has passed");
    String id = topic.status().pendingChange().id();

    topic
        .apply("config: {retention.ms: 20m}")
        .annotate(Annotations.APPROVE_CHANGE, id)
        .awaitReason("ChangeNeedsApproval", "to 20m");
    topic.apply("config: {retention.ms: 20d}").awaitReady();
    topic.apply("config: {retention.ms: 30d}").awaitReady();
    topic.apply("config: {retention.ms: 20d}").awaitReason("ChangeNeedsApproval");

    assertThat(topic.status().pendingChange().id()).isNotEqualTo(id);
    assertThat(topic.apply("config: {retention.ms: 30d}").awaitReady().pendingChange()).isNull();
    assertThat(stage.tools.records("once")).isEqualTo(1_000);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void tenfoldPartitionsAndASingleCopyWait() {
    TopicResource topic =
        stage.filled("shape", "partitions: 1, replicationFactor: 2", Duration.ZERO);

    topic
        .apply("partitions: 10, replicationFactor: 2")
        .awaitReason(
            "ChangeNeedsApproval", "partitions goes from 1 to 10, which cannot be undone.");
    topic
        .apply("partitions: 9, replicationFactor: 1")
        .awaitReason(
            "ChangeNeedsApproval",
            "replicationFactor goes from 2 to 1, which leaves one copy of about 1,000 records.");
    assertThat(stage.tools.replicas("shape"))
        .singleElement()
        .satisfies(replicas -> assertThat(replicas).hasSize(2));

    assertThat(approve(topic))
        .returns(9, KafkaTopicStatus::partitions)
        .returns(1, KafkaTopicStatus::replicationFactor);
    assertThat(stage.clients.read("shape", 1_000)).hasSize(1_000);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void anEmptyTopicNeedsNoApproval() {
    TopicResource topic =
        stage
            .rig
            .topic("empty")
            .apply("partitions: 1, replicationFactor: 2, config: {retention.ms: 30d}");
    topic.awaitReady();

    assertThat(
            topic
                .apply("partitions: 10, replicationFactor: 1, config: {retention.ms: 30m}")
                .awaitReady())
        .returns(10, KafkaTopicStatus::partitions)
        .returns(1, KafkaTopicStatus::replicationFactor)
        .returns(Map.of("retention.ms", "1800000"), KafkaTopicStatus::config);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void driftIsPutBackUnaskedEvenAfterStatusHasShownIt() {
    TopicResource topic = stage.filled("drift", "config: {retention.ms: 30d}", OLD);
    topic.annotate(Annotations.PAUSED, "true").awaitReason("InSync", "paused");
    stage.tools.set("drift", "retention.ms", "-1");
    topic.awaitStatus(status -> assertThat(status.config()).containsEntry("retention.ms", "-1"));

    topic.annotate(Annotations.PAUSED, "false");

    stage.tools.awaitOverrides("drift", Map.of("retention.ms", "2592000000"));
    assertThat(stage.tools.records("drift")).isEqualTo(1_000);
  }

  private static KafkaTopicStatus approve(TopicResource topic) {
    return topic
        .annotate(Annotations.APPROVE_CHANGE, topic.status().pendingChange().id())
        .awaitReady();
  }
}
