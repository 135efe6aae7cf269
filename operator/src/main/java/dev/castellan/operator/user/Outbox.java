package dev.castellan.operator.user;

import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.user.KafkaAccounts.Write;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The changes that a cluster's passes send to Kafka. It remembers each for a moment, since a broker
 * may still answer with the state before it. Used by one thread at a time.
 */
final class Outbox {
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private record Pending(KafkaUser user, Write write, HasMetadata eventOn, String event) {}

  private record Sent(UserState wanted, Instant at) {}

  private final Kube kube;
  private final List<Pending> pending = new ArrayList<>();
  private final Map<String, Sent> sent = new HashMap<>();
  private boolean unsettled;

  Outbox(Kube kube) {
    this.kube = kube;
  }

  /** Starts a pass. */
  void open() {
    pending.clear();
    unsettled = false;
    sent.values().removeIf(change -> change.at().plus(SETTLING).isBefore(kube.clock().instant()));
  }

  /** Queues a change unless it was just sent. The Event is recorded once Kafka has taken it. */
  void add(KafkaUser user, Write write, HasMetadata eventOn, String event) {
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
  boolean send(KafkaAccounts accounts, UserReports reports) throws InterruptedException {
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
        reports.report(
            done.user(),
            Reason.CLUSTER_UNAVAILABLE,
            "Kafka did not take the change ("
                + change.describe()
                + "): "
                + failure
                + " It will be tried again.");
      }
    }
    pending.clear();
    return unsettled;
  }
}
