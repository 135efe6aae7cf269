package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One cluster's deletion metrics. Each exists from the start, so that an alert has a series. */
final class DeletionMetrics implements AutoCloseable {
  private static final List<Reason> WAITS =
      List.of(
          Reason.IN_USE,
          Reason.PROTECTED,
          Reason.MASS_DELETION_HELD,
          Reason.DELETION_DISABLED,
          Reason.GRACE_PERIOD,
          Reason.CLUSTER_UNAVAILABLE,
          Reason.INVALID_SPEC,
          Reason.PAUSED);

  private final MeterRegistry registry;
  private final List<Meter> meters = new ArrayList<>();
  private final Map<Reason, AtomicLong> waiting = new EnumMap<>(Reason.class);
  private final AtomicLong held;
  private final AtomicLong closed;
  private final Counter blocked;
  private final Counter refused;

  DeletionMetrics(MeterRegistry registry, ClusterKey cluster) {
    this.registry = registry;
    Tags tags = Tags.of("namespace", cluster.namespace(), "cluster", cluster.name());
    held = gauge("castellan.deletions.held", "Deletions held as a mass deletion", tags);
    closed = gauge("castellan.topics.closed", "Topics in the grace period of a deletion", tags);
    for (Reason reason : WAITS) {
      Tags tagged = tags.and("reason", reason.text());
      waiting.put(reason, gauge("castellan.deletions.waiting", "Deletions that wait", tagged));
    }
    blocked =
        Counter.builder("castellan.resurrections.blocked")
            .description("Clients refused the creation of a deleted topic, once per topic")
            .tags(tags)
            .register(registry);
    meters.add(blocked);
    refused =
        Counter.builder("castellan.changes.refused")
            .description(
                "ChangeRefused Events: clients' requests that could have discarded records")
            .tags(tags)
            .register(registry);
    meters.add(refused);
  }

  void countRefused(int changes) {
    refused.increment(changes);
  }

  void update(
      Collection<DeletionDecision> decisions, int heldNow, int closedNow, int newlyBlocked) {
    Map<Reason, Integer> counts = new EnumMap<>(Reason.class);
    for (DeletionDecision decision : decisions) {
      if (decision instanceof DeletionDecision.Wait wait) {
        counts.merge(wait.reason(), 1, Integer::sum);
      }
    }
    waiting.forEach((reason, value) -> value.set(counts.getOrDefault(reason, 0)));
    held.set(heldNow);
    closed.set(closedNow);
    blocked.increment(newlyBlocked);
  }

  @Override
  public void close() {
    meters.forEach(registry::remove);
  }

  private AtomicLong gauge(String name, String description, Tags tags) {
    AtomicLong value = new AtomicLong();
    meters.add(
        Gauge.builder(name, value::get).description(description).tags(tags).register(registry));
    return value;
  }
}
