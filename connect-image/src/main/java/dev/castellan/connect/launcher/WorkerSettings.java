package dev.castellan.connect.launcher;

import dev.castellan.connect.plugin.PluginManifests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A worker's settings: the defaults, then the operator's, then those that protect the worker. */
final class WorkerSettings {
  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "key.converter", JSON,
          "value.converter", JSON,
          // Otherwise a restarted worker's tasks stand still for five minutes, even once it is
          // back.
          "scheduled.rebalance.max.delay.ms", "0",
          // Bounds what a source connector repeats after a crash.
          "offset.flush.interval.ms", "10000",
          "consumer.isolation.level", "read_committed");

  private static final Pattern OWNED =
      Pattern.compile("(admin\\.)?listeners(\\..*)?|rest\\.advertised\\..*|config\\.providers.*");

  private WorkerSettings() {}

  static Map<String, String> of(
      Map<String, String> given, Map<String, String> client, Map<String, String> rest, Path plugins)
      throws IOException {
    Map<String, String> settings = new HashMap<>(DEFAULTS);
    // Searching every class for plugins takes many times as long as the rest of a start.
    settings.put(
        "plugin.discovery", PluginManifests.areInAll(plugins) ? "service_load" : "only_scan");
    settings.putAll(given);
    settings.keySet().removeIf(OWNED.asMatchPredicate());
    for (String prefix : List.of("", "producer.", "consumer.", "admin.")) {
      client.forEach((key, value) -> settings.put(prefix + key, value));
    }
    settings.putAll(rest);
    settings.put("plugin.path", plugins.toString());
    settings.put("consumer.allow.auto.create.topics", "false");
    // The guard judges overrides together with a connector's other settings.
    settings.put("connector.client.config.override.policy", "All");
    return settings;
  }
}
