package dev.castellan.operator.kafka;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What one read found out about some topics. A name that it does not mention is in doubt, as when a
 * broker lags behind the controller.
 *
 * @param startedAt in {@link System#nanoTime}; what it says is at least this recent
 * @param gone the topics that the controller says do not exist
 * @param hidden the topics that the operator may not see, each with Kafka's reason
 */
public record TopicReading(
    long startedAt,
    Map<String, TopicState> topics,
    Map<String, TopicConfig> configs,
    Set<String> gone,
    Map<String, String> hidden) {
  /** A reading that has found out nothing yet. */
  public static TopicReading start() {
    return new TopicReading(
        System.nanoTime(), new HashMap<>(), new HashMap<>(), new HashSet<>(), new HashMap<>());
  }
}
