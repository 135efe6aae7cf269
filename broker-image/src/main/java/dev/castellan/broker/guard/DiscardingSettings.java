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
 */
final class DiscardingSettings {
  /** The settings that were altered while Kafka runs: a topic's own, and those of all brokers. */
  record Current(Map<String, String> topic, Map<String, String> cluster) {}

  static final String UNCLEAN_ELECTION = RiskySetting.UNCLEAN_ELECTION.key();

  private static final Map<String, String> TOPIC_KEY_BY_BROKER_KEY = topicKeysByBrokerKey();

  private final Map<String, ?> atStart;

  /** All nodes start with the same defaults for topics, so the controller's stand for them. */
  DiscardingSettings(Map<String, ?> atStart) {
    this.atStart = atStart;
  }

  /** Without the current settings, every key that can discard records at some value is named. */
  List<String> ofTopic(Map<String, String> alteration, @Nullable Current now) {
    return alteration.keySet().stream()
        .filter(key -> RiskySetting.of(key).isPresent())
        .filter(
            key ->
                now == null
                    || !isSafe(
                        key, now, new Current(apply(alteration, now.topic()), now.cluster())))
        .sorted()
        .toList();
  }

  /** The same for the defaults that topics inherit. */
  List<String> ofBrokers(Map<String, String> alteration, @Nullable Current now) {
    return alteration.keySet().stream()
        .filter(
            key -> {
              String topicKey = TOPIC_KEY_BY_BROKER_KEY.get(key);
              return topicKey != null
                  && (now == null
                      || !isSafe(
                          topicKey, now, new Current(Map.of(), apply(alteration, now.cluster()))));
            })
        .sorted()
        .toList();
  }

  private boolean isSafe(String key, Current before, Current after) {
    try {
      return !RiskySetting.of(key)
          .orElseThrow()
          .isRefusedToClients(effective(key, before), effective(key, after));
    } catch (NumberFormatException notComparable) {
      return false;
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

  private static Map<String, String> topicKeysByBrokerKey() {
    Map<String, String> keys = new HashMap<>();
    for (RiskySetting setting : RiskySetting.values()) {
      ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS
          .getOrDefault(setting.key(), List.of())
          .forEach(synonym -> keys.put(synonym.name(), setting.key()));
    }
    return keys;
  }
}
