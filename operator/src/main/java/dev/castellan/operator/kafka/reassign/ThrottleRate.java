package dev.castellan.operator.kafka.reassign;

import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.Sizes;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.Optional;

/** Reads {@code spec.reassignment.throttle}. */
public final class ThrottleRate {
  private static final long DEFAULT = 50L << 20;

  private ThrottleRate() {}

  /** Why the field cannot be used, as a message for status. */
  public static Optional<String> problem(KafkaCluster cluster) {
    try {
      return of(cluster) > 0
          ? Optional.empty()
          : Optional.of(
              "spec.reassignment.throttle is 0, at which no replica would ever move. Raise it, or remove it for 50MiB.");
    } catch (InvalidValueException invalid) {
      return Optional.of("spec.reassignment.throttle: " + invalid.getMessage());
    }
  }

  /** Bytes per broker and second. */
  private static long of(KafkaCluster cluster) {
    var reassignment = cluster.spec().reassignment();
    String throttle = reassignment == null ? null : reassignment.throttle();
    return throttle == null ? DEFAULT : Sizes.parse(throttle);
  }

  /** The rate for the moves already under way, which a bad value must not set free. */
  static long orDefault(KafkaCluster cluster) {
    return problem(cluster).isPresent() ? DEFAULT : of(cluster);
  }
}
