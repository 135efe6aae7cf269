package dev.castellan.broker.guard;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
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

  static final String UNCLEAN_ELECTION = "unclean.leader.election.enable";

  private static final BiPredicate<String, String> NO_CHANGE = (from, to) -> false;

  /**
   * By topic key, the changes from one value to another that keep every record. The keys that roll
   * segments are missing, since they only hasten what retention and compaction already allow.
   */
  private static final Map<String, BiPredicate<String, String>> SAFE =
      Map.ofEntries(
          Map.entry("retention.ms", DiscardingSettings::isHigherLimit),
          Map.entry("retention.bytes", DiscardingSettings::isHigherLimit),
          Map.entry("cleanup.policy", NO_CHANGE),
          Map.entry("delete.retention.ms", DiscardingSettings::isHigher),
          Map.entry("min.compaction.lag.ms", DiscardingSettings::isHigher),
          Map.entry("max.compaction.lag.ms", DiscardingSettings::isHigher),
          Map.entry("min.cleanable.dirty.ratio", DiscardingSettings::isHigher),
          Map.entry("local.retention.ms", NO_CHANGE),
          Map.entry("local.retention.bytes", NO_CHANGE),
          Map.entry("remote.storage.enable", NO_CHANGE),
          Map.entry("remote.log.copy.disable", NO_CHANGE),
          Map.entry("remote.log.delete.on.disable", NO_CHANGE),
          Map.entry("remote.copy.lag.ms", NO_CHANGE),
          Map.entry("remote.copy.lag.bytes", NO_CHANGE),
          // Under CreateTime, a record with an old timestamp expires as it arrives.
          Map.entry("message.timestamp.type", (from, to) -> to.equals("LogAppendTime")),
          Map.entry(UNCLEAN_ELECTION, (from, to) -> to.equalsIgnoreCase("false")));

  private static final Map<String, String> TOPIC_KEY_BY_BROKER_KEY = topicKeysByBrokerKey();

  private final Map<String, ?> atStart;

  /** All nodes start with the same defaults for topics, so the controller's stand for them. */
  DiscardingSettings(Map<String, ?> atStart) {
    this.atStart = atStart;
  }

  /** Without the current settings, every key that can discard records at some value is named. */
  List<String> ofTopic(Map<String, String> alteration, @Nullable Current now) {
    return alteration.keySet().stream()
        .filter(SAFE::containsKey)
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
      String from = effective(key, before);
      String to = effective(key, after);
      return from.equals(to) || Objects.requireNonNull(SAFE.get(key)).test(from, to);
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

  private static boolean isHigher(String from, String to) {
    return new BigDecimal(to).compareTo(new BigDecimal(from)) >= 0;
  }

  /** A negative limit is none. */
  private static boolean isHigherLimit(String from, String to) {
    return Long.parseLong(to) < 0 || (Long.parseLong(from) >= 0 && isHigher(from, to));
  }

  private static Map<String, String> topicKeysByBrokerKey() {
    Map<String, String> keys = new HashMap<>();
    for (String key : SAFE.keySet()) {
      ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS
          .getOrDefault(key, List.of())
          .forEach(synonym -> keys.put(synonym.name(), key));
    }
    return keys;
  }
}
