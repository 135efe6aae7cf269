package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps topics until the backup holds their records. A topic first waits, still open, for the
 * backup to catch up. It is then closed, or on an external cluster made read-only, so that no
 * record arrives between the last check and the deletion.
 */
final class DeletionBackupCheck {
  /** A purge that waits less is only giving the store time to answer. */
  private static final Duration WORTH_AN_EVENT = Duration.ofSeconds(10);

  private final DeletionContext context;
  private final Clock clock;
  private final EventRecorder events;
  private final BackupCheck recent;
  private final BackupCheck all;
  private final Map<String, Instant> waitingSince = new HashMap<>();
  private final Set<String> reported = new HashSet<>();
  private Map<String, String> waitingPurges = Map.of();

  DeletionBackupCheck(
      DeletionContext context, Clock clock, EventRecorder events, BackupStore store) {
    this.context = context;
    this.clock = clock;
    this.events = events;
    recent = new BackupCheck(store, clock, BackupCheck.Scope.RECENT);
    all = new BackupCheck(store, clock, BackupCheck.Scope.ALL);
  }

  static DeletionDecision.Wait waitBecause(String cause) {
    return new DeletionDecision.Wait(
        Reason.WAITING_FOR_BACKUP,
        "The topic is deleted once the backup holds its records. %s %s To keep the topic, set spec.deletionPolicy: Retain."
            .formatted(cause, BackupCheck.WAY_OUT),
        null);
  }

  /** By name, why the backup has not caught up with each topic. */
  Map<String, String> behind(Collection<TopicState> topics) {
    return recent.waiting(context.cluster(), context.admin(), topics);
  }

  /** By name, why the backup may lack a record of each topic. */
  Map<String, String> incomplete(Collection<TopicState> topics) {
    return all.waiting(context.cluster(), context.admin(), topics);
  }

  /** For topics that may have been written to since {@link #incomplete} last read their ends. */
  void startOver(Collection<TopicState> topics) {
    all.forget(topics);
  }

  /** Those of the topics that are due for their purge, and must wait. The key is the marker. */
  Set<String> holdPurges(Map<Closed, TopicState> due) {
    List<DeletionRequest> requests = due.isEmpty() ? List.of() : context.pendingDeletions();
    List<TopicState> kept =
        due.entrySet().stream()
            .filter(one -> !one.getKey().isPlaceholder() && !isErased(one.getKey(), requests))
            .map(Map.Entry::getValue)
            .toList();
    waitingPurges = kept.isEmpty() ? Map.of() : incomplete(kept);
    waitingSince.keySet().retainAll(waitingPurges.keySet());
    reported.retainAll(waitingPurges.keySet());
    waitingPurges.forEach(this::report);
    return waitingPurges.keySet();
  }

  /** By name, why each closed topic that is due has not been purged. */
  Map<String, String> waitingPurges() {
    return waitingPurges;
  }

  /** Nothing need be copied of a topic whose archive is about to be erased. */
  private static boolean isErased(Closed closed, List<DeletionRequest> requests) {
    return requests.stream()
        .filter(one -> one.resource().getMetadata().getNamespace().equals(closed.namespace()))
        .filter(one -> one.topicName().equals(closed.topic()))
        .anyMatch(one -> BackupEraser.idsOf(one).contains(closed.topicId()));
  }

  private void report(String topic, String cause) {
    Instant now = clock.instant();
    Instant since = waitingSince.computeIfAbsent(topic, first -> now);
    if (now.isAfter(since.plus(WORTH_AN_EVENT)) && reported.add(topic)) {
      events.normal(
          context.cluster(),
          Reason.WAITING_FOR_BACKUP.text(),
          "Topic %s stays closed, and is purged once the backup holds its records. %s %s"
              .formatted(topic, cause, BackupCheck.WAY_OUT));
    }
  }
}
