package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import java.time.Instant;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OrphanedUserPlannerTest {
  @Test
  void onlyAUserInUseWhoseNamespaceIsInViewCanBeUnclaimed() {
    MarkerSet markers =
        MarkerSet.of(
            user("held", "kafka"),
            user("gone", "kafka"),
            user("unseen", "elsewhere"),
            user("removed", "kafka").revoked(Instant.EPOCH));

    assertThat(OrphanedUserPlanner.unclaimed(markers, Set.of("held"), "kafka"::equals))
        .extracting(User::principal)
        .containsExactly("gone");
  }

  @Test
  void theOldestRevokedMarkersGoOnceThereAreTooMany() {
    Stream<User> revoked =
        IntStream.range(0, OrphanedUserPlanner.REVOKED_KEPT + 2)
            .mapToObj(i -> user("u" + i, "kafka").revoked(Instant.ofEpochSecond(i)));
    MarkerSet markers =
        MarkerSet.of(
            Stream.concat(revoked, Stream.of(user("held", "kafka"))).toArray(Marker[]::new));

    assertThat(OrphanedUserPlanner.obsolete(markers))
        .extracting(User::principal)
        .containsExactly("u1", "u0");
  }

  private static User user(String name, String namespace) {
    return new User(name, namespace, name, null, null, null, null);
  }
}
