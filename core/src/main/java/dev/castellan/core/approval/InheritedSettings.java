package dev.castellan.core.approval;

import dev.castellan.core.text.NameList;
import dev.castellan.core.topic.TopicConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.server.config.ConfigSynonym;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.apache.kafka.storage.internals.log.LogConfig;

/**
 * The broker settings that decide which records a topic keeps, unless it has its own.
 *
 * @param values by the names of the topic settings. Stored ones may lack a key, which is then not
 *     compared.
 */
public record InheritedSettings(SortedMap<String, String> values) {
  /**
   * How long a group's offsets outlive it. No topic has such a setting; it decides for one internal
   * topic.
   */
  private static final String OFFSETS_RETENTION = "offsets.retention.ms";

  private static final String OFFSETS_TOPIC = "__consumer_offsets";
  private static final List<String> KEYS =
      Arrays.stream(RiskySetting.values())
          .filter(setting -> !setting.onlyMovesRecords())
          .map(RiskySetting::key)
          .filter(ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS::containsKey)
          .toList();

  /**
   * From a broker's settings, or those that a spec gives it; Kafka's defaults stand for the rest.
   */
  public static InheritedSettings of(Map<String, String> brokerSettings) {
    SortedMap<String, String> values = new TreeMap<>(named(brokerSettings));
    KEYS.forEach(key -> values.putIfAbsent(key, kafkasDefault(key)));
    long minutes =
        Long.parseLong(brokerSettings.getOrDefault("offsets.retention.minutes", "10080"));
    values.put(OFFSETS_RETENTION, Long.toString(Duration.ofMinutes(minutes).toMillis()));
    return new InheritedSettings(values);
  }

  /** Those that a broker's settings give, by the names of the topic settings. */
  public static Map<String, String> named(Map<String, String> brokerSettings) {
    Map<String, String> values = new HashMap<>();
    for (String key : KEYS) {
      // The synonyms come in Kafka's order of precedence: log.retention.ms, then minutes, then
      // hours.
      for (ConfigSynonym synonym :
          Objects.requireNonNull(ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS.get(key))) {
        String value = brokerSettings.get(synonym.name());
        if (value != null) {
          values.putIfAbsent(key, value.startsWith("-") ? "-1" : synonym.converter().apply(value));
        }
      }
    }
    return values;
  }

  private static String kafkasDefault(String key) {
    Object value = Objects.requireNonNull(LogConfig.configKeys().get(key)).defaultValue;
    return value instanceof List<?> items
        ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
        : String.valueOf(value);
  }

  /** The changes that can discard records in some topic, whatever topics there are. */
  public List<RiskyChange> risksOfGoingTo(InheritedSettings next) {
    List<RiskyChange> risks =
        new ArrayList<>(
            RecordLoss.underAnyPolicy(under(TopicConfig.NONE), next.under(TopicConfig.NONE)));
    String was = values.get(OFFSETS_RETENTION);
    String is = next.values.get(OFFSETS_RETENTION);
    if (was != null && is != null && Long.parseLong(is) < Long.parseLong(was)) {
      risks.add(new RiskyChange(OFFSETS_RETENTION, was, is));
    }
    return risks;
  }

  /** These settings, with another's values for some keys. */
  public InheritedSettings with(InheritedSettings other, Predicate<String> keys) {
    SortedMap<String, String> mixed = new TreeMap<>(values);
    mixed.replaceAll((key, own) -> keys.test(key) ? other.values.getOrDefault(key, own) : own);
    return new InheritedSettings(mixed);
  }

  /** Whether one of those changes can discard records in this topic. */
  public boolean endangers(
      RiskyChange risk, InheritedSettings next, String topic, TopicConfig config) {
    return risk.setting().equals(OFFSETS_RETENTION)
        ? topic.equals(OFFSETS_TOPIC)
        : RecordLoss.between(under(config), next.under(config)).contains(risk);
  }

  /** One of those changes as a sentence, with the topics that it endangers and their records. */
  public static String describe(RiskyChange risk, Collection<String> topics, RecordCount count) {
    if (risk.setting().equals(OFFSETS_RETENTION)) {
      return risk.fromTo("offsets.retention.minutes")
          + ", which discards the offsets of groups that have been stopped for longer.";
    }
    String name =
        Objects.requireNonNull(ServerTopicConfigSynonyms.TOPIC_CONFIG_SYNONYMS.get(risk.setting()));
    return "%s, which %s in %s."
        .formatted(
            risk.fromTo(name),
            risk.consequence(count),
            topics.isEmpty()
                ? "the topics that inherit it"
                : (topics.size() == 1 ? "topic " : "topics ") + NameList.some(topics));
  }

  private TopicConfig under(TopicConfig topic) {
    return new TopicConfig(topic.overrides(), values);
  }
}
