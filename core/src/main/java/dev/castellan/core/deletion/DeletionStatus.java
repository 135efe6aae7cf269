package dev.castellan.core.deletion;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.Globs;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.BlockedClient;
import dev.castellan.crds.cluster.KafkaClusterStatus.Tombstone;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a cluster's status says about deletion. */
public final class DeletionStatus {
  private static final int MAX_TOMBSTONES = 100;

  private static final List<String> WITHOUT_GUARD =
      List.of(
          "Without the guard, a client can create a deleted topic again. That is reported in"
              + " status.tombstones, not prevented.",
          "Without the guard, other tools can delete a managed topic or its records.",
          "Without the guard, use shows only as group members and moving end offsets: a consumer"
              + " with no group goes unseen, and a producer cannot be named or ignored.",
          "Without the guard, a grace period keeps the KafkaTopic waiting, and the topic stays open"
              + " to clients. Each use starts the period again.",
          "Without the guard, directories and group offsets that Kafka leaves behind after a"
              + " deletion are not removed.");

  /** What needs a person comes first, then what can still be restored, then the latest. */
  private static final Comparator<Tombstone> ORDER =
      Comparator.comparing((Tombstone t) -> t.blockedClients() == null && t.reappearedAt() == null)
          .thenComparing(t -> t.purgeAt() == null)
          .thenComparing(Tombstone::deletedAt, Comparator.reverseOrder())
          .thenComparing(Tombstone::topic);

  private DeletionStatus() {}

  /**
   * Every closed or deleted topic.
   *
   * @param reappeared without the guard: when each deleted name was seen to be back
   * @param waitingForBackup by name, why each closed topic that is due has not been purged
   */
  public static List<Tombstone> tombstones(
      MarkerSet markers,
      DeletionRules rules,
      Map<String, Instant> reappeared,
      Map<String, String> waitingForBackup,
      Instant now) {
    Map<String, List<BlockedClient>> blocked =
        markers.all(Blocked.class).stream()
            .sorted(Comparator.comparing(Blocked::subject))
            .collect(
                Collectors.groupingBy(
                    Blocked::topic,
                    Collectors.mapping(DeletionStatus::client, Collectors.toList())));
    List<Tombstone> listed = new ArrayList<>();
    for (Marker.Closed closed : markers.all(Marker.Closed.class)) {
      if (!closed.isPlaceholder()) {
        String lacks = waitingForBackup.get(closed.topic());
        listed.add(
            new Tombstone(
                closed.topic(),
                text(closed.closedAt()),
                text(closed.purgeAt()),
                null,
                null,
                lacks == null ? null : Reason.WAITING_FOR_BACKUP.text(),
                lacks));
      }
    }
    for (Marker.Tombstone tombstone : markers.all(Marker.Tombstone.class)) {
      String topic = tombstone.topic();
      Instant back = reappeared.get(topic);
      if (markers.closed(topic) == null
          && !rules.policy().hasExpired(tombstone, now)
          && !Globs.anyMatches(rules.policy().ignore(), topic)) {
        listed.add(
            new Tombstone(
                topic,
                text(tombstone.deletedAt()),
                null,
                blocked.get(topic),
                back == null ? null : text(back),
                null,
                null));
      }
    }
    return listed;
  }

  /** Those that status has room for; null when there are none. */
  public static @Nullable List<Tombstone> shown(List<Tombstone> all) {
    return all.isEmpty() ? null : all.stream().sorted(ORDER).limit(MAX_TOMBSTONES).toList();
  }

  /** The names that have not come back, the latest deletion first. */
  public static List<String> stillGone(List<Tombstone> all) {
    return all.stream()
        .filter(tombstone -> tombstone.reappearedAt() == null)
        .sorted(
            Comparator.comparing(Tombstone::deletedAt).reversed().thenComparing(Tombstone::topic))
        .map(Tombstone::topic)
        .toList();
  }

  /** Null when everything can be promised. */
  public static @Nullable List<String> limitations(KafkaClusterSpec spec) {
    List<String> limitations = new ArrayList<>(spec.external() == null ? List.of() : WITHOUT_GUARD);
    DeletionRules.of(spec)
        .problems()
        .forEach(problem -> limitations.add(problem + " Until then no topic is deleted."));
    return limitations.isEmpty() ? null : limitations;
  }

  private static BlockedClient client(Blocked blocked) {
    return new BlockedClient(
        ClientText.escape(blocked.clientId()), blocked.address(), blocked.pod());
  }

  private static String text(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
