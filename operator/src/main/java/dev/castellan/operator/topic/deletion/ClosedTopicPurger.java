package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Deletes closed topics at the end of their grace period, once any backup holds them. */
final class ClosedTopicPurger {
  private final DeletionContext context;
  private final Clock clock;
  private final EventRecorder events;
  private final TopicDeleter deleter;
  private final Supplier<DeletionCauseReader> causes;
  private final DeletionBackupCheck backup;
  private boolean disabledReported;

  ClosedTopicPurger(
      DeletionContext context,
      Clock clock,
      EventRecorder events,
      TopicDeleter deleter,
      Supplier<DeletionCauseReader> causes,
      DeletionBackupCheck backup) {
    this.backup = backup;
    this.context = context;
    this.causes = causes;
    this.clock = clock;
    this.events = events;
    this.deleter = deleter;
  }

  /** Also removes the markers of closed topics that are gone, as after an interrupted purge. */
  void purge(Set<Closed> due, DeletionRules rules) {
    List<Closed> candidates =
        context.markers().current().all(Closed.class).stream()
            .filter(closed -> due.contains(closed) || !isListed(closed))
            .toList();
    if (candidates.isEmpty()) {
      backup.holdPurges(Map.of());
      return;
    }
    Set<String> names = candidates.stream().map(Closed::topic).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(context.admin()).read(names, Set.of());

    List<Closed> over = new ArrayList<>();
    Map<Closed, TopicState> purging = new HashMap<>();
    for (Closed closed : candidates) {
      TopicState live = reading.topics().get(closed.topic());
      if (live == null) {
        if (reading.gone().contains(closed.topic())) {
          over.add(closed);
        }
      } else if (closed.covers(live.id()) && !isSomeoneElses(closed, live)) {
        if (due.contains(closed)) {
          purging.put(closed, live);
        }
      } else if (closed.isPlaceholder() ? live.offlinePartitions() == 0 : !isListed(closed)) {
        over.add(closed);
      }
    }
    Set<String> waiting = backup.holdPurges(purging);
    purging.keySet().removeIf(closed -> waiting.contains(closed.topic()));
    if (!purging.isEmpty() && rules.problems().isEmpty() && !isDisabled()) {
      over.addAll(delete(purging, rules));
    }
    // The owner goes first: left alone, it would make the next resource of this name TopicLost.
    MarkerSet markers = context.markers().current();
    List<Owner> owners =
        over.stream().map(Closed::topic).map(markers::owner).filter(Objects::nonNull).toList();
    if (context.markers().remove(owners).isEmpty()) {
      context.markers().remove(over);
    }
  }

  private boolean isListed(Closed closed) {
    TopicState topic = context.topic(closed.topic());
    return topic != null && closed.covers(topic.id());
  }

  private List<Closed> delete(Map<Closed, TopicState> purging, DeletionRules rules) {
    GroupReading groups = GroupReader.read(context.admin());
    DeletionCauseReader fresh = causes.get();
    if (!fresh.confirmsCluster()) {
      return List.of();
    }
    // A resource that restores one of them may not have reached the cache yet.
    purging
        .keySet()
        .removeIf(
            one -> !one.isPlaceholder() && fresh.declaredIn(one.namespace()).contains(one.topic()));
    Instant now = clock.instant();
    List<Tombstone> tombstones = new ArrayList<>();
    MarkerSet markers = context.markers().current();
    for (Closed one : purging.keySet()) {
      Tombstone deletion = one.forBackup() ? markers.tombstone(one.topic()) : null;
      if (deletion != null) {
        tombstones.add(deletion.at(now));
        continue;
      }
      String id = Objects.requireNonNull(purging.get(one)).id();
      boolean counted =
          !one.isPlaceholder() && one.closedAt().plus(rules.massWindow()).isAfter(now);
      boolean managed = !one.isPlaceholder() || wasManaged(one.topic());
      List<String> readers = TopicDeleter.readers(one.topic(), groups);
      tombstones.add(new Tombstone(one.topic(), id, now, counted, managed, readers));
    }
    Set<String> failed = deleter.deleteAll(tombstones).keySet();
    List<Closed> purged =
        purging.keySet().stream().filter(one -> !failed.contains(one.topic())).toList();
    for (Closed closed : purged) {
      String lost = TopicDeleter.offsetsLost(closed.topic(), groups);
      if (closed.forBackup()) {
        String message =
            "Deleted topic %s (id %s) of KafkaTopic %s/%s.%s"
                .formatted(
                    closed.topic(), closed.topicId(), closed.namespace(), closed.name(), lost);
        events.normal(context.cluster(), "Deleted", message);
      } else if (!closed.isPlaceholder()) {
        String message =
            "Purged topic %s (id %s) at the end of its grace period.%s"
                .formatted(closed.topic(), closed.topicId(), lost);
        events.normal(context.cluster(), "Purged", message);
      }
    }
    return purged;
  }

  private boolean wasManaged(String topic) {
    Tombstone earlier = context.markers().current().tombstone(topic);
    return earlier != null && earlier.managed();
  }

  /** A placeholder is known by its name alone, so nothing that holds records is taken for one. */
  private boolean isSomeoneElses(Closed closed, TopicState live) {
    return closed.isPlaceholder()
        && new RecordCounter(context.admin())
            .count(List.of(live)).values().stream().anyMatch(RecordCount::mayHoldRecords);
  }

  private boolean isDisabled() {
    boolean disabled = deleter.isDisabled();
    if (disabled && !disabledReported) {
      events.warning(
          context.cluster(),
          Reason.DELETION_DISABLED.text(),
          "Closed topics are past their grace period, and stay until delete.topic.enable is true.");
    }
    disabledReported = disabled;
    return disabled;
  }
}
