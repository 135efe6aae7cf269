package dev.castellan.core.cluster;

import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.approval.RiskyChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a spec changes in the settings that topics inherit. */
public record InheritedSettingsChange(InheritedSettings before, InheritedSettings after) {
  /**
   * Empty when the stored state is that of release 0.1, which does not say what was accepted, and
   * the brokers do not answer.
   *
   * @param configEdited for such a state, whether spec.config has changed since it was applied
   * @param brokers their settings now, which someone may have raised by hand. Asked only when
   *     something changes.
   */
  public static Optional<InheritedSettingsChange> of(
      ClusterPlan plan, boolean configEdited, Supplier<Optional<InheritedSettings>> brokers) {
    InheritedSettings after = plan.settings().inherited();
    PersistedClusterState.Accepted accepted = plan.persisted().accepted();
    Optional<InheritedSettings> before;
    if (accepted == null || accepted.inherited() == null) {
      Map<String, String> live = new HashMap<>(plan.settings().live());
      // Those that the spec no longer has are about to be removed. Only the keys matter here.
      plan.persisted().liveKeys().forEach(key -> live.putIfAbsent(key, "0"));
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
    return before.map(known -> new InheritedSettingsChange(known, after));
  }

  /** The parts that can discard records, whether or not there are any. */
  public List<RiskyChange> risks() {
    return before.risksOfGoingTo(after);
  }
}
