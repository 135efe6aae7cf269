package dev.castellan.core.access;

import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.crds.cluster.Certificates;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How long certificates last.
 *
 * @param caOverlap how long a replaced clients CA is still trusted
 */
public record CertificateLifetimes(Duration validity, Duration caValidity, Duration caOverlap) {
  private static final Duration SHORTEST = Duration.ofMinutes(1);
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /**
   * @throws InvalidAccessException when spec.certificates is wrong
   */
  public static CertificateLifetimes of(KafkaClusterSpec cluster) {
    Certificates spec =
        Objects.requireNonNullElse(cluster.certificates(), new Certificates(null, null, null));
    Duration validity = parse("validity", spec.validity(), Duration.ofDays(365), SHORTEST);
    Duration caValidity = parse("caValidity", spec.caValidity(), Duration.ofDays(3650), SHORTEST);
    if (caValidity.compareTo(validity) < 0) {
      throw new InvalidAccessException(
          "spec.certificates.caValidity is shorter than validity, but a CA must outlast what it signs. Raise it, or lower validity.");
    }
    return new CertificateLifetimes(
        validity, caValidity, parse("caOverlap", spec.caOverlap(), validity, Duration.ZERO));
  }

  private static Duration parse(
      String field, @Nullable String text, Duration otherwise, Duration least) {
    if (text == null) {
      return otherwise;
    }
    Duration value;
    try {
      value = Durations.parse(text).truncatedTo(ChronoUnit.SECONDS);
    } catch (InvalidValueException unreadable) {
      throw new InvalidAccessException(
          "spec.certificates." + field + ": " + unreadable.getMessage());
    }
    if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
      throw new InvalidAccessException(
          "spec.certificates.%s is %s. Set it between %ss and 36500d."
              .formatted(field, text, least.toSeconds()));
    }
    return value;
  }
}
