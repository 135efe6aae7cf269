package dev.castellan.operator.kafka.lag;

import java.time.Duration;

/** When a reading stops to ask for more, and answers with what it has. */
public record ReadDeadline(long nanoTime) {
  public static ReadDeadline in(Duration time) {
    return new ReadDeadline(System.nanoTime() + time.toNanos());
  }

  boolean hasPassed() {
    return System.nanoTime() - nanoTime >= 0;
  }
}
