package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.User;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * When this node learned that a user's password was revoked or rotated. Kafka checks a password
 * only at the login, so this tells which connections outlive theirs. None outlives the node, so
 * memory is enough, and no two clocks are compared.
 */
final class RevokedPasswordLog {
  private final Map<String, Long> endedAt = new ConcurrentHashMap<>();

  /** Takes note of a change in the marker that counts for a principal. */
  void note(String principal, @Nullable User before, @Nullable User after) {
    if (after == null) {
      endedAt.remove(principal);
    } else if (before != null
        && before.password() != null
        && !before.password().isContinuedBy(after.password())) {
      endedAt.put(principal, System.nanoTime());
    }
  }

  /**
   * @param loginAt by {@link System#nanoTime}
   */
  boolean endedAfter(String principal, long loginAt) {
    Long ended = endedAt.get(principal);
    return ended != null && ended - loginAt > 0;
  }
}
