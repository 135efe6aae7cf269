package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Polling;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.TestOperator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a topic's records when its KafkaTopic is deleted, under default settings. */
class UndoAndRenameTest {
  private static DefaultsRig stage;

  @BeforeAll
  static void start() {
    stage = new DefaultsRig();
    // So that no test deletes most of the topics that hold records.
    IntStream.range(0, 8).forEach(i -> stage.filled("bystander-" + i, "", Duration.ZERO));
  }

  @AfterAll
  static void stop() throws Exception {
    stage.close();
  }

  @Test
  void aClosedTopicKeepsItsRecordsAndItsReadersGetAsLongAsTheyWereKeptOut() throws Exception {
    String spec = "config: {retention.ms: 1h}";
    TopicResource topic =
        stage.rig.topic("short-lived").apply(spec).annotate(Annotations.FORCE_DELETE, "true");
    topic.awaitReady();
    Instant expiry = Instant.now().plusSeconds(20);
    stage.write("short-lived", Duration.ofHours(1).minusSeconds(20));

    topic.delete().awaitGone();
    eventually().until(() -> Instant.now().isAfter(expiry));
    stage.awaitRetention();
    assertThat(stage.tools.records("short-lived")).isEqualTo(1_000);

    ShiftedClock clock = new ShiftedClock(Duration.ofHours(5));
    stage.rig.stop();
    stage.rig.start(TestOperator.SETTINGS, clock);
    try {
      String message = topic.apply(spec).awaitReason("InSync", "suspended until");
      assertThat(Instant.parse(message.replaceAll(".*suspended until ([^,]*),.*", "$1")))
          .isBetween(
              clock.instant().plus(Duration.ofMinutes(299)),
              clock.instant().plus(Duration.ofMinutes(303)));
      topic
          .apply("config: {retention.ms: 1h, retention.bytes: -1, min.compaction.lag.ms: 1d}")
          .awaitReady();
      stage.awaitRetention();
      assertThat(stage.clients.read("short-lived", 1_000)).hasSize(1_000);

      clock.advance(Duration.ofHours(6));
      stage.tools.awaitOverrides(
          "short-lived",
          Map.of(
              "retention.ms",
              "3600000",
              "retention.bytes",
              "-1",
              "min.compaction.lag.ms",
              "86400000"));
      eventually().until(() -> !topic.awaitReason("InSync").contains("suspended"));
    } finally {
      stage.rig.stop();
      stage.rig.start();
    }
  }

