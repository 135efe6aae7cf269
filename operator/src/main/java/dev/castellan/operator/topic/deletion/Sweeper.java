package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.SweepPlanner;
import dev.castellan.core.marker.Marker;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kube.Kube;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does what outlives a resource. With nothing to do it makes no call. */
final class Sweeper {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final Duration REREAD = Duration.ofMinutes(5);

  /** Thousands can expire together, and the loop must not keep new topics waiting for that. */
  private static final int REMOVALS_PER_SWEEP = 500;

  private final Kube kube;
  private final Purger purger;
  private final Aftermath aftermath;
  private final BrokerPresence brokers;
  private Map<String, Instant> deletedKnownSince = Map.of();
  private String markerVersion = "";
  private Instant rereadAt = Instant.MIN;

  Sweeper(Kube kube, Purger purger, Aftermath aftermath, BrokerPresence brokers) {
    this.kube = kube;
    this.purger = purger;
    this.aftermath = aftermath;
    this.brokers = brokers;
  }

  /** Picks up the tombstones that the guard has written. */
  void followGuard(ClusterView view) {
    Instant now = kube.clock().instant();
    String version = view.changes().markerVersion();
    boolean changed = !version.equals(markerVersion);
    if (changed || !now.isBefore(rereadAt)) {
      view.markers().refresh();
      // The broker that answered may lag, so a change is read once more at the next sweep.
      rereadAt = changed ? now : now.plus(REREAD);
      markerVersion = version;
    }
    view.markers().refreshIfStale();
  }

  /** A chore that fails holds up no other, and is tried again at the next sweep. */
  void sweep(ClusterView view, DeletionRules rules) {
    attempt(() -> writePolicy(view, rules));
    attempt(() -> purger.purge(planner(view, rules).dueForPurge(view::isDeclaredIn), view, rules));
    attempt(() -> aftermath.settle(view));
  }

  static void attempt(Runnable chore) {
    try {
      chore.run();
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      LOG.warn("Could not finish cleaning up after deletions: {}", failure.toString());
    }
  }

  private static void writePolicy(ClusterView view, DeletionRules rules) {
    if (rules.problems().isEmpty() && !rules.policy().equals(view.markers().current().policy())) {
      view.markers().put(List.of(rules.policy()));
    }
  }

  /** What is left over or fails waits for the next call, and a marker that stays does no harm. */
  void removeSpent(ClusterView view, DeletionRules rules) {
    Instant now = kube.clock().instant();
    Map<String, Instant> earlier = deletedKnownSince;
    deletedKnownSince = new HashMap<>();
    for (Marker.Deleted deleted : view.markers().current().all(Marker.Deleted.class)) {
      deletedKnownSince.put(deleted.topicId(), earlier.getOrDefault(deleted.topicId(), now));
    }
    List<Marker> spent =
        planner(view, rules)
            .spent(
                (namespace, name) ->
                    !kube.settings().watches(namespace) || view.hasResource(namespace, name),
                brokers.allUpSince(),
                deletedKnownSince);
    view.markers().remove(spent.subList(0, Math.min(spent.size(), REMOVALS_PER_SWEEP)));
  }

  private SweepPlanner planner(ClusterView view, DeletionRules rules) {
    return new SweepPlanner(view.markers().current(), rules, kube.clock().instant());
  }
}
