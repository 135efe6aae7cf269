package dev.castellan.core.cluster;

import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.KRaftVersion;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** The Kafka versions that this operator runs, and the moves between them that Kafka allows. */
public final class KafkaVersions {
  public static final String DEFAULT = "4.4.0";

  /** The versions that have a broker image. */
  public static final List<String> SUPPORTED = List.of("4.3.2", DEFAULT);

  public static final String METADATA_FEATURE = MetadataVersion.FEATURE_NAME;

  private static final List<String> RELEASES =
      SUPPORTED.stream().map(KafkaVersions::release).distinct().toList();

  private KafkaVersions() {}

  /**
   * The major and minor number, which also names the newest metadata version that a Kafka knows.
   */
  public static String release(String version) {
    String[] numbers = version.split("\\.");
    return numbers[0] + "." + numbers[1];
  }

  /** Orders versions and metadata versions by release. */
  public static int compare(String a, String b) {
    Function<String, int[]> numbers =
        version ->
            Arrays.stream(release(version).split("\\.")).mapToInt(Integer::parseInt).toArray();
    return Arrays.compare(numbers.apply(a), numbers.apply(b));
  }

  /**
   * The release that a level of {@code metadata.version} belongs to; empty for one from the future.
   */
  public static Optional<String> metadataVersionAt(short level) {
    return Arrays.stream(MetadataVersion.values())
        .filter(known -> known.featureLevel() == level)
        .map(MetadataVersion::shortVersion)
        .findFirst();
  }

  /** The feature levels that rise from one release to another, the metadata version among them. */
  public static Map<String, Short> featuresRaised(String from, String to) {
    MetadataVersion before = MetadataVersion.fromVersionString(from, false);
    MetadataVersion after = MetadataVersion.fromVersionString(to, false);
    Map<String, Short> levels = new TreeMap<>(Map.of(METADATA_FEATURE, after.featureLevel()));
    for (Feature feature : Feature.PRODUCTION_FEATURES) {
      if (!feature.featureName().equals(KRaftVersion.FEATURE_NAME)
          && feature.defaultLevel(after) > feature.defaultLevel(before)) {
        levels.put(feature.featureName(), feature.defaultLevel(after));
      }
    }
    return levels;
  }

  /**
   * The version to run. With an image of the user's own, any patch of a supported release will do.
   */
  static String version(KafkaClusterSpec spec, String otherwise) {
    String version = Objects.requireNonNullElse(spec.version(), otherwise);
    boolean ownImage =
        spec.image() != null
            && version.matches("\\d+\\.\\d+\\.\\d+")
            && RELEASES.contains(release(version));
    if (!SUPPORTED.contains(version) && !ownImage) {
      throw new SpecRefusedException(
          "spec.version is %s, which this operator has no image for. Set it to one of %s."
              .formatted(version, String.join(", ", SUPPORTED)));
    }
    return version;
  }

  /**
   * The metadata version to reach.
   *
   * @param inForce null for a new cluster
   */
  static String metadataVersion(KafkaClusterSpec spec, String version, @Nullable String inForce) {
    if (inForce != null && compare(version, inForce) < 0) {
      throw new SpecRefusedException(
          ("spec.version is %s, but the metadata version is %s, which that Kafka cannot read, and a metadata version cannot be lowered. "
                  + "No pod was restarted. Set spec.version back to a %s release.")
              .formatted(version, inForce, inForce));
    }
    String wanted = spec.metadataVersion();
    if (wanted == null) {
      return Objects.requireNonNullElse(inForce, release(version));
    }
    if (!RELEASES.contains(wanted)) {
      throw new SpecRefusedException(
          "spec.metadataVersion is %s. Set it to one of \"%s\", or leave it out."
              .formatted(wanted, String.join("\", \"", RELEASES)));
    }
    if (compare(wanted, version) > 0) {
      throw new SpecRefusedException(
          "spec.metadataVersion is %s, which Kafka %s does not know. Raise spec.version first."
              .formatted(wanted, version));
    }
    if (inForce != null && compare(wanted, inForce) < 0) {
      throw new SpecRefusedException(
          "spec.metadataVersion is %s but %s is in force, and Kafka cannot lower it. Set it to \"%s\", or leave it out."
              .formatted(wanted, inForce, inForce));
    }
    return wanted;
  }
}
