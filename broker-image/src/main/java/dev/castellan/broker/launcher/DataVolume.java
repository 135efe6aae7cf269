package dev.castellan.broker.launcher;

import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.PropertiesText;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import kafka.tools.StorageTool;

/** The node's volume. Nothing here deletes or overwrites data. */
final class DataVolume {
  /** Enough for Kafka to recover its logs and write its checkpoints. */
  private static final long ROOM_TO_START = 32L << 20;

  /** A small volume needs only this fraction of itself. */
  private static final int ROOM_DIVISOR = 20;

  private final File mount;
  private final Path logDir;

  DataVolume(Path mount, Path logDir) {
    this.mount = mount.toFile();
    this.logDir = logDir;
  }

  long totalBytes() {
    return mount.getTotalSpace();
  }

  long freeBytes() {
    return mount.getUsableSpace();
  }

  boolean hasRoom() {
    return freeBytes() >= Math.min(ROOM_TO_START, totalBytes() / ROOM_DIVISOR);
  }

  /**
   * True if the volume is this node's, and false if it is empty.
   *
   * @throws VolumeRefusedException if it is neither
   */
  boolean holdsDataOf(String clusterId, int nodeId) throws IOException {
    Path identity = logDir.resolve("meta.properties");
    if (!Files.exists(identity)) {
      if (holdsRecords()) {
        throw new VolumeRefusedException(
            "The volume holds records but no meta.properties, so it is not known whose they are.");
      }
      return false;
    }
    Map<String, String> owner =
        PropertiesText.read(Files.readString(identity, StandardCharsets.ISO_8859_1));
    if (!clusterId.equals(owner.get("cluster.id"))
        || !Integer.toString(nodeId).equals(owner.get("node.id"))) {
      throw new VolumeRefusedException(
          "The volume belongs to node %s of cluster %s, but this is node %d of cluster %s."
              .formatted(owner.get("node.id"), owner.get("cluster.id"), nodeId, clusterId));
    }
    return true;
  }

  /**
   * Formats the empty volume, as the quorum's only voter or as a node that the operator may later
   * make one.
   */
  void format(Path settings, LauncherConfig launcherConfig, boolean founds) {
    String[] arguments = {
      "format",
      "--config",
      settings.toString(),
      "--cluster-id=" + launcherConfig.clusterId(),
      "--release-version",
      launcherConfig.metadataVersion(),
      founds ? "--standalone" : "--no-initial-controllers"
    };
    int code = StorageTool.execute(arguments, System.out);
    if (code != 0) {
      throw new IllegalStateException("Formatting the volume failed with code " + code);
    }
  }

  private boolean holdsRecords() throws IOException {
    if (!Files.isDirectory(logDir)) {
      return false;
    }
    try (Stream<Path> files = Files.walk(logDir, 2)) {
      return files.anyMatch(file -> file.toString().endsWith(".log") && file.toFile().length() > 0);
    }
  }
}
