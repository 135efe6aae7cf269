package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.NotLeaderOrFollowerException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The controller against a fake Kafka, on a clock that moves only when a test moves it. */
@Execution(ExecutionMode.CONCURRENT)
class TopicControllerTest {
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private final FakeKafka kafka = new FakeKafka();

  @AutoClose
  private final TopicRig rig =
      new TopicRig(kafka, ((InstantSource) now::get).withZone(ZoneOffset.UTC));

  @Test
  void aNewTopicIsCreatedOnceAndIsReadyWhenItsLeaderAnswers() {
    cluster("");
    String id = rig.topic("orders").apply("").awaitReady().topicId();

    assertThat(id).isEqualTo(kafka.topics.get("orders").toString());
    assertThat(kafka.creations).hasValue(1);
    assertThat(kafka.offsetRequests).hasPositiveValue();
  }

  @Test
  void aLeaderThatDoesNotServeShowsInStatusOnlyAfterAQuietPeriod() {
    cluster("");
    kafka.offsetFailure = new NotLeaderOrFollowerException("Still loading.");
    TopicResource topic = rig.topic("orders").apply("");
    eventually().until(() -> kafka.offsetRequests.get() > 0);
    assertThat(topic.ready()).isEmpty();

    tickUntil(Duration.ofSeconds(1), () -> hasReason(topic, "WaitingForLeaders"));
    kafka.offsetFailure = null;
    tickUntil(Duration.ofSeconds(1), () -> hasReason(topic, "InSync"));
  }

  @Test
  void aRefusedSpecIsNotSentAgainForAWhile() {
    cluster("");
    kafka.creationFailure = new InvalidConfigurationException("Not here.");
    TopicResource topic = rig.topic("orders").apply("");
    topic.awaitReason("InvalidSpec", "Not here.");

    kafka.creationFailure = null;
    advance(Duration.ofSeconds(29));
    rig.topic("other").apply("").awaitReady();
    assertThat(kafka.topics).containsOnlyKeys("other");

    advance(Duration.ofSeconds(2));
    topic.awaitReady();
  }

  @Test
  void aFailureIsRetriedAndShowsInStatusOnlyOnceItHasLasted() {
    cluster("");
    kafka.creationFailure = new TimeoutException("No answer.");
    TopicResource topic = rig.topic("orders").apply("");
    eventually().until(() -> kafka.creations.get() > 0);
    assertThat(topic.ready()).isEmpty();

    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "ClusterUnavailable"));
    kafka.creationFailure = null;
    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "InSync"));
  }

  @Test
  void aFinalizerThatCannotBeAddedOrRemovedShowsInStatus() {
    cluster("inUseWindow: 0s");
    Predicate<String> finalizers =
        request -> request.matches("PATCH .*/kafkatopics/orders(\\?.*)?");
    rig.api.fail(finalizers, 500);
    TopicResource topic = rig.topic("orders").apply("");
    topic.awaitReason("ApiServerError", "add its finalizer", MockApi.FAILURE);
    rig.api.fail(request -> false);
    topic.awaitReady();

    rig.api.fail(finalizers, 400);
    topic.delete();
    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "NotAllowed"));
    topic.awaitReason("NotAllowed", "remove its finalizer", MockApi.FAILURE);
    rig.api.fail(request -> false);
    eventually().until(() -> topic.handle().get() == null);
  }

  @Test
  void aTopicWithRecordsIsDeletedOnlyAfterItsGracePeriod() {
    cluster("inUseWindow: 0s, gracePeriod: 10d");
    kafka.recordsPerTopic = 5;
    TopicResource topic = rig.topic("orders").apply("");
    topic.awaitReady();

    topic.delete();
    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "GracePeriod"));
    assertThat(kafka.topics).containsKey("orders");

    tickUntil(Duration.ofDays(11), () -> topic.handle().get() == null);
    assertThat(kafka.topics).isEmpty();
  }

  @Test
  void aHoldEndsWithTheLastResourceThatItHolds() {
    cluster("inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 0}");
    kafka.recordsPerTopic = 5;
    TopicResource topic = rig.topic("orders").apply("");
    topic.awaitReady();
    topic.delete();
    tickUntil(Duration.ofSeconds(2), () -> rig.clusterStatus("kafka", "main").hold() != null);

    removeFinalizers(topic);

    eventually().until(() -> rig.clusterStatus("kafka", "main").hold() == null);
    assertThat(kafka.topics).containsKey("orders");
  }

  @Test
  void aHoldEndsThoughALaterDeletionCannotBeConfirmed() {
    cluster("inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 0}");
    kafka.recordsPerTopic = 5;
    TopicResource held = rig.topic("orders").apply("");
    TopicResource later = rig.topic("payments").apply("");
    held.awaitReady();
    later.awaitReady();
    held.delete();
    // A hold covers the deletions up to its own second, by the API server's clock.
    Instant nextSecond = Instant.now().plusSeconds(1);
    tickUntil(Duration.ofSeconds(2), () -> rig.clusterStatus("kafka", "main").hold() != null);
    eventually().until(() -> Instant.now().isAfter(nextSecond));
    kafka.hidden.add("payments");
    later.delete();
    tickUntil(Duration.ofSeconds(2), () -> hasReason(later, "ClusterUnavailable"));
    assertThat(rig.clusterStatus("kafka", "main").hold()).isNotNull();

    removeFinalizers(held);

    tickUntil(Duration.ofSeconds(2), () -> rig.clusterStatus("kafka", "main").hold() == null);
    assertThat(kafka.topics).containsOnlyKeys("orders", "payments");
  }

  @Test
  void aHoldOutlastsAPauseAndStillNeedsAnAnswer() {
    cluster("inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 0}");
    kafka.recordsPerTopic = 5;
    TopicResource topic = rig.topic("orders").apply("");
    topic.awaitReady();
    topic.delete();
    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "MassDeletionHeld"));

    setPaused(topic, true);
    tickUntil(Duration.ofSeconds(2), () -> hasReason(topic, "Paused"));
    // Retention has emptied it, so by itself it would not be held.
    kafka.recordsPerTopic = 0;
    setPaused(topic, false);

    tickUntil(
        Duration.ofSeconds(2), () -> topic.handle().get() == null || !hasReason(topic, "Paused"));
    assertThat(kafka.topics).containsKey("orders");
    assertThat(hasReason(topic, "MassDeletionHeld")).isTrue();
  }

  private static void removeFinalizers(TopicResource topic) {
    topic
        .handle()
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"add\", \"path\": \"/metadata/finalizers\", \"value\": []}]");
  }

  private static void setPaused(TopicResource topic, boolean paused) {
    topic
        .handle()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}"
                .formatted(Annotations.PAUSED, paused));
  }

  private void cluster(String topicRules) {
    rig.cluster(
        "kafka",
        "main",
        "external: {bootstrapServers: \"broker.invalid:9092\"}",
        "topics: {%s}".formatted(topicRules));
    // A topic that the operator sees first would get a status before the one under test.
    eventually().until(() -> rig.clusterStatus("kafka", "main").topics() != null);
  }

  private void advance(Duration time) {
    now.updateAndGet(before -> before.plus(time));
  }

  /** The controller may set its next alarm just after a step, so one step is not always enough. */
  private void tickUntil(Duration step, BooleanSupplier condition) {
    eventually()
        .until(
            () -> {
              advance(step);
              return condition.getAsBoolean();
            });
  }

  private static boolean hasReason(TopicResource topic, String reason) {
    return topic.ready().filter(ready -> ready.reason().equals(reason)).isPresent();
  }
}
