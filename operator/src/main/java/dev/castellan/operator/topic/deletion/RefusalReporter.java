package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.RefusalEventLimiter;
import dev.castellan.core.topic.Broker;
import dev.castellan.operator.kafka.guard.RefusalFeed;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.PodAddresses;
import java.util.HashMap;
import java.util.Map;

/** Records an Event for the deletions and alterations that the guards refused. */
final class RefusalReporter {
  private final Kube kube;
  private final PodAddresses pods;
  private final RefusalFeed feed;
  private final RefusalEventLimiter limiter = new RefusalEventLimiter();

  RefusalReporter(Kube kube, PodAddresses pods, RefusalFeed feed) {
    this.kube = kube;
    this.pods = pods;
    this.feed = feed;
  }

  /** Returns how many it reported. */
  int report(ClusterView view) {
    if (view.cluster().spec().external() != null) {
      return 0;
    }
    // Brokers refuse DeleteRecords, and controllers most of the rest.
    Map<Integer, String> nodes = new HashMap<>(view.changes().controllers());
    view.brokers().stream()
        .filter(Broker::alive)
        .forEach(broker -> nodes.put(broker.id(), broker.host()));
    int reported = 0;
    for (ChangeRefusal refusal : feed.poll(view.cluster(), nodes)) {
      if (limiter.admits(refusal, kube.clock().instant())) {
        String pod = pods.podAt(refusal.address()).orElse(null);
        kube.events().warning(view.cluster(), "ChangeRefused", refusal.describe(pod));
        reported++;
      }
    }
    return reported;
  }
}
