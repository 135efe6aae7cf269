package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
import static dev.castellan.e2e.deletion.DeletionFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The grace period and the hold on mass deletions. */
@Order(3)
class SecondThoughtsTest {
  @BeforeEach
  void start() {
    DeletionFixture.ensure();
  }

  @Test
  void aClosedTopicComesBackWholeOrIsPurgedOnTime() {
    DeletionFixture.rules("inUseWindow: 0s, gracePeriod: null");
    String id = DeletionFixture.filled("undo", "1", "2").status().topicId();
    DeletionFixture.consume("undo", "undoers");
    CLUSTER.write("undo", "3");
    DeletionFixture.filled("hasty", "1");
    DeletionFixture.annotate("hasty", Annotations.PURGE);

    DeletionFixture.deleteAll(List.of("undo", "hasty"));
    DeletionFixture.awaitDeleted("hasty");
    assertThat(purgeAt("undo")).isAfter(Instant.now().plus(Duration.ofHours(23)));
    assertThatThrownBy(() -> CLUSTER.write("undo", "late"))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThat(
            Command.attempt("", "kcat", "-b", CLUSTER.bootstrap(), "-C", "-e", "-t", "undo").all())
        .containsIgnoringCase("authorization failed");

    assertThat(CLUSTER.topic("undo", "partitions: 1").status().topicId()).isEqualTo(id);
    assertThat(DeletionFixture.consume("undo", "undoers")).containsExactly("3");
    assertThat(CLUSTER.read("undo")).containsExactly("1", "2", "3");
    Wait.until("the cluster's status").until(() -> DeletionFixture.tombstone("undo").isEmpty());

    DeletionFixture.rules("gracePeriod: 30s");
    DeletionFixture.delete("undo");
    Instant purgeAt = purgeAt("undo");
    Castellan.crash();
    DeletionFixture.awaitDeleted("undo");
    Kubernetes.awaitEvent(NAMESPACE, "main", "Purged", id);
    assertThat(Instant.parse(DeletionFixture.tombstone("undo").orElseThrow().deletedAt()))
        .isBetween(purgeAt, purgeAt.plusSeconds(60));
  }

  @Test
  void aBadMergeIsHeldUntilOneAnnotationKeepsOrDeletesItAll() {
    DeletionFixture.rules("inUseWindow: 0s, massDeletion: {limit: null, window: 5s}");
    List<String> topics = IntStream.range(10, 60).mapToObj(n -> "merge." + n).toList();
    applyAndAwait(topics);
    try (var producer = CLUSTER.producer(Map.of())) {
      topics.stream()
          .map(topic -> producer.send(new ProducerRecord<>(topic, "kept")))
          .toList()
          .forEach(Wait::result);
    }

    Hold first = deleteAndAwaitHold(topics);
    Castellan.crash();
    Wait.until("the hold to last past its window")
        .during(Duration.ofSeconds(10))
        .untilAsserted(() -> assertThat(CLUSTER.resource().status().hold()).isEqualTo(first));
    topics.forEach(topic -> DeletionFixture.awaitReason(topic, "MassDeletionHeld", first.id()));
    answer(Annotations.KEEP_HELD, first);
    topics.forEach(DeletionFixture::awaitReleased);
    assertThat(CLUSTER.topicNames()).containsAll(topics);
    assertThat(CLUSTER.read("merge.59")).containsExactly("kept");

    applyAndAwait(topics);
    Hold second = deleteAndAwaitHold(topics);
    assertThat(second.id()).isNotEqualTo(first.id());
    answer(Annotations.DELETE_HELD, second);
    topics.forEach(DeletionFixture::awaitReleased);
    Wait.until("the topics to go")
        .untilAsserted(() -> assertThat(CLUSTER.topicNames()).doesNotContainAnyElementsOf(topics));
  }

  private static Instant purgeAt(String topic) {
    DeletionFixture.awaitReleased(topic);
    return Instant.parse(
        Wait.until(topic + " to be closed")
            .until(
                () -> DeletionFixture.tombstone(topic).orElseThrow().purgeAt(), Objects::nonNull));
  }

  private static void applyAndAwait(List<String> topics) {
    DeletionFixture.applyAll(topics);
    topics.forEach(topic -> DeletionFixture.awaitReason(topic, "InSync"));
  }

  private static Hold deleteAndAwaitHold(List<String> topics) {
    DeletionFixture.deleteAll(topics);
    topics.forEach(topic -> DeletionFixture.awaitReason(topic, "MassDeletionHeld"));
    return Wait.until("the hold")
        .until(
            () -> CLUSTER.resource().status().hold(),
            hold -> hold != null && hold.topics().equals(topics));
  }

  private static void answer(String annotation, Hold hold) {
    Kubernetes.annotate(KafkaCluster.class, NAMESPACE, "main", annotation, hold.id());
  }
}
