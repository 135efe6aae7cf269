package dev.castellan.core.access;

import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Says which users' markers have outlived their KafkaUsers. */
public final class OrphanedUserPlanner {
  /**
   * A revoked marker refuses the name's certificates from a listener's clientCaSecret, whose end we
   * cannot know. Castellan's own certificates and passwords stay refused without one.
   */
  static final int REVOKED_KEPT = 1000;

  private OrphanedUserPlanner() {}

  /**
   * The principals in use that no KafkaUser has.
   *
   * @param claimed those that a KafkaUser holds or is being given
   * @param watched whether the KafkaUsers of a namespace are in view
   */
  public static List<User> unclaimed(
      MarkerSet markers, Set<String> claimed, Predicate<String> watched) {
    return markers.all(User.class).stream()
        .filter(user -> !user.isRevoked() && !claimed.contains(user.principal()))
        .filter(user -> watched.test(user.namespace()))
        .toList();
  }

  /** The revoked markers to remove: all but the latest. */
  public static List<User> obsolete(MarkerSet markers) {
    return markers.all(User.class).stream()
        .filter(User::isRevoked)
        .sorted(
            Comparator.<User, Instant>comparing(user -> Objects.requireNonNull(user.revokedAt()))
                .reversed())
        .skip(REVOKED_KEPT)
        .toList();
  }
}
