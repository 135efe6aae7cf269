package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicFeatureTest.clients;
import static dev.castellan.operator.topic.TopicFeatureTest.rig;
import static dev.castellan.operator.topic.TopicFeatureTest.tools;
import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which topic a resource stands for: loss, adoption and conflicts. */
abstract class IdentityCases {
  @Test
  void aTopicThatVanishesIsReportedAndComesBackOnlyWhenTheLossIsAcknowledged() {
    TopicResource topic = rig.topic("vanishing").apply("");
    String id = topic.awaitReady().topicId();

    tools.delete("vanishing");

    topic.awaitReason("TopicLost", Annotations.ACKNOWLEDGE_LOSS + "=" + id);
    topic
        .annotate(Annotations.ACKNOWLEDGE_LOSS, "another-id")
        .apply("partitions: 2")
        .awaitReason("TopicLost");
    assertThat(tools.list()).doesNotContain("vanishing");
    assertThat(topic.annotate(Annotations.ACKNOWLEDGE_LOSS, id).awaitReady().topicId())
        .isNotEqualTo(id);

    tools.delete("vanishing");
    topic.awaitReason("TopicLost");
  }

  @Test
  void anotherTopicOfTheSameNameIsNeitherChangedNorDeleted() {
    TopicResource topic = rig.topic("replaced").apply("config: {retention.ms: 1d}");
    topic.awaitReady();

    tools.delete("replaced");
    String successor = tools.create("replaced", 1, 1, Map.of());

    eventually()
        .untilAsserted(() -> assertThat(topic.awaitReason("TopicLost")).contains(successor));
    topic.delete().awaitGone();
    assertThat(tools.describe("replaced").topicId().toString()).isEqualTo(successor);
    assertThat(tools.overrides("replaced")).isEmpty();
  }

  @Test
  void aTopicMadeByHandIsAdoptedWithItsRecordsAndItsOtherSettings() throws Exception {
    String id = tools.create("by-hand", 2, 2, Map.of("segment.ms", "60000"));
    clients.write("by-hand", "kept");

    TopicResource topic = rig.topic("by-hand").apply("config: {retention.ms: 30d}");

    assertThat(topic.awaitReady())
        .returns(id, KafkaTopicStatus::topicId)
        .returns(2, KafkaTopicStatus::partitions)
        .returns(2, KafkaTopicStatus::replicationFactor);
    tools.awaitOverrides("by-hand", Map.of("segment.ms", "60000", "retention.ms", "2592000000"));
    assertThat(clients.read("by-hand", 1)).containsExactly("kept");
    topic.awaitEvent("Adopted", id);
  }

  @Test
  void anAdoptionThatCouldDiscardRecordsWaitsForAnApprovalOfThatId() {
    String id = tools.create("precious", 1, 1, Map.of("retention.ms", "-1"));
    TopicResource topic = rig.topic("precious").apply("config: {retention.ms: 1d}");
    topic.awaitReason(
        "AdoptionNeedsApproval",
        "retention.ms goes from forever to 1d",
        Annotations.APPROVE_ADOPTION + "=" + id);

    topic.annotate(Annotations.APPROVE_ADOPTION, "true").apply("config: {cleanup.policy: compact}");
    topic.awaitReason("AdoptionNeedsApproval", "cleanup.policy goes from delete to compact");
    assertThat(tools.overrides("precious")).isEqualTo(Map.of("retention.ms", "-1"));

    assertThat(topic.annotate(Annotations.APPROVE_ADOPTION, id).awaitReady().topicId())
        .isEqualTo(id);
  }

  @Test
  void deletingAResourceThatAwaitsApprovalDeletesNothing() {
    tools.create("unapproved", 1, 1, Map.of());
    TopicResource topic = rig.topic("unapproved").apply("config: {retention.ms: 1h}");
    topic.awaitReason("AdoptionNeedsApproval");

    topic.delete().awaitGone();

    assertThat(tools.list()).contains("unapproved");
  }

  @Test
  void aResourceThatKafkaRefusedDoesNotOwnTheTopicThatSomeoneElseThenMakes() {
    TopicResource topic = rig.topic("never-mine").apply("config: {remote.storage.enable: true}");
    topic.awaitReason("InvalidSpec");
    tools.create("never-mine", 1, 1, Map.of());

    topic.apply("config: {remote.storage.enable: true, segment.ms: 1h}").awaitReason("InvalidSpec");
    topic.delete().awaitGone();

    assertThat(tools.list()).contains("never-mine");
  }

  @Test
  void theOwnerKeepsItsNameUntilItLetsGo() {
    TopicResource owner = rig.topic("contested").apply("deletionPolicy: Retain");
    String id = owner.awaitReady().topicId();
    TopicResource loser = rig.topic("a-loser").apply("topicName: contested, partitions: 4");
    TopicResource heir = rig.topic("an-heir").apply("topicName: contested");

    loser.awaitReason("NameConflict", "kafka/contested");
    heir.awaitReason("NameConflict");
    loser.delete().awaitGone();
    assertThat(tools.replicas("contested")).hasSize(1);

    owner.delete().awaitGone();
    assertThat(heir.awaitReady().topicId()).isEqualTo(id);
  }

  @Test
  void aBoundTopicCannotBePointedAtAnotherCluster() {
    TopicResource topic = rig.topic("bound").apply("cluster: {name: mian}");
    topic.awaitReason("ClusterNotFound", "kafka/mian");
    topic.apply("cluster: {name: main}").awaitReady();

    topic.apply("cluster: {name: other}").awaitReason("InvalidSpec", "spec.cluster", "kafka/main");
  }
}
