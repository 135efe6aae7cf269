package dev.castellan.core.launch;

import java.util.Map;
import java.util.Optional;

/**
 * What a launcher says of its node, whether or not Kafka runs.
 *
 * @param freeBytes what Kafka may still write to the volume
 */
public record NodeReport(Phase phase, long totalBytes, long freeBytes) {
  /** How far the launcher has come. */
  public enum Phase {
    WAITING_FOR_SETTINGS,
    WAITING_FOR_RACK,
    /** The volume has too little room for Kafka to start. */
    DISK_FULL,
    /** The volume is empty, and no controller runs that the node could copy the cluster from. */
    EMPTY_VOLUME,
    /** Kafka starts on a volume that was empty. */
    JOINING,
    /** Nothing is waited for, and Kafka does not serve yet. */
    STARTING,
    RUNNING,
    STOPPING
  }

  /** The share of the volume that is taken, from 0 to 1. */
  public double usage() {
    return totalBytes <= 0 ? 0 : 1 - (double) freeBytes / totalBytes;
  }

  public String toText() {
    return PropertiesText.write(
        Map.of(
            "phase", phase.name(),
            "volume.total", Long.toString(totalBytes),
            "volume.free", Long.toString(freeBytes)));
  }

  /** Empty for text that is no report. */
  public static Optional<NodeReport> parse(String text) {
    try {
      Map<String, String> fields = PropertiesText.read(text);
      return Optional.of(
          new NodeReport(
              Phase.valueOf(fields.getOrDefault("phase", "")),
              Long.parseLong(fields.getOrDefault("volume.total", "")),
              Long.parseLong(fields.getOrDefault("volume.free", ""))));
    } catch (IllegalArgumentException unreadable) {
      return Optional.empty();
    }
  }
}
