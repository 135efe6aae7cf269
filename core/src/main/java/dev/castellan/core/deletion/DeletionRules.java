package dev.castellan.core.deletion;

import static java.util.Objects.requireNonNullElse;

import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.TopicRules;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import dev.castellan.crds.cluster.TopicRules.MassDeletion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's {@code spec.topics}, parsed, with its defaults.
 *
 * @param topicsCanBeClosed whether the guard can refuse clients during a grace period
 * @param problems what could not be parsed. While there are any, nothing may be destroyed.
 */
public record DeletionRules(
    boolean topicsCanBeClosed,
    Duration inUseWindow,
    InUseIgnore inUseIgnore,
    Duration gracePeriod,
    int massLimit,
    Duration massWindow,
    Policy policy,
    List<String> problems) {

  /** Longer is forever, and would overflow a timestamp. */
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** The clients of an ephemeral namespace end with it, so only use that goes on counts. */
  private static final Duration EPHEMERAL_WINDOW = Duration.ofSeconds(10);

  public static DeletionRules of(KafkaClusterSpec spec) {
    TopicRules rules =
        requireNonNullElse(spec.topics(), new TopicRules(null, null, null, null, null, null, null));
    MassDeletion mass = requireNonNullElse(rules.massDeletion(), new MassDeletion(null, null));

    List<String> problems = new ArrayList<>();
    return new DeletionRules(
        spec.external() == null,
        parse("inUseWindow", rules.inUseWindow(), Duration.ofMinutes(5), problems),
        requireNonNullElse(rules.inUseIgnore(), new InUseIgnore(null, null, null)),
        parse("gracePeriod", rules.gracePeriod(), Duration.ofHours(24), problems),
        requireNonNullElse(mass.limit(), 10),
        parse("massDeletion.window", mass.window(), Duration.ofMinutes(10), problems),
        new Policy(
            requireNonNullElse(rules.protectManaged(), Policy.DEFAULT.protectManaged()),
            parse("tombstoneTtl", rules.tombstoneTtl(), Policy.DEFAULT.tombstoneTtl(), problems),
            requireNonNullElse(rules.ignore(), List.of()),
            rules.tombstoneTtl() != null),
        List.copyOf(problems));
  }

  /**
   * Fewer deletions than this are not held for being most of a cluster's topics. Whoever raises the
   * limit from its default of 10 raises this in proportion.
   */
  public long fewestAsMajority() {
    return Math.max(3, massLimit * 3L / 10);
  }

  public Duration inUseWindow(DeletionCause cause) {
    return cause == DeletionCause.RESOURCE_DELETED
        ? inUseWindow
        : Collections.min(List.of(inUseWindow, EPHEMERAL_WINDOW));
  }

  private static Duration parse(
      String field, @Nullable String text, Duration otherwise, List<String> problems) {
    try {
      Duration value = text == null ? otherwise : Durations.parse(text);
      return value.compareTo(LONGEST) > 0 ? LONGEST : value;
    } catch (InvalidValueException e) {
      problems.add("spec.topics." + field + ": " + e.getMessage());
      return otherwise;
    }
  }
}
