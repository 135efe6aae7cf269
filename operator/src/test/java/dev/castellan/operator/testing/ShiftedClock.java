package dev.castellan.operator.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The system's clock, some way off. */
public final class ShiftedClock extends Clock {
  private volatile Duration shift;

  public ShiftedClock(Duration shift) {
    this.shift = shift;
  }

  public void advance(Duration more) {
    shift = shift.plus(more);
  }

  @Override
  public Instant instant() {
    return Instant.now().plus(shift);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return Clock.offset(Clock.system(zone), shift);
  }
}
