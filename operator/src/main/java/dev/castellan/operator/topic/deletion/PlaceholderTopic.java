package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DeleteConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Briefly creates an empty topic, closed to clients, under a deleted name, since Kafka deletes
 * offsets only for partitions that exist. If this is cut short, the cleaner purges what is left.
 */
final class PlaceholderTopic implements StaleOffsetRemover.Handler {
  private static final int TIMEOUT_MS = 5_000;
  private static final int TOPIC_TIMEOUT_MS = 30_000;
  private static final int ATTEMPTS = 50;
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Duration RETRY = Duration.ofSeconds(20);

  private record Failure(Instant at, String message) {}

  private final DeletionContext context;
  private final Clock clock;
  private final EventRecorder events;
  private final LeaderLease lease;
  private final Map<String, Failure> failures = new HashMap<>();

  PlaceholderTopic(DeletionContext context, Clock clock, EventRecorder events, LeaderLease lease) {
    this.context = context;
    this.clock = clock;
    this.events = events;
    this.lease = lease;
  }

  @Override
  public Optional<String> handle(String topic, Map<String, Set<TopicPartition>> byGroup) {
    Instant now = clock.instant();
    failures.values().removeIf(failure -> failure.at().plus(RETRY).isBefore(now));
    Failure earlier = failures.get(topic);
    if (earlier != null) {
      return Optional.of(earlier.message());
    }
    if (!lease.confirm()) {
      return Optional.of(TopicDeleter.LEASE_IN_DOUBT);
    }
    String groups = TopicDeleter.named(byGroup.keySet());
    try {
      removeOffsets(topic, byGroup, now);
    } catch (KafkaException failure) {
      String message =
          "The offsets of %s outlived it and could not be removed: %s Stop the group's consumers until they are removed. Deleting the group would also lose its offsets on every other topic."
              .formatted(groups, KafkaResult.explain(failure));
      failures.put(topic, new Failure(now, message));
      return Optional.of(message);
    }
    events.normal(
        context.cluster(),
        "OffsetsRemoved",
        "Removed the offsets of %s, which had outlived the deleted topic %s."
            .formatted(groups, topic));
    return Optional.empty();
  }

  private void removeOffsets(String topic, Map<String, Set<TopicPartition>> byGroup, Instant now) {
    KafkaAdmin kafka = new KafkaAdmin(context.admin(), TOPIC_TIMEOUT_MS);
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
            kafka.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).topicId(topic));
    if (created.failure() instanceof TopicExistsException) {
      context.markers().remove(closed);
    }
    Uuid id = created.orThrow();
    context.deleted(topic, id.toString());
    try {
      byGroup.forEach((group, stale) -> deleteOffsets(kafka.admin(), group, stale));
    } finally {
      if (kafka.deleteTopics(List.of(id)).isEmpty()) {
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
