package dev.castellan.core.backup;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.Backup;
import dev.castellan.crds.cluster.KafkaCluster;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checked spec.backup, with its defaults filled in. */
public record DesiredBackup(
    Backup spec, Duration retention, Duration maxLag, List<String> exclude, int workers) {
  public static final String FIELD = "spec.backup";
  public static final Duration DEFAULT_MAX_LAG = Duration.ofMinutes(1);

  private static final Duration DEFAULT_RETENTION = Duration.ofDays(30);
  private static final Duration SHORTEST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** A StatefulSet's name may have 52 characters, and this one ends in "-backup". */
  private static final int MAX_CLUSTER_NAME = 45;

  /**
   * Empty for a cluster without a backup.
   *
   * @throws SpecRefusedException if spec.backup is wrong, or does not suit the rest of the cluster
   */
  public static Optional<DesiredBackup> of(KafkaCluster cluster) {
    Backup spec = cluster.spec().backup();
    if (spec == null) {
      return Optional.empty();
    }
    if (cluster.getMetadata().getName().length() > MAX_CLUSTER_NAME) {
      throw new SpecRefusedException(
          "spec.backup needs a metadata.name of at most %d characters, since it becomes part of a StatefulSet's. Declare the cluster under a shorter name."
              .formatted(MAX_CLUSTER_NAME));
    }
    if (Stream.ofNullable(cluster.spec().pools())
        .flatMap(List::stream)
        .anyMatch(pool -> pool.name().equals("backup"))) {
      throw new SpecRefusedException(
          "spec.backup and the pool named backup would have pods of the same names. Move to a pool of another name first.");
    }
    return Optional.of(of(spec));
  }

  /**
   * @throws SpecRefusedException if it is wrong
   */
  public static DesiredBackup of(Backup spec) {
    BackupAccessValidation.check(spec, FIELD);
    List<String> exclude = Objects.requireNonNullElse(spec.exclude(), List.of());
    for (String glob : exclude) {
      if (!glob.matches("[-\\w.*?]{1,249}")) {
        throw new SpecRefusedException(
            "spec.backup.exclude has %s, which matches no topic's name. Write a name or a glob, in which * is any text and ? is one character."
                .formatted(PrintableText.quote(glob)));
      }
    }
    return new DesiredBackup(
        spec,
        duration("retention", spec.retention(), DEFAULT_RETENTION),
        duration("maxLag", spec.maxLag(), DEFAULT_MAX_LAG),
        exclude,
        Objects.requireNonNullElse(spec.workers(), 1));
  }

  /** The default while spec.backup is wrong. */
  public static Duration maxLagOf(KafkaCluster cluster) {
    try {
      return of(cluster).map(DesiredBackup::maxLag).orElse(DEFAULT_MAX_LAG);
    } catch (SpecRefusedException refused) {
      return DEFAULT_MAX_LAG;
    }
  }

  private static Duration duration(String field, @Nullable String text, Duration otherwise) {
    Duration value;
    try {
      value = text == null ? otherwise : Durations.parse(text);
    } catch (InvalidValueException unreadable) {
      throw new SpecRefusedException("spec.backup." + field + ": " + unreadable.getMessage());
    }
    if (value.compareTo(SHORTEST) < 0 || value.compareTo(LONGEST) > 0) {
      throw new SpecRefusedException(
          "spec.backup.%s is %s. Set it between 1s and 36500d."
              .formatted(field, Durations.format(value)));
    }
    return value;
  }
}
