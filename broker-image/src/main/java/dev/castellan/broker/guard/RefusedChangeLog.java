package dev.castellan.broker.guard;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.RefusalReport;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the changes that this node refused, for its log and for the operator, since a client mostly
 * reads only "authorization failed". Each is given out once, however long the client retries.
 */
final class RefusedChangeLog {
  static final int MAX_ENTRIES = 2_000;
  static final int MAX_PER_ADDRESS = 200;

  /** A client that comes back after this long has not merely retried. */
  static final Duration FORGET_AFTER = Duration.ofHours(1);

  private record Entry(long number, Instant lastTried) {}

  private final String run = UUID.randomUUID() + ":";
  private final Map<ChangeRefusal, Entry> entries = new LinkedHashMap<>();
  private long count;
  private long logged;
  private long acknowledged;

  synchronized void note(ChangeRefusal refusal) {
    Entry known = entries.get(refusal);
    if (known != null || hasRoomFor(refusal.address())) {
      entries.put(refusal, new Entry(known == null ? ++count : known.number(), Instant.now()));
    }
  }

  /** The guard remembers what was acknowledged, so an operator that restarts repeats nothing. */
  synchronized RefusalReport report(@Nullable String cursor) {
    if (cursor != null && cursor.startsWith(run)) {
      acknowledged = Math.max(acknowledged, Long.parseLong(cursor.substring(run.length())));
    }
    return new RefusalReport(run + count, after(acknowledged));
  }

  /** Also forgets the clients that have given up. */
  synchronized List<ChangeRefusal> takeUnlogged(Instant now) {
    List<ChangeRefusal> unlogged = after(logged);
    logged = count;
    entries.values().removeIf(entry -> entry.lastTried().plus(FORGET_AFTER).isBefore(now));
    return unlogged;
  }

  private boolean hasRoomFor(String address) {
    return entries.size() < MAX_ENTRIES
        && entries.keySet().stream().filter(known -> known.address().equals(address)).count()
            < MAX_PER_ADDRESS;
  }

  private List<ChangeRefusal> after(long number) {
    return entries.entrySet().stream()
        .filter(entry -> entry.getValue().number() > number)
        .map(Map.Entry::getKey)
        .toList();
  }
}