  @Test
  void aTopicThatTheFirstReleaseClosedIsSuspendedToo() {
    String id = stage.tools.create("closed-earlier", 1, 1, Map.of("retention.ms", "60000"));
    Instant now = Instant.now();
    MarkerCache.require(
        MarkerCache.inKafka(stage.kafka::admin)
            .put(
                List.of(
                    new Marker.Closed(
                        "closed-earlier",
                        id,
                        "kafka",
                        "closed-earlier",
                        now.minusSeconds(3_600),
                        now.plus(Duration.ofDays(1))))));
    eventually()
        .until(() -> MarkerCache.read(stage.kafka.admin()).closed("closed-earlier") != null);
    restart();

    stage.tools.awaitOverrides("closed-earlier", TemporarySettings.KEEP_EVERYTHING);
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        MarkerCache.read(stage.kafka.admin())
                            .find(Marker.SuspendedRetention.class, "closed-earlier"))
                    .isNotNull()
                    .returns(
                        Map.of("retention.ms", "60000"), Marker.SuspendedRetention::overrides));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aResourceThatWaitedForTheNameDoesNotBringTheDeletedTopicBack(boolean purge) {
    String name = "contested-" + purge;
    TopicResource owner = stage.filled(name, "", Duration.ZERO);
    String id = owner.status().topicId();
    TopicResource loser = stage.rig.topic(name + "-loser").apply("topicName: " + name);
    loser.awaitReason("NameConflict");

    owner
        .annotate(Annotations.FORCE_DELETE, "true")
        .annotate(Annotations.PURGE, Boolean.toString(purge))
        .delete()
        .awaitGone();
    loser.awaitReason(
        "NameConflict", "does not bring it back", Annotations.ACKNOWLEDGE_LOSS + "=" + id);
    restart();
    loser
        .apply("partitions: 1, topicName: " + name)
        .awaitReason("NameConflict", "does not bring it back");
    assertThat(new KafkaTools(stage.kafka.clientAdmin()).list()).doesNotContain(name);

    loser.annotate(Annotations.ACKNOWLEDGE_LOSS, id).awaitReady();
    assertThat(stage.tools.records(name)).isEqualTo(purge ? 0 : 1_000);
  }

  /** These leave the operator running, so they can share it. */
  @Nested
  class WithoutARestart {
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anApprovedShorterRetentionEndsTheSuspension() {
      TopicResource topic = stage.filled("regretted", "", Duration.ofDays(1));
      topic.annotate(Annotations.FORCE_DELETE, "true").delete().awaitGone();
      topic.apply("").awaitReason("InSync", "suspended until");

      topic
          .apply("config: {retention.ms: 1h}")
          .awaitReason("ChangeNeedsApproval", "from 7d to 1h, which discards about 1,000 records");
      topic.annotate(Annotations.APPROVE_CHANGE, topic.status().pendingChange().id());

      stage.tools.awaitOverrides("regretted", Map.of("retention.ms", "3600000"));
      eventually().until(() -> stage.tools.records("regretted") == 0);
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(strings = {"Delete", "Protect"})
    void aRenamedResourceTakesOverATopicThatIsInUse(String policy) throws Exception {
      String name = "renamed-" + policy.toLowerCase(Locale.ROOT);
      String spec =
          "topicName: %s, deletionPolicy: %s, config: {retention.ms: 30d}".formatted(name, policy);
      TopicResource old = stage.filled(name + "-old", spec, Duration.ZERO);
      String id = old.status().topicId();
      TopicResource renamed = stage.rig.topic(name + "-new").apply(spec);
      renamed.awaitReason("NameConflict", "To manage it here instead, set deletionPolicy: Retain");

      old.delete().awaitGone();

      assertThat(renamed.awaitReady().topicId()).isEqualTo(id);
      assertThat(stage.tools.overrides(name))
          .as("it was never closed")
          .containsOnlyKeys("retention.ms");
      assertThat(stage.clients.read(name, 1_000)).hasSize(1_000);
      eventually()
          .until(
              () ->
                  MarkerCache.read(stage.kafka.admin()).owner(name).name().equals(renamed.name()));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void deletingADuplicateTogetherWithAnOwnerThatRetainsDeletesNothing() {
      TopicResource owner = stage.filled("retained", "deletionPolicy: Retain", Duration.ZERO);
      TopicResource duplicate =
          stage
              .rig
              .topic("retained-duplicate")
              .apply("topicName: retained")
              .annotate(Annotations.FORCE_DELETE, "true");
      duplicate.awaitReason("NameConflict");

      owner.delete();
      duplicate.delete().awaitGone();
      owner.awaitGone();

      assertThat(stage.clients.read("retained", 1_000)).hasSize(1_000);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aConsumerThatOutlivesItsTopicSkipsNothingInTheNextOne() throws Exception {
      TopicResource topic = stage.rig.topic("jobs").apply("partitions: 1");
      topic.awaitReady();
      stage.clients.write("jobs", "1", "2", "3");
      var consumer =
          stage
              .clients
              .with("group.id", "workers")
              .with("enable.auto.commit", true)
              .with("max.poll.interval.ms", 20_000)
              .with("metadata.max.age.ms", 2_000)
              .consumer();
      consumer.subscribe(List.of("jobs"));
      try (Polling workers = new Polling(consumer)) {
        eventually().until(() -> workers.values().size() == 3);

        topic
            .annotate(Annotations.FORCE_DELETE, "true")
            .annotate(Annotations.PURGE, "true")
            .delete()
            .awaitGone();
        topic
            .apply("partitions: 1")
            .awaitReason("WaitingForDeletion", "group \"workers\"", "would skip");
        topic.awaitReady();
        stage.clients.write("jobs", "11", "12", "13", "14", "15");

        eventually().until(() -> workers.values().contains("15"));
        assertThat(workers.values()).containsExactly("1", "2", "3", "11", "12", "13", "14", "15");
      }
    }
  }

  private static void restart() {
    try {
      stage.rig.stop();
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
    stage.rig.start();
  }
}
