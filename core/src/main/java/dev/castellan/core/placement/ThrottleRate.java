package dev.castellan.core.placement;

import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.Sizes;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads {@code spec.reassignment.throttle}. */
public final class ThrottleRate {
  private static final long DEFAULT = 50L << 20;
  private static final String NONE = "none";

  private ThrottleRate() {}

  /** Why the field cannot be used, as a message for status. */
  public static Optional<String> problem(KafkaCluster cluster) {
    try {
      return parse(cluster).orElse(DEFAULT) > 0
          ? Optional.empty()
          : Optional.of(
              "spec.reassignment.throttle is 0, at which no replica would ever move. Raise it, remove it for 50MiB, or set it to none.");
    } catch (InvalidValueException invalid) {
      return Optional.of("spec.reassignment.throttle: " + invalid.getMessage());
    }
  }

  /**
   * Bytes per broker and second; empty for no throttle. A bad value gives the default, so that it
   * does not set the moves under way free.
   */
  public static OptionalLong of(KafkaCluster cluster) {
    return problem(cluster).isPresent() ? OptionalLong.of(DEFAULT) : parse(cluster);
  }

  private static OptionalLong parse(KafkaCluster cluster) {
    var reassignment = cluster.spec().reassignment();
    String throttle = reassignment == null ? null : reassignment.throttle();
    if (NONE.equals(throttle)) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(throttle == null ? DEFAULT : Sizes.parse(throttle));
  }
}
