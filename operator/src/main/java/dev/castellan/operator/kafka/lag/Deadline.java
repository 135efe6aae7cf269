package dev.castellan.operator.kafka.lag;

import java.time.Duration;

/** When a reading stops to ask for more, and answers with what it has. */
public record Deadline(long nanoTime) {
  public static Deadline in(Duration time) {
    return new Deadline(System.nanoTime() + time.toNanos());
  }

  Deadline plus(Duration time) {
    return new Deadline(nanoTime + time.toNanos());
  }

  boolean hasPassed() {
    return System.nanoTime() - nanoTime >= 0;
  }
}
