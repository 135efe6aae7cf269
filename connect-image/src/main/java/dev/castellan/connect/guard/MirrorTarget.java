package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.ConnectorConfigRules;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.runtime.ConnectorConfig;

/**
 * MirrorMaker has clients of its own for the cluster that it copies to. Unless its config names
 * that cluster, they get the worker's address and login.
 *
 * @param client the settings with which the worker reaches Kafka
 */
record MirrorTarget(Map<String, String> client) {
  private static final String PREFIX = "target.cluster.";
  private static final Pattern CLASS =
      Pattern.compile(
          "(org\\.apache\\.kafka\\.connect\\.mirror\\.)?Mirror(Source|Checkpoint|Heartbeat)(Connector)?");
  private static final Pattern REACHES_TARGET =
      Pattern.compile("(?:target\\.cluster|(?:target\\.)?(?:admin|consumer|producer))\\.(.*)");

  static boolean isMirror(Map<String, String> config) {
    return CLASS
        .matcher(String.valueOf(config.get(ConnectorConfig.CONNECTOR_CLASS_CONFIG)).strip())
        .matches();
  }

  /** Whether the setting would change where or how the worker's login is used. */
  static boolean redirectsLogin(Map<String, String> config, String key) {
    Matcher setting = REACHES_TARGET.matcher(key);
    return usesWorkersLogin(config)
        && setting.matches()
        && ConnectorConfigRules.isConnectionSetting(setting.group(1));
  }

  /** Takes the login out of a task's config again, before that is stored. */
  Map<String, String> withoutLogin(Map<String, String> task, Map<String, String> connector) {
    Map<String, String> stored = new HashMap<>(task);
    client.forEach(
        (key, value) -> {
          if (!value.equals(connector.get(PREFIX + key))) {
            stored.remove(PREFIX + key, value);
          }
        });
    return stored;
  }

  void addLogin(Map<String, String> config) {
    if (usesWorkersLogin(config)) {
      config
          .keySet()
          .removeAll(config.keySet().stream().filter(key -> redirectsLogin(config, key)).toList());
      client.forEach((key, value) -> config.put(PREFIX + key, value));
    }
  }

  private static boolean usesWorkersLogin(Map<String, String> config) {
    return isMirror(config) && !config.containsKey(PREFIX + "bootstrap.servers");
  }

  @Override
  public String toString() {
    return "MirrorTarget";
  }
}
