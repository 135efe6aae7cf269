package dev.castellan.core.marker;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Chooses the refusals that get an Event. Several nodes may refuse one request, and a client may
 * try every topic, or take a new id for each attempt.
 */
public final class RefusalEventLimiter {
  static final Duration WINDOW = Duration.ofHours(1);
  static final int MAX_PER_CLIENT = 25;
  static final int MAX_PER_ADDRESS = 100;
  static final int MAX_PER_CLUSTER = 250;

  private final Map<ChangeRefusal, Instant> admitted = new HashMap<>();

  public boolean admits(ChangeRefusal refusal, Instant now) {
    admitted.values().removeIf(at -> !at.plus(WINDOW).isAfter(now));
    int ofAddress = 0;
    int ofClient = 0;
    for (ChangeRefusal earlier : admitted.keySet()) {
      if (earlier.address().equals(refusal.address())) {
        ofAddress++;
        ofClient += earlier.clientId().equals(refusal.clientId()) ? 1 : 0;
      }
    }
    return admitted.size() < MAX_PER_CLUSTER
        && ofAddress < MAX_PER_ADDRESS
        && ofClient < MAX_PER_CLIENT
        && admitted.putIfAbsent(refusal, now) == null;
  }
}
