package dev.castellan.core.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Brings the internal topics that exist to the factor with which Kafka would create them now. A
 * factor is lowered only to fit the brokers that stay. A topic's minimum ISR falls before its
 * replicas change and rises after, since Kafka counts replicas that are still being filled.
 */
final class InternalTopicPlanner {
  private final ObservedBrokers brokers;
  private final ReplicationSettings settings;
  private final Map<String, Integer> factors = new TreeMap<>();
  private final List<ClusterOperation> minIsrSteps = new ArrayList<>();
  private final List<String> changes = new ArrayList<>();
  private boolean raising;

  InternalTopicPlanner(
      ObservedBrokers brokers, ReplicationSettings settings, ScalingPlanner scaling) {
    this.brokers = brokers;
    this.settings = settings;
    for (InternalTopic internal : InternalTopic.values()) {
      List<PlacementPartition> partitions = brokers.partitionsOf(internal.topic());
      if (!partitions.isEmpty()) {
        plan(internal, partitions, scaling);
      }
    }
  }

  /** The factors to move to now, by topic. */
  Map<String, Integer> factors() {
    return factors;
  }

  /** Whether a topic has yet to get more replicas. */
  boolean raising() {
    return raising;
  }

  Optional<ClusterOperation> next() {
    if (!minIsrSteps.isEmpty() || changes.isEmpty()) {
      return minIsrSteps.stream().findFirst();
    }
    return Optional.of(
        new ClusterOperation.Wait(
            Reason.SCALING,
            "Changing the replication factor of " + String.join(", ", changes) + "."));
  }

  private void plan(
      InternalTopic internal, List<PlacementPartition> partitions, ScalingPlanner scaling) {
    int fewest = partitions.stream().mapToInt(p -> p.state().fewestReplicas()).min().orElseThrow();
    int most = partitions.stream().mapToInt(p -> p.state().target().size()).max().orElseThrow();
    int staying = scaling.staying().size();
    int wanted = settings.factor(internal);
    boolean lower = scaling.mayProceed() && most > staying;
    boolean raise = !lower && fewest < wanted && wanted <= staying;
    boolean minIsrFits =
        planMinIsr(internal, partitions, lower ? Math.min(fewest, staying) : fewest);
    if (lower || raise) {
      int factor = lower ? staying : wanted;
      raising |= raise;
      changes.add(internal.topic() + " to " + factor);
      long joined = scaling.staying().stream().filter(brokers.registered()::containsKey).count();
      if (minIsrFits && joined >= factor) {
        factors.put(internal.topic(), factor);
      }
    }
  }

  /** Returns whether the minimum is known to ask for no more than these replicas can give. */
  private boolean planMinIsr(
      InternalTopic internal, List<PlacementPartition> partitions, int replicas) {
    if (internal.minIsrKey() == null) {
      return true;
    }
    Integer current = brokers.minIsr().get(internal.topic());
    if (current == null) {
      return false;
    }
    int usual = ReplicationDefaults.minIsrFor(replicas);
    int wanted =
        Math.min(
            replicas,
            settings.declaredMinIsr(internal).orElse(usual > 1 ? Math.max(current, usual) : usual));
    if (wanted < current
        || (wanted > current
            && partitions.stream().allMatch(p -> p.state().isr().size() >= wanted))) {
      minIsrSteps.add(new ClusterOperation.SetMinIsr(internal.topic(), wanted));
    }
    return current <= wanted;
  }
}
