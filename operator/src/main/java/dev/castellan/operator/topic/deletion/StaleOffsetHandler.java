package dev.castellan.operator.topic.deletion;

import dev.castellan.operator.kubernetes.EventRecorder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Deals with the offsets that have outlived one deleted topic. */
interface StaleOffsetHandler {
  /** Returns why the name cannot be used again yet, if there is a reason. */
  Optional<String> handle(String topic, Map<String, Set<TopicPartition>> byGroup);

  /** Without the guard, clients could write to a {@link PlaceholderTopic}, so the offsets stay. */
  static StaleOffsetHandler warning(DeletionContext context, EventRecorder events) {
    return (topic, byGroup) -> {
      events.warning(
          context.cluster(),
          "StaleOffsets",
          ("The offsets of %s outlived the deleted topic %s. If it is created again, reset them"
                  + " with kafka-consumer-groups.sh, or records will be skipped.")
              .formatted(TopicDeleter.named(byGroup.keySet()), topic));
      return Optional.empty();
    };
  }
}
