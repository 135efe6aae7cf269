package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kube.Kube;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes closed topics at the end of their grace period. */
final class Purger {
  private final Kube kube;
  private final Eraser eraser;
  private boolean disabledReported;

  Purger(Kube kube, Eraser eraser) {
    this.kube = kube;
    this.eraser = eraser;
  }

  /**
   * Also removes the markers of closed topics that are gone, as after a purge that was cut short.
   */
  void purge(Set<Closed> due, ClusterView view, DeletionRules rules) {
    List<Closed> open =
        view.markers().current().all(Closed.class).stream()
            .filter(closed -> due.contains(closed) || !isListed(closed, view))
            .toList();
    if (open.isEmpty()) {
      return;
    }
    Set<String> names = open.stream().map(Closed::topic).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(view.admin()).read(names, Set.of());

    List<Closed> over = new ArrayList<>();
    List<Closed> erasing = new ArrayList<>();
    Map<String, String> ids = new HashMap<>();
    for (Closed closed : open) {
      TopicState live = reading.topics().get(closed.topic());
      if (live == null) {
        if (reading.gone().contains(closed.topic())) {
          over.add(closed);
        }
      } else if (closed.covers(live.id()) && !isSomeoneElses(closed, live, view)) {

        if (due.contains(closed)) {
          erasing.add(closed);
          ids.put(live.name(), live.id());
        }
      } else if (closed.isStandIn() ? live.offlinePartitions() == 0 : !isListed(closed, view)) {
        over.add(closed);
      }
    }
    if (!erasing.isEmpty() && rules.problems().isEmpty() && !isDisabled(view)) {
      over.addAll(erase(erasing, ids, view, rules));
    }
    // The owner goes first: left alone, it would make the next resource of this name TopicLost.
    MarkerSet markers = view.markers().current();
    List<Owner> owners =
        over.stream()
            .map(closed -> markers.owner(closed.topic()))
            .filter(Objects::nonNull)
            .toList();
    if (view.markers().remove(owners).isEmpty()) {
      view.markers().remove(over);
    }
  }

  private static boolean isListed(Closed closed, ClusterView view) {
    TopicState topic = view.topic(closed.topic());
    return topic != null && closed.covers(topic.id());
  }

  private List<Closed> erase(
      List<Closed> erasing, Map<String, String> ids, ClusterView view, DeletionRules rules) {
    GroupReading groups = GroupReader.read(view.admin());
    Grounds fresh = new Grounds(kube, view.cluster());
    if (!fresh.confirmsCluster()) {
      return List.of();
    }
    // A resource that restores one of them may not have reached the cache yet.
    erasing.removeIf(
        one -> !one.isStandIn() && fresh.declaredIn(one.namespace()).contains(one.topic()));
    Instant now = kube.clock().instant();
    List<Tombstone> tombstones =
        erasing.stream()
            .map(
                one ->
                    new Tombstone(
                        one.topic(),
                        Objects.requireNonNull(ids.get(one.topic())),
                        now,
                        !one.isStandIn() && one.closedAt().plus(rules.massWindow()).isAfter(now),
                        !one.isStandIn() || wasManaged(one.topic(), view),
                        Eraser.readers(one.topic(), groups)))
            .toList();
    Set<String> failed = eraser.erase(tombstones, view).keySet();
    List<Closed> erased = erasing.stream().filter(one -> !failed.contains(one.topic())).toList();
    for (Closed closed : erased) {
      if (!closed.isStandIn()) {
        kube.events()
            .normal(
                view.cluster(),
                "Purged",
                "Purged topic %s (id %s) at the end of its grace period.%s"
                    .formatted(
                        closed.topic(),
                        closed.topicId(),
                        Eraser.offsetsLost(closed.topic(), groups)));
      }
    }
    return erased;
  }

  private static boolean wasManaged(String topic, ClusterView view) {
    Tombstone earlier = view.markers().current().tombstone(topic);
    return earlier != null && earlier.managed();
  }

  /** A stand-in is known by its name alone, so nothing that holds records is taken for one. */
  private static boolean isSomeoneElses(Closed closed, TopicState live, ClusterView view) {
    return closed.isStandIn()
        && Contents.read(view.admin(), List.of(live)).values().stream()
            .anyMatch(Contents::holdsRecords);
  }

  private boolean isDisabled(ClusterView view) {
    boolean disabled = Eraser.isDisabled(view.admin());
    if (disabled && !disabledReported) {
      kube.events()
          .warning(
              view.cluster(),
              Reason.DELETION_DISABLED.text(),
              "Closed topics are past their grace period, and stay until delete.topic.enable is true.");
    }
    disabledReported = disabled;
    return disabled;
  }
}
