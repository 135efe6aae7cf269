package dev.castellan.core.operations;

import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.crds.Reason;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks the planners of the quorum, the internal topics, scaling and rolls, and lets only one of
 * them act at a time.
 */
public final class OperationsPlanner {
  /**
   * What to do now.
   *
   * @param step null when the cluster is as the spec wants it
   * @param draining the brokers to move replicas off; null when that cannot be told
   * @param caughtUp whether every node serves and is in sync, so that one may be taken away
   * @param internalFactors the replication factors to move internal topics to, by topic
   */
  public record Decision(
      @Nullable ClusterOperation step,
      @Nullable Set<Integer> draining,
      boolean caughtUp,
      Map<String, Integer> internalFactors,
      DefaultsPlanner.Change defaults) {
    /** Whether the step changes something. */
    public boolean acts() {
      return step != null && !(step instanceof ClusterOperation.Wait);
    }
  }

  private OperationsPlanner() {}

  public static Decision plan(ObservedCluster state) {
    return plan(state, EnumSet.allOf(RestartRule.class));
  }

  static Decision plan(ObservedCluster state, Set<RestartRule> rules) {
    Quorum quorum = state.quorum();
    ObservedBrokers brokers = state.brokers();
    ScalingPlanner scaling = brokers == null ? null : new ScalingPlanner(state, brokers);
    boolean refused = scaling != null && scaling.refused();
    ReplicationSettings settings = state.replication();
    InternalTopicPlanner internal =
        brokers == null || scaling == null || settings == null
            ? null
            : new InternalTopicPlanner(brokers, settings, scaling);
    // Restarting a broker stops groups and transactions until their topics have more replicas.
    boolean raising = internal != null && internal.raising();
    List<ClusterOperation> steps =
        Stream.of(
                QuorumPlanner.next(state, scaling == null ? Set.of() : scaling.released()),
                internal == null ? Optional.<ClusterOperation>empty() : internal.next(),
                scaling == null || quorum == null
                    ? Optional.<ClusterOperation>empty()
                    : scaling.next(quorum),
                RollPlanner.next(state, node -> !node.wanted() && !refused, rules)
                    .filter(roll -> !(raising && restartsWorkingBroker(roll))),
                unavailable(state))
            .flatMap(Optional::stream)
            .map(next -> waitForNames(state, next).orElse(next))
            .toList();
    ClusterOperation step =
        steps.stream()
            .min(
                Comparator.comparing((ClusterOperation s) -> s instanceof ClusterOperation.Wait)
                    .thenComparing(s -> s.reason() != Reason.SCALE_IN_REFUSED))
            .orElse(null);
    boolean caughtUp = caughtUp(state);
    return new Decision(
        step,
        scaling == null ? null : scaling.draining(),
        caughtUp,
        internal == null ? Map.of() : internal.factors(),
        brokers == null || scaling == null || settings == null
            ? DefaultsPlanner.Change.NONE
            : DefaultsPlanner.plan(
                brokers, settings, scaling, step == null && caughtUp && state.revisionsKnown()));
  }

  /** What {@link RestartRule#NAMES_RESOLVE} is to a restart, for the steps of a scale-in. */
  private static Optional<ClusterOperation> waitForNames(
      ObservedCluster state, ClusterOperation step) {
    Optional<String> wait = Optional.empty();
    if (step instanceof ClusterOperation.RemoveVoter remove && !remove.volumeLost()) {
      int id = remove.replica().id();
      wait =
          state
              .staleNameBesides(node -> node.id() == id)
              .map(cause -> "Waiting to remove voter %d: %s.".formatted(id, cause));
    } else if (step instanceof ClusterOperation.Shrink shrink) {
      wait =
          state
              .staleNameBesides(
                  node -> node.pool().equals(shrink.pool()) && node.ordinal() >= shrink.replicas())
              .map(cause -> "Waiting to shrink pool %s: %s.".formatted(shrink.pool(), cause));
    }
    return wait.map(message -> new ClusterOperation.Wait(step.reason(), message));
  }

  private static boolean restartsWorkingBroker(ClusterOperation step) {
    return step instanceof ClusterOperation.Restart restart
        && restart.node().broker()
        && restart.node().ready();
  }

  private static Optional<ClusterOperation> unavailable(ObservedCluster state) {
    if (state.quorum() != null && state.brokers() != null) {
      return Optional.empty();
    }
    return Optional.of(
        new ClusterOperation.Wait(
            Reason.CLUSTER_UNAVAILABLE,
            state.quorum() == null
                ? "Waiting for the quorum to elect a controller."
                : "Waiting for the brokers to answer."));
  }

  private static boolean caughtUp(ObservedCluster state) {
    Quorum quorum = state.quorum();
    ObservedBrokers brokers = state.brokers();
    return quorum != null
        && brokers != null
        && state.soundVoters().size() == quorum.voters().size()
        && state.nodes().stream()
            .allMatch(
                n ->
                    n.ready()
                        && (!n.wanted()
                            || ((!n.controller() || quorum.isVoter(n.id()))
                                && (!n.broker() || brokers.isLive(n.id())))))
        && brokers.partitions().stream()
            .noneMatch(
                p ->
                    p.state().underReplicated()
                        || (p.replicas().size() > 1 && p.state().isr().size() == 1));
  }
}
