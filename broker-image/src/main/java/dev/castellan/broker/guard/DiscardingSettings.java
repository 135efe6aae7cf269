package dev.castellan.broker.guard;

import dev.castellan.core.approval.RiskySetting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.jspecify.annotations.Nullable;

/**
 * Says which keys of an alteration can discard records. An alteration maps each key to its new
 * value, or to null if the key is deleted.
 *
 * @param atStart the controller's settings; all nodes start with the same defaults for topics
 */
record DiscardingSettings(Map<String, ?> atStart) {
  /** The settings that were altered while Kafka runs: a topic's own, and those of all brokers. */
  record Current(Map<String, String> topic, Map<String, String> cluster) {}

  static final String UNCLEAN_ELECTION = RiskySetting.UNCLEAN_ELECTION.key();

  private static final Map<String, RiskySetting> BY_BROKER_KEY = byBrokerKey();

  /** Without the current settings, every key that can discard records at some value is named. */
  List<String> ofTopic(Map<String, String> alteration, @Nullable Current now) {
    Current next = now == null ? null : new Current(apply(alteration, now.topic()), now.cluster());
    return alteration.keySet().stream()
        .filter(key -> discards(RiskySetting.of(key).orElse(null), now, next))
        .sorted()
        .toList();
  }

  /** The same for the defaults that topics inherit. */
  List<String> ofBrokers(Map<String, String> alteration, @Nullable Current now) {
    Current next = now == null ? null : new Current(Map.of(), apply(alteration, now.cluster()));
    return alteration.keySet().stream()
        .filter(key -> discards(BY_BROKER_KEY.get(key), now, next))
        .sorted()
        .toList();
  }

  private boolean discards(
      @Nullable RiskySetting setting, @Nullable Current now, @Nullable Current next) {
    try {
      return setting != null
          && (now == null
              || next == null
              || setting.isRefusedToClients(
                  effective(setting.key(), now), effective(setting.key(), next)));
    } catch (NumberFormatException notComparable) {
      return true;
    }
  }

  private String effective(String key, Current settings) {
    return String.valueOf(
            KafkaRaftServer.configSchema()
                .resolveEffectiveTopicConfig(
                    key, atStart, settings.cluster(), Map.of(), settings.topic())
                .value())
        .trim();
  }

  private static Map<String, String> apply(
      Map<String, String> alteration, Map<String, String> settings) {
    Map<String, String> altered = new HashMap<>(settings);
    altered.putAll(alteration);
    altered.values().removeIf(Objects::isNull);
    return altered;
  }

  private static Map<String, RiskySetting> byBrokerKey() {
    Map<String, RiskySetting> keys = new HashMap<>();
    for (RiskySetting setting : RiskySetting.values()) {
      ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS
          .getOrDefault(setting.key(), List.of())
          .forEach(synonym -> keys.put(synonym.name(), setting));
    }
    return keys;
  }
}
