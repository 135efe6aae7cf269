package dev.castellan.operator.user;

import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.user.KafkaUserClient.Write;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changes that are sent to Kafka for a cluster's users. It remembers each for a moment, since a
 * broker may still answer with the state before it. Used by one thread at a time.
 */
final class UserChangeQueue {
  private static final Logger LOG = LoggerFactory.getLogger(UserChangeQueue.class);
  private static final Duration BROKER_LAG = Duration.ofSeconds(3);

  private record Pending(
      @Nullable KafkaUser user, Write write, HasMetadata eventOn, String event) {}

  private record Marking(
      @Nullable KafkaUser user, Marker.User marker, boolean removal, Runnable written) {}

  private record Sent(UserState wanted, Instant at) {}

  private final Clock clock;
  private final EventRecorder events;
  private final MarkerCache markers;
  private final List<Pending> pending = new ArrayList<>();
  private final Map<String, Marking> markings = new HashMap<>();
  private final Map<String, Sent> sent = new HashMap<>();
  private final List<Outcome> failed = new ArrayList<>();
  private boolean unconfirmed;

  UserChangeQueue(Clock clock, EventRecorder events, MarkerCache markers) {
    this.clock = clock;
    this.events = events;
    this.markers = markers;
  }

  /** Starts a reconcile, dropping what the last one queued. */
  void reset() {
    failed.clear();
    pending.clear();
    markings.clear();
    unconfirmed = false;
    sent.values().removeIf(change -> change.at().plus(BROKER_LAG).isBefore(clock.instant()));
  }

  /** Queues a marker, in place of any that is queued for the principal. */
  void mark(KafkaUser user, Marker.User marker) {
    markings.put(marker.principal(), new Marking(user, marker, false, () -> {}));
  }

  /**
   * Queues a change unless it was just sent. The Event is recorded once Kafka has taken it.
   *
   * @param user null when the resource is gone
   */
  void add(@Nullable KafkaUser user, Write write, HasMetadata eventOn, String event) {
    Sent last = sent.get(write.change().principal());
    if (last != null && last.wanted().equals(write.change().wanted())) {
      unconfirmed = true;
    } else {
      pending.add(new Pending(user, write, eventOn, event));
    }
  }

  /** Queues the removal of all that a user has. A deleted one's Event goes on its cluster. */
  void revoke(KafkaUser user, UserChange change, KafkaCluster cluster) {
    boolean deleting = user.isMarkedForDeletion();
    add(user, new Write(change, null), deleting ? cluster : user, deleting ? "Deleted" : "Revoked");
  }

  /**
   * Queues the end of a marker. One without credentials is removed, since revoking it would refuse
   * a certificate that Castellan never gave out.
   *
   * @param user null when the resource is gone
   * @param written runs once Kafka has taken it
   */
  void retire(@Nullable KafkaUser user, Marker.User marker, Runnable written) {
    boolean removal = !UserMarkerBuilder.hasCredentials(marker);
    Marker.User last = removal ? marker : marker.revoked(clock.instant());
    markings.put(marker.principal(), new Marking(user, last, removal, written));
  }

  /** Whether what was read may be older than a change that was just sent. */
  boolean mayBeStale(UserChange change) {
    Sent last = sent.get(change.principal());
    boolean stale = last != null && !last.wanted().equals(change.held());
    unconfirmed |= stale;
    return stale;
  }

  /** Whether the next reconcile should follow soon, to see a change arrive. */
  boolean hasUnconfirmed() {
    return unconfirmed;
  }

  /** Sends what was queued, and returns the outcome for each user that Kafka refused. */
  List<Outcome> send(KafkaUserClient kafka) {
    sendMarkers();
    Map<String, String> failures = kafka.apply(pending.stream().map(Pending::write).toList());
    for (Pending done : pending) {
      UserChange change = done.write().change();
      String failure = failures.get(change.principal());
      if (failure == null) {
        unconfirmed = true;
        sent.put(change.principal(), new Sent(change.wanted(), clock.instant()));
        String message = "User " + change.principal() + ": " + change.describe() + ".";
        events.normal(done.eventOn(), done.event(), message);
      } else {
        fail(done.user(), change.principal(), change.describe(), failure);
      }
    }
    pending.clear();
    return List.copyOf(failed);
  }

  /** A principal whose marker is not written gets nothing else. */
  private void sendMarkers() {
    if (markings.isEmpty()) {
      return;
    }
    Map<Marker, Throwable> failures = new HashMap<>(markers.put(queuedMarkers(false)));
    List<Marker.User> removals = queuedMarkers(true);
    if (!removals.isEmpty()) {
      failures.putAll(markers.remove(removals));
    }
    markings.forEach(
        (principal, marking) -> {
          Throwable failure = failures.get(marking.marker());
          if (failure == null) {
            unconfirmed = true;
            marking.written().run();
          } else {
            pending.removeIf(next -> next.write().change().principal().equals(principal));
            fail(marking.user(), principal, "write the marker", failure.toString());
          }
        });
  }

  private List<Marker.User> queuedMarkers(boolean removal) {
    return markings.values().stream()
        .filter(marking -> marking.removal() == removal)
        .map(Marking::marker)
        .toList();
  }

  private void fail(@Nullable KafkaUser user, String principal, String steps, String cause) {
    String message =
        "Kafka did not take the change (" + steps + "): " + cause + " It will be tried again.";
    if (user == null) {
      LOG.warn("User {}: {}", principal, message);
    } else {
      failed.add(new Outcome(user, Reason.CLUSTER_UNAVAILABLE, message));
    }
  }
}
