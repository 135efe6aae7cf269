package dev.castellan.core.launch;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a launcher must know beyond Kafka's settings.
 *
 * @param revision a digest of the settings that need a restart. A pod starts only on those it was
 *     made for.
 * @param metadataVersion what an empty volume is formatted with
 * @param founder the one node that may found the quorum; null as soon as a quorum has existed
 * @param needsRack whether the node must wait to be told its rack
 */
public record LauncherConfig(
    String revision,
    String clusterId,
    String metadataVersion,
    @Nullable Integer founder,
    boolean needsRack) {
  public String toText() {
    return PropertiesText.write(
        Map.of(
            "revision", revision,
            "cluster.id", clusterId,
            "metadata.version", metadataVersion,
            "founder", Objects.toString(founder, ""),
            "needs.rack", Boolean.toString(needsRack)));
  }

  public static LauncherConfig parse(String text) {
    Map<String, String> fields = PropertiesText.read(text);
    String founder = fields.getOrDefault("founder", "");
    return new LauncherConfig(
        fields.getOrDefault("revision", ""),
        fields.getOrDefault("cluster.id", ""),
        fields.getOrDefault("metadata.version", ""),
        founder.isEmpty() ? null : Integer.valueOf(founder),
        Boolean.parseBoolean(fields.get("needs.rack")));
  }
}
