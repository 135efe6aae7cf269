package dev.castellan.broker.launcher;

import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.PropertiesText;
import java.util.Map;
import java.util.TreeMap;

/** All that one node starts with. */
record NodeSettings(LauncherConfig launcher, Map<String, String> kafka) {
  private static final String ADVERTISED = "advertised.listeners";

  static NodeSettings parse(String launcher, String kafka) {
    return new NodeSettings(LauncherConfig.parse(launcher), PropertiesText.read(kafka));
  }

  int nodeId() {
    return Integer.parseInt(kafka.getOrDefault("node.id", ""));
  }

  boolean isFounder() {
    return Integer.valueOf(nodeId()).equals(launcher.founder());
  }

  boolean isBroker() {
    return kafka.getOrDefault("process.roles", "").contains("broker");
  }

  boolean needsExternalIp() {
    return kafka.getOrDefault(ADVERTISED, "").contains(PodLayout.EXTERNAL_IP_HOST);
  }

  NodeSettings withExternalIp(String address) {
    return with(
        ADVERTISED,
        kafka.getOrDefault(ADVERTISED, "").replace(PodLayout.EXTERNAL_IP_HOST, address));
  }

  NodeSettings with(String key, String value) {
    Map<String, String> more = new TreeMap<>(kafka);
    more.put(key, value);
    return new NodeSettings(launcher, more);
  }
}
