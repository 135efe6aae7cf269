package dev.castellan.core.topic;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a topic gets where its spec is silent.
 *
 * @param settings the values that a {@link TopicConfig} inherits; none if the brokers do not tell
 */
public record BrokerDefaults(
    int partitions, @Nullable Integer replicationFactor, Map<String, String> settings) {
  public static final BrokerDefaults UNKNOWN = new BrokerDefaults(1, null, Map.of());
}
