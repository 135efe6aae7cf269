package dev.castellan.core.traffic;

import java.time.Duration;

/** The time over which a rate is averaged. */
public enum RateWindow {
  /** The plain mean: what is happening now. */
  CURRENT(Duration.ofSeconds(20)),

  /** A mean in which older traffic fades exponentially, steady enough to place replicas by. */
  SUSTAINED(Duration.ofMinutes(5));

  private final long seconds;

  RateWindow(Duration length) {
    seconds = length.toSeconds();
  }

  public long seconds() {
    return seconds;
  }
}
