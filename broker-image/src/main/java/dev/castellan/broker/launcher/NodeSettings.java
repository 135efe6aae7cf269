package dev.castellan.broker.launcher;

import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.PropertiesText;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All that one node starts with. */
record NodeSettings(LauncherConfig launcher, Map<String, String> kafka) {
  private static final int CONNECT_TIMEOUT_MS = 1000;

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

  NodeSettings with(String key, String value) {
    Map<String, String> more = new TreeMap<>(kafka);
    more.put(key, value);
    return new NodeSettings(launcher, more);
  }

  /** A controller that accepts connections, which none does on an empty volume. */
  Optional<String> listeningController() {
    return Arrays.stream(kafka.getOrDefault("controller.quorum.bootstrap.servers", "").split(","))
        .filter(NodeSettings::listens)
        .findFirst();
  }

  private static boolean listens(String address) {
    int colon = address.lastIndexOf(':');
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(
              address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))),
          CONNECT_TIMEOUT_MS);
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }
}
