package dev.castellan.core.deletion;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The grace period of a topic on a cluster without the guard. The topic stays open, so no client
 * fails and no person notices; instead, each use starts the period again.
 *
 * @param requestedAt when the KafkaTopic was deleted
 */
public record ExternalGracePeriod(Instant requestedAt, Instant start) {

  /**
   * For a deletion that this operator sees for the first time.
   *
   * @param notBefore from the resource's status, which is all that outlives an operator
   */
  public static ExternalGracePeriod resume(
      Instant requestedAt, @Nullable Instant notBefore, Duration length, Instant now) {
    ExternalGracePeriod first = new ExternalGracePeriod(requestedAt, requestedAt);
    if (notBefore != null) {
      return first.usedAt(Collections.min(List.of(notBefore.minus(length), now)));
    }
    // It was in use, or nobody was watching.
    return requestedAt.plus(TopicUsageHistory.LONGEST_BREAK).isBefore(now)
        ? first.usedAt(now)
        : first;
  }

  public ExternalGracePeriod usedAt(@Nullable Instant use) {
    return use != null && use.isAfter(start) ? new ExternalGracePeriod(requestedAt, use) : this;
  }

  /**
   * Adds the period to what holds the deletion. One that never started again needs no more than the
   * time of the request, so the planner keeps it.
   *
   * @param busy null when the topic counts as idle
   */
  public @Nullable TopicInUse extend(@Nullable TopicInUse busy, Duration length, Instant now) {
    Instant end = start.plus(length);
    if (length.isZero() || !now.isBefore(end)) {
      return busy;
    }
    if (busy != null) {
      Instant until = busy.until();
      return until == null || until.isAfter(end) ? busy : new TopicInUse(busy.evidence(), end);
    }
    return start.equals(requestedAt)
        ? null
        : new TopicInUse(
            "The topic may have been in use until %s, so its grace period started again then."
                .formatted(start.truncatedTo(ChronoUnit.SECONDS)),
            end,
            true);
  }
}
