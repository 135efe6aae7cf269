package dev.castellan.core.connector;

import dev.castellan.core.connect.pod.ConnectorConfigRules;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.connector.KafkaConnectorSpec;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checks of a KafkaConnector's spec that need neither its plugin nor its Secrets. */
public final class ConnectorValidation {
  private static final Map<String, String> FIELD_OF_KEY =
      Map.of(
          ConnectorConfig.NAME, "metadata.name",
          ConnectorConfig.CLASS, "spec.class",
          ConnectorConfig.TASKS_MAX, "spec.tasksMax");

  /** Ours, and those of other operators' manifests. Plugins have like syntax of their own. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "\\$\\{("
              + WorkerPodLayout.CONFIG_PROVIDER
              + "|file|dir|directory|env|secrets|configmaps):");

  private ConnectorValidation() {}

  public static List<ConfigError> errors(KafkaConnectorSpec spec) {
    List<ConfigError> errors = new ArrayList<>();
    new TreeMap<>(spec.settings())
        .forEach(
            (key, value) ->
                problem(key, value).ifPresent(problem -> errors.add(errorAt(spec, key, problem))));
    Set<String> taken = new HashSet<>(spec.settings().keySet());
    List<SecretSetting> entries = spec.secretSettings();
    for (int index = 0; index < entries.size(); index++) {
      String key = entries.get(index).key();
      String field = "spec.configFrom[" + index + "].key";
      (taken.add(key) ? ownField(key) : Optional.of(key + " is set twice. Keep one of them."))
          .or(() -> ConnectorConfigRules.problem(key, ""))
          .ifPresent(problem -> errors.add(new ConfigError(field, problem)));
    }
    return errors;
  }

  /** An error in one of Connect's settings, at the field that it comes from or would go to. */
  public static ConfigError errorAt(KafkaConnectorSpec spec, String key, String message) {
    int index = spec.secretSettings().stream().map(SecretSetting::key).toList().indexOf(key);
    String field = "spec.config[" + key + "]";
    if (!spec.settings().containsKey(key)) {
      field = index < 0 ? FIELD_OF_KEY.getOrDefault(key, field) : "spec.configFrom[" + index + "]";
    }
    return new ConfigError(field, message);
  }

  /** As a sentence that starts with the field. */
  public static String describe(ConfigError error) {
    String message = error.message().strip();
    return error.field() + ": " + message + (message.matches("(?s).*[.?]") ? "" : ".");
  }

  private static Optional<String> problem(String key, @Nullable Object value) {
    String text;
    try {
      text = ConnectorConfig.text(key, value);
    } catch (InvalidValueException wrong) {
      return Optional.of(String.valueOf(wrong.getMessage()));
    }
    if (PLACEHOLDER.matcher(text).find()) {
      return Optional.of(
          "Config providers are not available here. Put the value in a Secret, and name that in spec.configFrom.");
    }
    return ownField(key).or(() -> ConnectorConfigRules.problem(key, text));
  }

  private static Optional<String> ownField(String key) {
    return Optional.ofNullable(FIELD_OF_KEY.get(key))
        .map(field -> "This setting comes from " + field + ". Remove it here.");
  }
}
