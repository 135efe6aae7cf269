package dev.castellan.core.approval;

import dev.castellan.core.topic.TopicConfig;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the changes of a topic's settings that can discard records. */
public final class RecordLoss {
  private RecordLoss() {}

  /** Each way in which going from one set of settings to the other can discard records. */
  public static List<RiskyChange> between(TopicConfig before, TopicConfig after) {
    String policy = after.effective(TopicConfig.CLEANUP_POLICY);
    return among(setting -> policy == null || setting.appliesUnder(policy), before, after);
  }

  /** The same, with the limits that the cleanup policy makes no use of. */
  static List<RiskyChange> underAnyPolicy(TopicConfig before, TopicConfig after) {
    return among(setting -> true, before, after);
  }

  /**
   * Any change of the cleanup policy; on a topic that others set up, even a milder one is a
   * surprise.
   */
  public static Optional<RiskyChange> policyChange(TopicConfig before, TopicConfig after) {
    String was = before.effective(TopicConfig.CLEANUP_POLICY);
    String is = after.effective(TopicConfig.CLEANUP_POLICY);
    return RiskySetting.policies(was).equals(RiskySetting.policies(is))
        ? Optional.empty()
        : Optional.of(new RiskyChange(TopicConfig.CLEANUP_POLICY, was, is));
  }

  private static List<RiskyChange> among(
      Predicate<RiskySetting> settings, TopicConfig before, TopicConfig after) {
    return Arrays.stream(RiskySetting.values())
        .filter(settings)
        .filter(setting -> isComparable(setting.key(), before, after))
        .filter(
            setting ->
                setting.discards(before.effective(setting.key()), after.effective(setting.key())))
        .map(RiskySetting::key)
        .map(key -> new RiskyChange(key, before.effective(key), after.effective(key)))
        .toList();
  }

  /** To learn a value that is inherited before and after is no change of it. */
  private static boolean isComparable(String key, TopicConfig before, TopicConfig after) {
    return before.overrides().containsKey(key)
        || after.overrides().containsKey(key)
        || (before.inherited().containsKey(key) && after.inherited().containsKey(key));
  }
}
