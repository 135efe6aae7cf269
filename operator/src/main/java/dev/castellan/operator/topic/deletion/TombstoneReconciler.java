package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCleanupPlanner;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.Globs;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Follows each tombstone, the operator's or the guard's: confirms that its topic id is gone, has
 * the offsets that survived removed, and lifts it when the name is created again.
 */
final class TombstoneReconciler {
  /** A tombstone this old whose topic still exists belongs to a deletion that did not happen. */
  private static final Duration ABANDONED = Duration.ofSeconds(30);

  private final DeletionContext context;
  private final Clock clock;
  private final EventRecorder events;
  private final StaleOffsetRemover offsets;
  private final Predicate<String> isDeliberate;
  private final Map<String, Instant> reappeared = new HashMap<>();
  private Map<String, String> unclearedBecause = Map.of();
  private boolean loaded;

  /**
   * @param isDeliberate whether a deleted name that exists again was created on purpose
   */
  TombstoneReconciler(
      DeletionContext context,
      Clock clock,
      EventRecorder events,
      StaleOffsetRemover offsets,
      Predicate<String> isDeliberate) {
    this.context = context;
    this.isDeliberate = isDeliberate;
    this.clock = clock;
    this.events = events;
    this.offsets = offsets;
  }

  /** Where markers are kept in memory, the cluster's status is all that outlives the operator. */
  void loadFromStatusOnce() {
    if (loaded || context.markers().isDurable()) {
      return;
    }
    List<KafkaClusterStatus.Tombstone> listed = context.cluster().status().tombstones();
    for (var entry : Objects.requireNonNullElse(listed, List.<KafkaClusterStatus.Tombstone>of())) {
      Instant at = Instant.parse(entry.deletedAt());
      // Status keeps neither the id nor whether the topic held records.
      String id = "before-restart/" + entry.topic();
      Tombstone tombstone = new Tombstone(entry.topic(), id, at, false, true, List.of());
      context.markers().put(List.of(tombstone, deleted(tombstone, true)));
      if (entry.reappearedAt() != null) {
        reappeared.put(entry.topic(), Instant.parse(entry.reappearedAt()));
      }
    }
    loaded = true;
  }

  /** When each deleted name was seen to be back, on a cluster without the guard. */
  Map<String, Instant> reappeared() {
    return reappeared;
  }

  /** Why this tombstone is not cleared, as of the last {@link #reconcile}. */
  String whyNotCleared(String topic) {
    return unclearedBecause.getOrDefault(topic, "Kafka has yet to confirm that it is gone.");
  }

  void reconcile() {
    MarkerSet markers = context.markers().current();
    reappeared
        .keySet()
        .removeIf(name -> markers.tombstone(name) == null || context.topic(name) == null);
    List<Tombstone> open =
        markers.all(Tombstone.class).stream().filter(one -> needsCheck(one)).toList();
    if (open.isEmpty()) {
      return;
    }
    Set<String> names = open.stream().map(Tombstone::topic).collect(Collectors.toSet());
    TopicReader reader = new TopicReader(context.admin());
    TopicReading reading = reader.read(names, Set.of());
    List<Tombstone> gone = new ArrayList<>();
    List<Deleted> confirmed = new ArrayList<>();
    List<Tombstone> lifted = new ArrayList<>();
    Map<String, Tombstone> abandoned = new HashMap<>();
    for (Tombstone tombstone : open) {
      TopicState live = reading.topics().get(tombstone.topic());
      boolean known = markers.find(Deleted.class, tombstone.topicId()) != null;
      if (live == null) {
        boolean isGone =
            reading.gone().contains(tombstone.topic())
                || (known && reading.hidden().containsKey(tombstone.topic()));
        if (isGone && !DeletionCleanupPlanner.isCleared(tombstone, markers)) {
          gone.add(tombstone);
        }
      } else if (live.id().equals(tombstone.topicId())) {
        if (!known && tombstone.deletedAt().plus(ABANDONED).isBefore(clock.instant())) {
          abandoned.put(tombstone.topic(), tombstone);
        }
      } else if (markers.find(Deleted.class, live.id()) == null) {
        // The offsets on a name that lives again cannot be told from new ones, so they stay.
        confirmed.add(deleted(tombstone, true));
        if (isDeliberate.test(tombstone.topic())) {
          lifted.add(tombstone);
        } else {
          reportReappearance(tombstone, context.cluster());
        }
      }
    }
    abandoned.keySet().retainAll(reader.confirmExisting(abandoned.keySet()));
    lifted.addAll(abandoned.values());
    unclearedBecause = offsets.clear(gone);
    gone.forEach(one -> confirmed.add(deleted(one, !unclearedBecause.containsKey(one.topic()))));
    if (context.markers().put(confirmed).isEmpty()) {
      context.markers().remove(lifted);
    }
  }

  private boolean needsCheck(Tombstone tombstone) {
    String topic = tombstone.topic();
    boolean reported = reappeared.containsKey(topic) && !context.isDeclared(topic);
    return context.markers().current().closed(topic) == null
        && (!DeletionCleanupPlanner.isCleared(tombstone, context.markers().current())
            || (context.topic(topic) != null && !reported));
  }

  private void reportReappearance(Tombstone tombstone, KafkaCluster cluster) {
    List<String> ignored = DeletionRules.of(cluster.spec()).policy().ignore();
    if (reappeared.putIfAbsent(tombstone.topic(), clock.instant()) == null
        && !Globs.anyMatches(ignored, tombstone.topic())) {
      events.warning(
          cluster,
          "TopicReappeared",
          ("The deleted topic %s exists again, and no KafkaTopic asks for it. A client may have"
                  + " created it; turn off auto.create.topics.enable, and take Create from its ACLs, to prevent that.")
              .formatted(tombstone.topic()));
    }
  }

  private static Deleted deleted(Tombstone tombstone, boolean offsetsCleared) {
    return new Deleted(
        tombstone.topic(), tombstone.topicId(), tombstone.deletedAt(), offsetsCleared);
  }
}
