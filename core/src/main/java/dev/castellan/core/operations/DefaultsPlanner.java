package dev.castellan.core.operations;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.placement.PlacementPartition;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides the changes of a cluster's defaults that depend on its topics: lowering them, which a
 * refused scale-in must not do, and raising the minimum ISR, which existing topics inherit.
 */
public final class DefaultsPlanner {
  /**
   * What becomes of the defaults.
   *
   * @param next null when they stay
   * @param minIsrKeptFor the topics for whose sake the minimum ISR does not rise
   */
  public record Change(@Nullable ReplicationDefaults next, Set<String> minIsrKeptFor) {
    static final Change NONE = new Change(null, Set.of());
  }

  private DefaultsPlanner() {}

  /**
   * @param idle whether every node is in sync and no step is left
   */
  static Change plan(
      ObservedBrokers brokers, ReplicationSettings settings, ScalingPlanner scaling, boolean idle) {
    ReplicationDefaults fitting = ReplicationDefaults.forBrokers(scaling.staying().size());
    if (settings.defaults().factor() > fitting.factor()) {
      return scaling.accepted() ? new Change(fitting, Set.of()) : Change.NONE;
    }
    if (!settings.defaults().minIsrTrails()
        || !idle
        || brokers.partitions().stream().anyMatch(PlacementPartition::moving)
        || settings.factorOfNewTopics() == 2
        || settings.factor(InternalTopic.OFFSETS) == 2) {
      return Change.NONE;
    }
    // Kafka caps the minimum at a topic's replicas, so a topic with one loses nothing.
    Set<String> withoutSpare =
        brokers.partitions().stream()
            .filter(p -> p.replicas().size() == 2 && !brokers.ownMinIsr().contains(p.topic()))
            .map(PlacementPartition::topic)
            .collect(Collectors.toCollection(TreeSet::new));
    return withoutSpare.isEmpty()
        ? new Change(fitting, Set.of())
        : new Change(null, settings.declaresClusterMinIsr() ? Set.of() : withoutSpare);
  }
}
