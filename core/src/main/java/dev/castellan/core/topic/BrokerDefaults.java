package dev.castellan.core.topic;

import dev.castellan.core.approval.InheritedSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a topic gets where its spec is silent.
 *
 * @param settings the values that a {@link TopicConfig} inherits; none if the brokers do not tell
 */
public record BrokerDefaults(
    int partitions, @Nullable Integer replicationFactor, Map<String, String> settings) {
  public static final BrokerDefaults UNKNOWN = new BrokerDefaults(1, null, Map.of());

  /** From the settings that a broker shows. */
  public static BrokerDefaults of(Map<String, String> broker) {
    Map<String, String> settings = new HashMap<>(InheritedSettings.named(broker));
    Optional.ofNullable(broker.get(TopicConfig.MIN_ISR))
        .ifPresent(value -> settings.put(TopicConfig.MIN_ISR, value));
    String factor = broker.get("default.replication.factor");
    return new BrokerDefaults(
        Integer.parseInt(broker.getOrDefault("num.partitions", "1")),
        factor == null ? null : Integer.valueOf(factor),
        Map.copyOf(settings));
  }
}
