package dev.castellan.operator.cluster.operations;

import dev.castellan.core.operations.ClusterOperation;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.EventRecorder;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Records one cluster's steps and waits as Events and metrics, without repeating itself. */
public final class OperationEventRecorder {
  private static final Duration BETWEEN_WAITS = Duration.ofSeconds(15);

  private static final Set<Reason> STATUS_ONLY =
      Set.of(Reason.CLUSTER_UNAVAILABLE, Reason.UPDATING);

  private final EventRecorder events;
  private final MeterRegistry meters;
  private final Clock clock;
  private @Nullable ReadyCondition lastWait;
  private Instant lastWaitAt = Instant.EPOCH;
  private boolean toldOfMinIsr;

  public OperationEventRecorder(EventRecorder events, MeterRegistry meters, Clock clock) {
    this.events = events;
    this.meters = meters;
    this.clock = clock;
  }

  void took(KafkaCluster cluster, ClusterOperation step) {
    events.normal(cluster, step.reason().text(), step.message());
    meters
        .counter(
            "castellan.cluster.steps",
            "namespace",
            cluster.getMetadata().getNamespace(),
            "cluster",
            cluster.getMetadata().getName(),
            "reason",
            step.reason().text())
        .increment();
    lastWait = null;
  }

  void rebalanced(KafkaCluster cluster) {
    events.normal(
        cluster,
        "Rebalanced",
        "Replicas and leaders are as even as racks, disks and assignments allow.");
  }

  /** A wait whose words change with its progress is recorded now and then, not at every change. */
  void waits(KafkaCluster cluster, @Nullable ReadyCondition wait) {
    Instant now = clock.instant();
    if (wait == null) {
      lastWait = null;
    } else if (!STATUS_ONLY.contains(wait.reason())
        && !wait.equals(lastWait)
        && (lastWait == null
            || lastWait.reason() != wait.reason()
            || now.isAfter(lastWaitAt.plus(BETWEEN_WAITS)))) {
      if (wait.reason().kind() == Reason.Kind.STALLED) {
        events.warning(cluster, wait.reason().text(), wait.message());
      } else {
        events.normal(cluster, wait.reason().text(), wait.message());
      }
      lastWait = wait;
      lastWaitAt = now;
    }
  }

  /** Says once why the cluster's minimum ISR has not followed its brokers. */
  void minIsrKeptFor(KafkaCluster cluster, Set<String> topics) {
    if (!topics.isEmpty() && !toldOfMinIsr) {
      toldOfMinIsr = true;
      events.warning(
          cluster,
          "MinIsrNotRaised",
          "The cluster's min.insync.replicas stays 1, since at 2 these topics with two replicas would refuse acks=all writes while a broker is down: "
              + NameList.some(topics)
              + ". It rises once each has three replicas, or a min.insync.replicas of its own.");
    }
  }

  /** Warns of the topics that no order of restarts can keep writable. */
  void warnOfNoSpareReplica(
      KafkaCluster cluster, List<PlacementPartition> partitions, Map<String, Integer> minIsr) {
    Set<String> exposed = new TreeSet<>();
    for (PlacementPartition partition : partitions) {
      if (partition.origin().size() <= minIsr.getOrDefault(partition.topic(), 1)) {
        exposed.add(partition.topic());
      }
    }
    if (!exposed.isEmpty()) {
      events.warning(
          cluster,
          "NoSpareReplica",
          "While one of their brokers restarts, these topics refuse acks=all writes, because their replication factor is no higher than min.insync.replicas: "
              + NameList.some(exposed)
              + ". Raise their replication factor to avoid it.");
    }
  }
}
