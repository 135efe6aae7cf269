package dev.castellan.operator.user;

import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.api.model.HasMetadata;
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
 * The changes that a cluster's passes send to Kafka. It remembers each for a moment, since a broker
 * may still answer with the state before it. Used by one thread at a time.
 */
final class UserChangeQueue {
  private static final Logger LOG = LoggerFactory.getLogger(UserChangeQueue.class);
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private record Pending(
      @Nullable KafkaUser user, Write write, HasMetadata eventOn, String event) {}

  private record Marking(@Nullable KafkaUser user, Marker.User marker, Runnable written) {}

  private record Sent(UserState wanted, Instant at) {}

  private final Kube kube;
  private final List<Pending> pending = new ArrayList<>();
  private final Map<String, Marking> markings = new HashMap<>();
  private final Map<String, Sent> sent = new HashMap<>();
  private boolean unsettled;

  UserChangeQueue(Kube kube) {
    this.kube = kube;
  }

  /** Starts a pass. */
  void open() {
    pending.clear();
    markings.clear();
    unsettled = false;
    sent.values().removeIf(change -> change.at().plus(SETTLING).isBefore(kube.clock().instant()));
  }

  /** Queues a marker, in place of any that this pass has queued for the principal. */
  void mark(KafkaUser user, Marker.User marker) {
    mark(user, marker, () -> {});
  }

  /**
   * @param user null when the resource is gone
   * @param written runs once Kafka has taken it
   */
  void mark(@Nullable KafkaUser user, Marker.User marker, Runnable written) {
    markings.put(marker.principal(), new Marking(user, marker, written));
  }

  /**
   * Queues a change unless it was just sent. The Event is recorded once Kafka has taken it.
   *
   * @param user null when the resource is gone
   */
  void add(@Nullable KafkaUser user, Write write, HasMetadata eventOn, String event) {
    Sent last = sent.get(write.change().principal());
    if (last != null && last.wanted().equals(write.change().wanted())) {
      unsettled = true;
    } else {
      pending.add(new Pending(user, write, eventOn, event));
    }
  }

  /** Whether what was read may be older than a change that was just sent. */
  boolean overtook(UserChange change) {
    Sent last = sent.get(change.principal());
    boolean overtook = last != null && !last.wanted().equals(change.held());
    unsettled |= overtook;
    return overtook;
  }

  /** Sends what was queued, and returns whether another pass should look at the outcome soon. */
  boolean send(KafkaUserClient accounts, MarkerCache markers, UserStatusReporter reports) {
    sendMarkers(markers, reports);
    Map<String, String> failures = accounts.apply(pending.stream().map(Pending::write).toList());
    for (Pending done : pending) {
      UserChange change = done.write().change();
      String failure = failures.get(change.principal());
      if (failure == null) {
        unsettled = true;
        sent.put(change.principal(), new Sent(change.wanted(), kube.clock().instant()));
        kube.events()
            .normal(
                done.eventOn(),
                done.event(),
                "User " + change.principal() + ": " + change.describe() + ".");
      } else {
        failed(done.user(), change.principal(), change.describe(), failure, reports);
      }
    }
    pending.clear();
    return unsettled;
  }

  /** A principal whose marker is not written gets nothing else. */
  private void sendMarkers(MarkerCache markers, UserStatusReporter reports) {
    if (markings.isEmpty()) {
      return;
    }
    Map<Marker, Throwable> failures =
        markers.put(markings.values().stream().map(Marking::marker).toList());
    markings.forEach(
        (principal, marking) -> {
          Throwable failure = failures.get(marking.marker());
          if (failure == null) {
            unsettled = true;
            marking.written().run();
          } else {
            pending.removeIf(next -> next.write().change().principal().equals(principal));
            failed(marking.user(), principal, "write the marker", failure.toString(), reports);
          }
        });
  }

  private static void failed(
      @Nullable KafkaUser user,
      String principal,
      String steps,
      String cause,
      UserStatusReporter reports) {
    String message =
        "Kafka did not take the change (" + steps + "): " + cause + " It will be tried again.";
    if (user == null) {
      LOG.warn("User {}: {}", principal, message);
    } else {
      reports.report(user, Reason.CLUSTER_UNAVAILABLE, message);
    }
  }
}
