package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.guard.Markers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DeleteConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Kafka deletes offsets only for partitions that exist. So an empty topic, closed to clients,
 * stands in for the deleted one for a moment. If this is cut short, the sweeper purges what is
 * left.
 */
final class StandIn {
  private static final int TIMEOUT_MS = 5_000;
  private static final int ATTEMPTS = 50;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private StandIn() {}

  static void removeOffsets(
      String topic, Map<String, Set<TopicPartition>> byGroup, ClusterView view, Instant now) {
    Admin admin = view.admin();
    int partitions =
        1
            + byGroup.values().stream()
                .flatMap(Set::stream)
                .mapToInt(TopicPartition::partition)
                .max()
                .orElse(0);
    List<Closed> closed = List.of(Closed.standIn(topic, now));
    Markers.require(view.markers().put(closed));
    Answer<Uuid> created =
        Answer.to(
            admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).topicId(topic));
    if (created.failure() instanceof TopicExistsException) {
      view.markers().remove(closed);
    }
    Uuid id = created.orThrow();
    view.deleted(topic, id.toString());
    try {
      byGroup.forEach((group, stale) -> deleteOffsets(admin, group, stale));
    } finally {
      if (Answer.to(admin.deleteTopics(TopicCollection.ofTopicIds(List.of(id))).all()).failure()
          == null) {
        view.markers().remove(closed);
      }
    }
  }

  /** The coordinator may not have heard of the stand-in yet. */
  private static void deleteOffsets(Admin admin, String group, Set<TopicPartition> partitions) {
    var options = new DeleteConsumerGroupOffsetsOptions().timeoutMs(TIMEOUT_MS);
    for (int attempt = 1; ; attempt++) {
      KafkaException failure =
          Answer.to(admin.deleteConsumerGroupOffsets(group, partitions, options).all()).failure();
      if (failure == null) {
        return;
      }
      if (attempt == ATTEMPTS || !(failure instanceof UnknownTopicOrPartitionException)) {
        throw failure;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
