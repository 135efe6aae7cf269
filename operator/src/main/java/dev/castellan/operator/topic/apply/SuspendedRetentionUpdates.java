package dev.castellan.operator.topic.apply;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Takeover;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicControllerState;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Edits of a topic whose retention is suspended. Those of the suspended settings go into the
 * marker, and reach Kafka when the suspension ends.
 */
record SuspendedRetentionUpdates(TopicControllerState state, Clock clock) {
  boolean isSuspended(TopicPlan plan) {
    return suspension(plan) != null;
  }

  /** The changes that go to Kafka now. */
  List<SettingChange> immediate(TopicPlan plan, Update update) {
    return isSuspended(plan)
        ? update.settings().stream().filter(change -> !isSuspendedKey(change.key())).toList()
        : update.settings();
  }

  /** All that will have changed once the suspension ends, for Kafka to check. */
  List<SettingChange> eventual(TopicPlan plan, Update update) {
    List<SettingChange> changes = new ArrayList<>(immediate(plan, update));
    if (isSuspended(plan)) {
      Map<String, String> overrides = after(plan, update).overrides();
      TemporarySettings.KEEP_EVERYTHING
          .keySet()
          .forEach(key -> changes.add(new SettingChange(key, null, overrides.get(key), false)));
    }
    return changes;
  }

  /** Writes the markers, or throws. An approval to discard records also ends the suspension. */
  void record(List<TopicPlan> plans) {
    List<SuspendedRetention> edited = new ArrayList<>();
    for (TopicPlan plan : plans) {
      SuspendedRetention marker = suspension(plan);
      if (marker != null && plan.decision() instanceof Update update) {
        Approval approval = update.approval();
        boolean ends =
            update.takeover() == Takeover.NONE
                && approval != null
                && approval.given()
                && approval.changes().stream().anyMatch(change -> isSuspendedKey(change.setting()));
        edited.add(
            TemporarySettings.edited(
                marker, after(plan, update), ends ? clock.instant() : marker.until()));
      }
    }
    MarkerCache.require(state.markers().put(edited));
  }

  private static boolean isSuspendedKey(String key) {
    return TemporarySettings.KEEP_EVERYTHING.containsKey(key);
  }

  private TopicConfig after(TopicPlan plan, Update update) {
    return plan.observed().config().with(update.settings(), state.defaults());
  }

  private @Nullable SuspendedRetention suspension(TopicPlan plan) {
    TopicState topic = plan.observed().topic();
    return topic == null ? null : TemporarySettings.suspension(topic, state.markers().current());
  }
}
