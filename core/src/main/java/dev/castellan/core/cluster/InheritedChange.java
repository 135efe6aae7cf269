package dev.castellan.core.cluster;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a spec changes in the settings that topics inherit.
 *
 * @param approval what that needs if it endangers records; null when it cannot
 */
public record InheritedChange(
    InheritedSettings before, InheritedSettings after, @Nullable Approval approval) {
  /**
   * Empty when the facts are those of release 0.1, which do not say what was accepted, and the
   * brokers do not answer.
   *
   * @param configEdited for such facts, whether spec.config has changed since it was applied
   * @param brokers their settings now, which someone may have raised by hand. Asked only when
   *     something changes.
   */
  public static Optional<InheritedChange> of(
      KafkaCluster cluster,
      ClusterPlan plan,
      boolean configEdited,
      Supplier<Optional<InheritedSettings>> brokers) {
    InheritedSettings after = plan.settings().inherited();
    ClusterFacts.Accepted accepted = plan.facts().accepted();
    Optional<InheritedSettings> before;
    if (accepted == null) {
      Map<String, String> live = new HashMap<>(plan.settings().live());
      // Those that the spec no longer has are about to be removed. Only the keys matter here.
      plan.facts().liveKeys().forEach(key -> live.putIfAbsent(key, "0"));
      Set<String> setLive = InheritedSettings.named(live).keySet();
      before =
          brokers.get().map(now -> after.with(now, key -> configEdited || setLive.contains(key)));
    } else {
      InheritedSettings last = new InheritedSettings(accepted.inherited());
      Predicate<String> edited =
          key -> !Objects.equals(last.values().get(key), after.values().get(key));
      before =
          Optional.of(
              last.equals(after)
                  ? last
                  : brokers.get().map(now -> last.with(now, edited)).orElse(last));
    }
    return before.map(
        known -> {
          List<RiskyChange> risks = known.risksOfGoingTo(after);
          return new InheritedChange(
              known,
              after,
              risks.isEmpty()
                  ? null
                  : Approval.of(
                      plan.facts().clusterId(),
                      accepted == null ? null : accepted.approvedChange(),
                      risks,
                      Annotations.get(cluster, Annotations.APPROVE_CHANGE)));
        });
  }

  /** The facts once this change goes ahead. One write accepts it and uses up its approval. */
  public ClusterFacts acceptedIn(ClusterFacts facts) {
    String last = facts.accepted() == null ? null : facts.accepted().approvedChange();
    return facts.withAccepted(
        new ClusterFacts.Accepted(
            after.values(), approval != null && approval.given() ? approval.id() : last));
  }
}
