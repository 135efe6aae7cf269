package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.ProgressBar;
import dev.castellan.cli.terminal.Terminal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Asks again and again until something has happened, with a progress bar meanwhile. */
public final class ConditionWaiter {
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  private final Terminal terminal;
  private final Clock clock;

  public ConditionWaiter(Terminal terminal, Clock clock) {
    this.terminal = terminal;
    this.clock = clock;
  }

  /** The first result of the check; empty if the time runs out before there is one. */
  public <T> Optional<T> until(Duration timeout, Function<ProgressBar, Optional<T>> check) {
    return until(timeout, LONGEST_PAUSE, check);
  }

  /** The same, with pauses that grow no longer than this. */
  <T> Optional<T> until(
      Duration timeout, Duration longestPause, Function<ProgressBar, Optional<T>> check) {
    Instant deadline = clock.instant().plus(timeout);
    try (ProgressBar progress = new ProgressBar(terminal, clock)) {
      long pause = FIRST_PAUSE_MILLIS;
      while (true) {
        Optional<T> result = check.apply(progress);
        if (result.isPresent() || clock.instant().isAfter(deadline)) {
          return result;
        }
        Thread.sleep(pause);
        pause = Math.min(pause * 3 / 2, longestPause.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("Interrupted.");
    }
  }
}
