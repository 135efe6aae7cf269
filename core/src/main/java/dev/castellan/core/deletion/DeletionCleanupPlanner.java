package dev.castellan.core.deletion;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says which markers have served their time, and which closed topics. */
public record DeletionCleanupPlanner(MarkerSet markers, DeletionRules rules, Instant now) {
  /** How long every broker must have been up for its guard to have removed stray directories. */
  private static final Duration STRAY_TIME = Duration.ofMinutes(1);

  /** Whether the tombstone's topic is confirmed gone, with no offsets left on it. */
  public static boolean isCleared(Tombstone tombstone, MarkerSet markers) {
    Deleted deleted = markers.find(Deleted.class, tombstone.topicId());
    return deleted != null && deleted.offsetsCleared();
  }

  /**
   * The closed topics whose grace period is over.
   *
   * @param isDeclared by namespace and topic: whether a resource waits to restore it
   */
  public Set<Closed> dueForPurge(BiPredicate<String, String> isDeclared) {
    return markers.all(Closed.class).stream()
        .filter(closed -> !now.isBefore(closed.purgeAt()))
        .filter(closed -> !isDeclared.test(closed.namespace(), closed.topic()))
        .collect(Collectors.toSet());
  }

  /**
   * The markers to remove.
   *
   * @param hasResource by namespace and name; true also where that cannot be seen
   * @param allGuardsUpSince null while one is down; long ago on a cluster that has none
   * @param deletedKnownSince by topic id, since when the guards have known that it is deleted
   */
  public List<Marker> obsolete(
      BiPredicate<String, String> hasResource,
      @Nullable Instant allGuardsUpSince,
      Map<String, Instant> deletedKnownSince) {
    List<Marker> spent = new ArrayList<>();
    markers.all(Owner.class).stream()
        .filter(owner -> !hasResource.test(owner.namespace(), owner.name()))
        .filter(owner -> markers.closed(owner.topic()) == null)
        .forEach(spent::add);
    markers.all(Blocked.class).stream()
        .filter(blocked -> markers.tombstone(blocked.topic()) == null)
        .forEach(spent::add);
    if (rules.problems().isEmpty()) {
      markers.all(Tombstone.class).stream().filter(this::isExpired).forEach(spent::add);
    }
    if (allGuardsUpSince != null && passed(allGuardsUpSince, STRAY_TIME)) {
      markers.all(Deleted.class).stream()
          .filter(this::isLifted)
          .filter(one -> passed(deletedKnownSince.getOrDefault(one.topicId(), now), STRAY_TIME))
          .forEach(spent::add);
    }
    return spent;
  }

  private boolean isExpired(Tombstone tombstone) {
    return isCleared(tombstone, markers)
        && rules.policy().hasExpired(tombstone, now)
        && (!tombstone.counted() || passed(tombstone.deletedAt(), rules.massWindow()));
  }

  private boolean isLifted(Deleted deleted) {
    Tombstone tombstone = markers.tombstone(deleted.topic());
    return tombstone == null || !tombstone.topicId().equals(deleted.topicId());
  }

  private boolean passed(Instant start, Duration length) {
    return !now.isBefore(start.plus(length));
  }
}
