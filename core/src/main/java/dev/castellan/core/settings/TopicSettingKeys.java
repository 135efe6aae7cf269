package dev.castellan.core.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.apache.kafka.storage.internals.log.LogConfig;

/** The keys that a topic can have, and what to tell someone who used another. */
final class TopicSettingKeys {
  static final Map<String, ConfigKey> KNOWN = Map.copyOf(LogConfig.configKeys());

  private static final Map<String, String> BY_BROKER_KEY = byBrokerKey();
  private static final Map<String, String> SPEC_FIELDS =
      Map.of(
          "partitions", "spec.partitions",
          "num.partitions", "spec.partitions",
          "replicas", "spec.replicationFactor",
          "replication.factor", "spec.replicationFactor",
          "default.replication.factor", "spec.replicationFactor");
  private static final Map<String, String> REMOVED =
      Map.of(
          "message.format.version", "Remove it.",
          "message.downconversion.enable", "Remove it.",
          "message.timestamp.difference.max.ms",
              "Use message.timestamp.before.max.ms and message.timestamp.after.max.ms.");

  private TopicSettingKeys() {}

  /** Why no version of Kafka takes this key on a topic; empty when one might. */
  static Optional<String> misplaced(String key) {
    String topicKey = BY_BROKER_KEY.get(key);
    if (topicKey != null) {
      return Optional.of(
          "is a broker setting. On a topic, use %s%s."
              .formatted(topicKey, topicKey.endsWith(".ms") ? ", with a unit such as 48h" : ""));
    }
    return Optional.ofNullable(SPEC_FIELDS.get(key))
        .map(field -> "is not a topic setting. Use " + field + ".");
  }

  /** Why our version of Kafka does not take this key. */
  static String unknown(String key) {
    String advice = REMOVED.get(key);
    if (advice != null) {
      return "was removed in Kafka 4.0. " + advice;
    }
    return Spelling.closest(key, KNOWN.keySet())
        .or(() -> Spelling.closest(key, BY_BROKER_KEY.keySet()).map(BY_BROKER_KEY::get))
        .or(
            () ->
                Spelling.closest(
                    key.replaceFirst("(days|hours|minutes|seconds)$", "ms"), KNOWN.keySet()))
        .map(meant -> "is not a topic setting. Did you mean " + meant + "?")
        .orElse("is not a topic setting. Remove it, or see Kafka's list of topic configs.");
  }

  private static Map<String, String> byBrokerKey() {
    Map<String, String> topicKeys = new HashMap<>();
    ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS.forEach(
        (topicKey, synonyms) -> synonyms.forEach(broker -> topicKeys.put(broker.name(), topicKey)));
    topicKeys.keySet().removeAll(KNOWN.keySet());
    return Map.copyOf(topicKeys);
  }
}
