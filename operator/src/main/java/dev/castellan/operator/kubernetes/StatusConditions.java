package dev.castellan.operator.kubernetes;

import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that turns a reason into Ready, Reconciling and Stalled. */
public final class StatusConditions {
  private static final int MAX_MESSAGE = 4096;
  private static final Set<String> OUTCOME_TYPES =
      Set.of(Condition.READY, Condition.RECONCILING, Condition.STALLED);

  private StatusConditions() {}

  /**
   * The conditions for a reason. Conditions of other types, and the times of those that did not
   * change, carry over.
   */
  public static List<Condition> of(
      @Nullable List<Condition> previous,
      Reason reason,
      String message,
      long generation,
      Instant now) {
    String ready =
        switch (reason.kind()) {
          case READY -> Condition.TRUE;
          case RECONCILING, STALLED -> Condition.FALSE;
          case PAUSED -> Condition.UNKNOWN;
        };
    List<Condition> conditions = new ArrayList<>();
    conditions.add(
        condition(previous, Condition.READY, ready, reason.text(), message, generation, now));
    if (ready.equals(Condition.FALSE)) {
      String type =
          reason.kind() == Reason.Kind.STALLED ? Condition.STALLED : Condition.RECONCILING;
      conditions.add(
          condition(previous, type, Condition.TRUE, reason.text(), message, generation, now));
    }
    if (previous != null) {
      previous.stream()
          .filter(other -> !OUTCOME_TYPES.contains(other.type()))
          .forEach(conditions::add);
    }
    return List.copyOf(conditions);
  }

  /** Sets a further condition, such as DiskPressure. */
  public static List<Condition> with(
      List<Condition> conditions,
      String type,
      boolean holds,
      String reason,
      String message,
      long generation,
      Instant now) {
    Condition set =
        condition(
            conditions,
            type,
            holds ? Condition.TRUE : Condition.FALSE,
            reason,
            message,
            generation,
            now);
    if (Condition.find(conditions, type).isEmpty()) {
      return Stream.concat(conditions.stream(), Stream.of(set)).toList();
    }
    return conditions.stream().map(other -> other.type().equals(type) ? set : other).toList();
  }

  /** Takes a further condition away. */
  public static List<Condition> without(List<Condition> conditions, String type) {
    return conditions.stream().filter(other -> !other.type().equals(type)).toList();
  }

  /** How soon a status should be written whose conditions go from one list to the other. */
  public static WritePriority priority(@Nullable List<Condition> before, List<Condition> after) {
    Condition was = Condition.find(before, Condition.READY).orElse(null);
    Condition is = Condition.find(after, Condition.READY).orElse(null);
    if (was == null
        || is == null
        || !Objects.equals(was.observedGeneration(), is.observedGeneration())) {
      return WritePriority.URGENT;
    }
    return was.reason().equals(is.reason()) ? WritePriority.DETAIL : WritePriority.READINESS;
  }

  private static Condition condition(
      @Nullable List<Condition> previous,
      String type,
      String status,
      String reason,
      String message,
      long generation,
      Instant now) {
    String since =
        Condition.find(previous, type)
            .filter(old -> old.status().equals(status))
            .map(Condition::lastTransitionTime)
            .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
    return new Condition(
        type, status, reason, PrintableText.shorten(message, MAX_MESSAGE), since, generation);
  }
}
