package dev.castellan.core.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.jspecify.annotations.Nullable;

/** A topic's {@code spec.config}, read and checked by Kafka's own definitions. */
public final class TopicSettings {
  private TopicSettings() {}

  /**
   * Reads settings for a cluster that may know other keys than we do: an older, a newer or a
   * vendor's Kafka.
   *
   * @param knownToCluster whether a key that we do not know should be passed on
   */
  public static ParsedSettings parse(
      @Nullable Map<String, ?> config, Predicate<String> knownToCluster) {
    SortedMap<String, String> values = new TreeMap<>();
    List<String> problems = new ArrayList<>();
    Map<String, ?> sorted = config == null ? Map.of() : new TreeMap<>(config);
    sorted.forEach(
        (key, value) -> {
          ConfigKey known = TopicSettingKeys.KNOWN.get(key);
          try {
            if (known != null) {
              values.put(key, SettingValues.canonical(known, value));
            } else if (value instanceof Map<?, ?>
                || TopicSettingKeys.misplaced(key).isEmpty() && knownToCluster.test(key)) {
              values.put(key, SettingValues.canonical(key, value));
            } else {
              problems.add(explainUnknown(key));
            }
          } catch (InvalidValueException e) {
            problems.add(field(key) + ": " + e.getMessage());
          }
        });
    contradiction(values).ifPresent(problems::add);
    return new ParsedSettings(Collections.unmodifiableSortedMap(values), List.copyOf(problems));
  }

  /** Whether two texts are one value of the key to Kafka; null is an absent setting. */
  public static boolean same(String key, @Nullable String a, @Nullable String b) {
    ConfigKey known = TopicSettingKeys.KNOWN.get(key);
    if (known != null && known.type == ConfigDef.Type.LIST && a != null && b != null) {
      // No list on a topic has a meaningful order.
      return Set.copyOf(SettingValues.items(a)).equals(Set.copyOf(SettingValues.items(b)));
    }
    return SettingValues.same(known == null ? null : known.type, a, b);
  }

  /** Whether our version of Kafka has this topic setting. */
  public static boolean isKnown(String key) {
    return TopicSettingKeys.KNOWN.containsKey(key);
  }

  /** The message for a key that a cluster does not take, with the key that was probably meant. */
  public static String explainUnknown(String key) {
    return field(key)
        + " "
        + TopicSettingKeys.misplaced(key).orElseGet(() -> TopicSettingKeys.unknown(key));
  }

  private static Optional<String> contradiction(Map<String, String> values) {
    if (values.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Object> typed = new HashMap<>();
    TopicSettingKeys.KNOWN.forEach(
        (key, known) ->
            typed.put(
                key,
                values.containsKey(key)
                    ? ConfigDef.parseType(key, values.get(key), known.type)
                    : known.defaultValue));
    try {
      LogConfig.validateValues(typed);
      return Optional.empty();
    } catch (InvalidConfigurationException e) {
      return Optional.of(
          "spec.config is refused by Kafka: " + e.getMessage() + ". Change one of them.");
    }
  }

  private static String field(String key) {
    return "spec.config." + InvalidValueException.printable(key);
  }
}
