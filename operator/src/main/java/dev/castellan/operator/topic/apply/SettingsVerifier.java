package dev.castellan.operator.topic.apply;

import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.util.List;

/** Finds out whether a cluster knows a topic's settings, and keeps those that it accepts. */
public interface SettingsVerifier {
  /** The defaults suit the Kafka that Castellan runs, whose settings are known. */
  static SettingsVerifier of(TopicControllerState state, Clock clock) {
    return state.cluster().spec().external() == null
        ? new SettingsVerifier() {}
        : new WrittenSettingsVerifier(state, clock);
  }

  /** Whether to send a setting that our Kafka lacks, and let the cluster judge it. */
  default boolean allowsUnknown(String key) {
    return false;
  }

  /** Takes note of a plan that Kafka has accepted. */
  default void expect(TopicPlan plan) {}

  default boolean isUnconfirmed(TrackedTopic tracked) {
    return false;
  }

  /** Refuses the spec of each of these topics whose written settings have not shown in time. */
  default void confirm(List<TrackedTopic> trackedTopics) {}
}
