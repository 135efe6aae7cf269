package dev.castellan.core.connector;

import dev.castellan.core.report.ConnectReport;
import dev.castellan.core.settings.SettingValues;
import dev.castellan.core.settings.Spelling;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus;
import dev.castellan.crds.connect.KafkaConnectStatus.ConnectorPlugin;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Turns a KafkaConnector's spec into the config that Kafka Connect stores. */
public final class ConnectorConfig {
  public static final String CLASS = "connector.class";
  static final String NAME = "name";
  static final String TASKS_MAX = "tasks.max";
  static final String DEAD_LETTER_TOPIC = "errors.deadletterqueue.topic.name";
  static final String SINK = "sink";
  static final String GROUP_ID = "consumer.override.group.id";

  private ConnectorConfig() {}

  /**
   * For a spec that has passed {@link ConnectorValidation}.
   *
   * @param secrets with a value for each entry of its configFrom
   */
  public static DesiredConfig of(
      KafkaConnector connector, KafkaConnect workers, SecretFiles secrets) {
    KafkaConnectStatus connect = workers.status();
    KafkaConnectorSpec spec = connector.getSpec();
    String name = connector.getMetadata().getName();
    List<ConnectorPlugin> installed =
        Objects.requireNonNullElse(connect.connectorPlugins(), List.of());
    List<ConnectorPlugin> matching =
        installed.stream().filter(plugin -> isCalled(plugin, spec.connectorClass())).toList();
    if (matching.isEmpty() && !ConnectReport.of(workers).ready()) {
      return new DesiredConfig.Waiting(
          new ReadyCondition(
              Reason.CONNECT_UNAVAILABLE,
              "KafkaConnect %s is not Ready, and does not list spec.class yet."
                  .formatted(workers.getMetadata().getName())));
    }
    if (classes(matching).size() != 1) {
      return new DesiredConfig.Invalid(
          List.of(ConnectorValidation.errorAt(spec, CLASS, noClass(spec, matching, installed))));
    }
    Map<String, String> config = new TreeMap<>();
    spec.settings().forEach((key, value) -> config.put(key, text(key, value)));
    for (SecretSetting setting : spec.secretSettings()) {
      config.put(setting.key(), secrets.placeholder(SecretFiles.entry(name, setting)));
    }
    config.put(NAME, name);
    config.put(CLASS, matching.get(0).className());
    config.put(TASKS_MAX, Objects.requireNonNullElse(spec.tasksMax(), 1).toString());
    if (SINK.equals(matching.get(0).type()) && connect.sinkGroupPrefix() != null) {
      config.putIfAbsent(GROUP_ID, connect.sinkGroupPrefix() + name);
    }
    return new DesiredConfig.Complete(config);
  }

  /** Text stays exactly as it is: only the plugin knows its type, and a delimiter may be a tab. */
  static String text(String key, @Nullable Object value) {
    if (value instanceof Collection<?> items) {
      return items.stream().map(item -> text(key, item)).collect(Collectors.joining(","));
    }
    return value instanceof String text
        ? text
        : SettingValues.canonical(key, ConfigDef.Type.STRING, value);
  }

  /** Connect also takes a class's simple name, with or without "Connector". */
  private static boolean isCalled(ConnectorPlugin plugin, String name) {
    String simple = plugin.className().replaceFirst(".*[.$]", "");
    return plugin.className().equals(name)
        || simple.equals(name)
        || simple.equals(name + "Connector");
  }

  private static String noClass(
      KafkaConnectorSpec spec, List<ConnectorPlugin> matching, List<ConnectorPlugin> installed) {
    String typed = PrintableText.quote(spec.connectorClass());
    return matching.isEmpty()
        ? "%s is not installed.%s Add its plugin to the KafkaConnect's spec.plugins, or use one of %s."
            .formatted(
                typed,
                Spelling.hint(spec.connectorClass(), classes(installed)),
                NameList.some(classes(installed)))
        : "%s is ambiguous. Use one of %s.".formatted(typed, NameList.some(classes(matching)));
  }

  private static List<String> classes(List<ConnectorPlugin> plugins) {
    return plugins.stream().map(ConnectorPlugin::className).distinct().toList();
  }
}
