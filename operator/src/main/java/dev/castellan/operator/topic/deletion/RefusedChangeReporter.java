package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.RefusalEventLimiter;
import dev.castellan.core.model.Broker;
import dev.castellan.operator.kafka.guard.GuardRefusalPoller;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/** Records an Event for the deletions and alterations that the guards refused. */
record RefusedChangeReporter(
    DeletionContext context,
    Clock clock,
    EventRecorder events,
    PodFinder pods,
    GuardRefusalPoller feed,
    RefusalEventLimiter limiter) {

  /** Returns how many it reported. */
  int report() {

    // Brokers refuse DeleteRecords, and controllers most of the rest.
    Map<Integer, String> nodes = new HashMap<>(context.changes().controllers());
    context.brokers().stream()
        .filter(Broker::alive)
        .forEach(broker -> nodes.put(broker.id(), broker.host()));
    int reported = 0;
    for (ChangeRefusal refusal : feed.poll(context.cluster(), nodes)) {
      if (limiter.admits(refusal, clock.instant())) {
        String pod = pods.podAt(refusal.address()).orElse(null);
        events.warning(context.cluster(), "ChangeRefused", refusal.describe(pod));
        reported++;
      }
    }
    return reported;
  }
}
