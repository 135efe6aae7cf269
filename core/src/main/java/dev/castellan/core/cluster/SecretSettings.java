package dev.castellan.core.cluster;

import static dev.castellan.core.cluster.BrokerSettings.KEYS;

import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;

/** Which broker settings are secrets, and so belong in {@code spec.configFrom}. */
final class SecretSettings {

  /** Kafka has no types for its plugins' settings, so there the name must tell. */
  private static final Pattern PLUGIN_SECRET =
      Pattern.compile(
          "(?i)(.*[._-])?(password|passphrase|secret|(secret|private|api|account)[._-]?(access[._-]?)?key)");

  private SecretSettings() {}

  /** Also one of Kafka's secrets behind a plugin's prefix, such as that of its own Kafka client. */
  static boolean isSecret(String key) {
    ConfigKey definition = KEYS.get(key);
    return definition != null
        ? definition.type == ConfigDef.Type.PASSWORD
        : PLUGIN_SECRET.matcher(key).matches()
            || KEYS.values().stream()
                .anyMatch(
                    known ->
                        known.type == ConfigDef.Type.PASSWORD && key.endsWith("." + known.name));
  }

  /**
   * @throws SpecRefusedException if an entry of spec.configFrom cannot work
   */
  static void check(KafkaClusterSpec spec) {
    List<SecretSetting> entries = Objects.requireNonNullElse(spec.configFrom(), List.of());
    Set<String> taken = new HashSet<>(spec.config() == null ? Set.of() : spec.config().keySet());
    List<String> problems = new ArrayList<>();
    for (int index = 0; index < entries.size(); index++) {
      try {
        check(entries.get(index).key(), taken);
      } catch (SpecRefusedException refused) {
        problems.add("spec.configFrom[" + index + "].key: " + refused.getMessage());
      }
    }
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
  }

  private static void check(String key, Set<String> taken) {
    BrokerSettings.checkKey(key);
    if (KEYS.containsKey(key) && !isSecret(key)) {
      throw new SpecRefusedException(
          "Kafka shows "
              + key
              + " to clients and in its log, so it cannot stay secret. Move it to spec.config.");
    }
    if (!taken.add(key)) {
      throw new SpecRefusedException(key + " is set twice. Keep one of them.");
    }
  }
}
