package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.topic.TopicResource;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Deletion on a Kafka that someone else runs, without the guard. */
class ExternalDeletionTest {

  @Test
  void anIdleProducerBringsADeletedTopicBackAndThatIsReported() throws Exception {
    try (EmbeddedKafka kafka =
            EmbeddedKafka.builder()
                .withoutGuard()
                .setting("auto.create.topics.enable", "true")
                .start();
        DeletionTestCluster scene =
            new DeletionTestCluster(
                kafka, external(kafka), "topics: {inUseWindow: 3s, gracePeriod: 1h}");
        var idle = scene.clients.with("metadata.max.age.ms", 200).producer()) {
      TopicResource topic = scene.filled("orders").get(0);
      String id = topic.status().topicId();
      topic.delete();
      eventually()
          .until(
              () -> {
                idle.send(new ProducerRecord<>("orders", "more")).get();
                return topic
                    .ready()
                    .filter(ready -> ready.message().contains("end offsets have moved"))
                    .isPresent();
              });

      eventually()
          .until(
              () -> topic.ready().orElseThrow().message().contains("grace period started again"));
      assertThat(topic.status().deletion().notBefore()).isNotNull();
      topic.annotate(Annotations.PURGE, "true").awaitGone();

      scene.awaitEvent("TopicReappeared", "orders");
      assertThat(
              kafka
                  .admin()
                  .describeTopics(List.of("orders"))
                  .allTopicNames()
                  .get()
                  .get("orders")
                  .topicId()
                  .toString())
          .isNotEqualTo(id);
      eventually()
          .until(() -> scene.tombstone("orders").map(one -> one.reappearedAt()).isPresent());
      assertThat(scene.status().limitations())
          .anyMatch(line -> line.contains("create a deleted topic again"));
    }
  }

  @Test
  void withDeletionDisabledTheResourceSaysHowToGetOut() throws Exception {
    try (EmbeddedKafka kafka =
            EmbeddedKafka.builder().withoutGuard().setting("delete.topic.enable", "false").start();
        DeletionTestCluster scene = new DeletionTestCluster(kafka, external(kafka))) {
      TopicResource topic = scene.rig.topic("stuck").apply("");
      topic.awaitReady();

      topic.delete().awaitReason("DeletionDisabled", "delete.topic.enable", "Retain");
      topic.apply("deletionPolicy: Retain").awaitGone();

      assertThat(scene.topicsInKafka()).contains("stuck");
    }
  }

  private static String external(EmbeddedKafka kafka) {
    return "external: {bootstrapServers: '%s'}".formatted(kafka.bootstrapServers());
  }
}
