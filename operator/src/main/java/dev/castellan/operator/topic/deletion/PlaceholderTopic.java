package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.guard.MarkerCache;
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
 * Briefly creates an empty topic, closed to clients, under a deleted name, since Kafka deletes
 * offsets only for partitions that exist. If this is cut short, the cleaner purges what is left.
 */
final class PlaceholderTopic {
  private static final int TIMEOUT_MS = 5_000;
  private static final int ATTEMPTS = 50;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private PlaceholderTopic() {}

  static void removeOffsets(
      String topic,
      Map<String, Set<TopicPartition>> byGroup,
      DeletionContext context,
      Instant now) {
    Admin admin = context.admin();
    int partitions =
        1
            + byGroup.values().stream()
                .flatMap(Set::stream)
                .mapToInt(TopicPartition::partition)
                .max()
                .orElse(0);
    List<Closed> closed = List.of(Closed.placeholder(topic, now));
    MarkerCache.require(context.markers().put(closed));
    KafkaResult<Uuid> created =
        KafkaResult.to(
            admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).topicId(topic));
    if (created.failure() instanceof TopicExistsException) {
      context.markers().remove(closed);
    }
    Uuid id = created.orThrow();
    context.deleted(topic, id.toString());
    try {
      byGroup.forEach((group, stale) -> deleteOffsets(admin, group, stale));
    } finally {
      if (KafkaResult.to(admin.deleteTopics(TopicCollection.ofTopicIds(List.of(id))).all())
              .failure()
          == null) {
        context.markers().remove(closed);
      }
    }
  }

  /** The coordinator may not have heard of the placeholder yet. */
  private static void deleteOffsets(Admin admin, String group, Set<TopicPartition> partitions) {
    var options = new DeleteConsumerGroupOffsetsOptions().timeoutMs(TIMEOUT_MS);
    for (int attempt = 1; ; attempt++) {
      KafkaException failure =
          KafkaResult.to(admin.deleteConsumerGroupOffsets(group, partitions, options).all())
              .failure();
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
