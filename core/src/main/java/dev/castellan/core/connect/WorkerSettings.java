package dev.castellan.core.connect;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.SettingValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** A KafkaConnect's spec.config, checked, and as the text that Connect reads. */
public record WorkerSettings(SortedMap<String, String> values) {
  private static final String EXACTLY_ONCE = "exactly.once.source.support";
  private static final Pattern KEY = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,248}");
  private static final String CLIENT = "((producer|consumer|admin)\\.)?";

  private record Reserved(String keys, String remedy) {}

  private static final List<Reserved> RESERVED =
      List.of(
          new Reserved(
              CLIENT + "(bootstrap\\..*|security\\..*|sasl\\..*|ssl\\..*)",
              "Remove it, and use spec.cluster with spec.listener or spec.clientSecret."),
          new Reserved("offset\\.storage\\.topic", "Remove it, and use spec.offsetStorageTopic."),
          new Reserved(
              "group\\.id|(config|status)\\.storage\\.topic",
              "Remove it; the name follows from metadata.name."),
          new Reserved(
              "(config|offset|status)\\.storage\\.(?!replication\\.factor$).*",
              "Remove it; of the workers' topics, only the replication factor can be set."),
          new Reserved(
              "consumer\\.group\\.id|(producer|consumer)\\.client\\.id",
              "Remove it; each connector has its own."),
          new Reserved(
              "(admin\\.)?listeners(\\..*)?|rest\\..*",
              "Remove it; only the operator and the workers use the REST API."),
          new Reserved("plugin\\.path", "Remove it, and use spec.plugins."),
          new Reserved(
              CLIENT + "config\\.providers(\\..*)?",
              "Remove it, and use spec.configFrom in the KafkaConnector."),
          new Reserved(
              "connector\\.client\\.config\\.override\\..*",
              "Remove it; the policy keeps connectors from the workers' login."),
          new Reserved(
              "topic\\.tracking\\.enable",
              "Remove it; a topic's InUse needs it to name the connector."));

  /**
   * @throws SpecRefusedException with every setting that is wrong
   */
  public static WorkerSettings of(@Nullable Map<String, Object> config) {
    SortedMap<String, String> values = new TreeMap<>();
    List<String> problems = new ArrayList<>();
    new TreeMap<>(Objects.requireNonNullElse(config, Map.<String, Object>of()))
        .forEach(
            (key, typed) -> {
              try {
                values.put(key, canonical(key, typed));
              } catch (InvalidValueException | SpecRefusedException invalid) {
                problems.add("spec.config[" + key + "]: " + invalid.getMessage());
              }
            });
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
    return new WorkerSettings(values);
  }

  /** Empty where the operator chooses, which Connect's -1 asks for too. */
  OptionalInt replicationFactor(ConnectTopic topic) {
    int factor = Integer.parseInt(values.getOrDefault(topic.factorKey(), "-1"));
    return factor > 0 ? OptionalInt.of(factor) : OptionalInt.empty();
  }

  /** Whether the workers write in transactions. */
  boolean usesTransactions() {
    return !values.getOrDefault(EXACTLY_ONCE, "disabled").equalsIgnoreCase("disabled");
  }

  private static String canonical(String key, @Nullable Object typed) {
    if (!KEY.matcher(key).matches()) {
      throw new SpecRefusedException(
          "a key may hold only letters, digits, '.', '_' and '-'. Correct it.");
    }
    for (Reserved reserved : RESERVED) {
      if (key.matches(reserved.keys())) {
        throw new SpecRefusedException("the operator owns this setting. " + reserved.remedy());
      }
    }
    if (Stream.of(ConnectTopic.values()).anyMatch(topic -> topic.factorKey().equals(key))) {
      String factor = SettingValues.canonical(key, ConfigDef.Type.SHORT, typed);
      if (!factor.matches("-1|[1-9]\\d*")) {
        throw new SpecRefusedException(
            factor + " is no replication factor. Give 1 or more, or remove it.");
      }
      return factor;
    }
    String value = SettingValues.canonical(key, typed);
    if (key.equals(EXACTLY_ONCE) && !value.matches("(?i)enabled|preparing|disabled")) {
      throw new SpecRefusedException(
          "Connect knows only enabled, preparing and disabled. Choose one.");
    }
    if (value.contains("${")) {
      throw new SpecRefusedException(
          "the workers' settings take no placeholders. Give the value itself, or set it in the KafkaConnector's spec.configFrom.");
    }
    return value;
  }
}
