package dev.castellan.core.backup;

import dev.castellan.core.settings.Durations;
import dev.castellan.core.text.NameList;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The condition BackedUp. */
public record BackupHealth(boolean backedUp, String reason, String message) {
  private static final int MAX_PROBLEMS = 3;

  /**
   * @param recoverableUntil null if the store is not known to hold a whole copy
   * @param first what the worker that writes checkpoints says; null if it does not answer
   * @param problems what fails now, each as a sentence
   */
  public static BackupHealth of(
      @Nullable Instant recoverableUntil,
      WorkerApi.@Nullable State first,
      List<String> problems,
      Duration maxLag,
      Instant now) {
    List<String> message = new ArrayList<>();
    boolean backedUp = recoverableUntil != null && !recoverableUntil.isBefore(now.minus(maxLag));
    if (backedUp) {
      message.add("The backup is at most %s behind.".formatted(Durations.format(maxLag)));
    } else {
      message.add(
          recoverableUntil == null
              ? "The store is not known to hold a whole copy yet."
              : "The backup is more than %s behind: it reaches %s."
                  .formatted(
                      Durations.format(maxLag), recoverableUntil.truncatedTo(ChronoUnit.SECONDS)));
      if (first != null && problems.isEmpty() && !first.behind().isEmpty()) {
        message.add(
            "It waits for %s. If that lasts, look for an open transaction or an offline partition there, or raise spec.backup.workers."
                .formatted(NameList.some(first.behind())));
      }
    }
    problems.stream().distinct().limit(MAX_PROBLEMS).forEach(message::add);
    if (first != null && first.gapOffsets() > 0) {
      message.add(
          String.format(
              Locale.ROOT,
              "It has gaps of %,d offsets, which Kafka removed before they were copied; see status.backup.gaps.",
              first.gapOffsets()));
    }
    return new BackupHealth(
        backedUp, reason(backedUp, recoverableUntil, first, problems), String.join(" ", message));
  }

  private static String reason(
      boolean backedUp,
      @Nullable Instant recoverableUntil,
      WorkerApi.@Nullable State first,
      List<String> problems) {
    if (backedUp) {
      return "WithinMaxLag";
    }
    if (first == null) {
      return "WorkersUnavailable";
    }
    if (!problems.isEmpty()) {
      return "BackupFailing";
    }
    return recoverableUntil == null ? "FirstCopy" : "Behind";
  }
}
