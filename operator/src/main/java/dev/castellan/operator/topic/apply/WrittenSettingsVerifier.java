package dev.castellan.operator.topic.apply;

import dev.castellan.core.text.NameList;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads settings back from an external cluster, since some services accept and drop them. */
final class WrittenSettingsVerifier implements SettingsVerifier {
  /** A broker can lag behind the controller, but not each one that is asked for this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private static final Duration RETRY_AFTER_REFUSAL = Duration.ofHours(1);

  private record Written(List<SettingChange> changes, Instant at) {}

  private final TopicControllerState state;
  private final Clock clock;
  private final Map<TrackedTopic, Written> unconfirmed = new HashMap<>();

  WrittenSettingsVerifier(TopicControllerState state, Clock clock) {
    this.state = state;
    this.clock = clock;
  }

  @Override
  public boolean allowsUnknown(String key) {
    return true;
  }

  @Override
  public void expect(TopicPlan plan) {
    List<SettingChange> changes =
        plan.decision() instanceof Update update
            ? update.settings()
            : SettingChange.setting(plan.tracked().desired().config());
    if (!changes.isEmpty()) {
      unconfirmed.put(plan.tracked(), new Written(changes, clock.instant()));
    }
  }

  @Override
  public boolean isUnconfirmed(TrackedTopic tracked) {
    return unconfirmed.containsKey(tracked);
  }

  @Override
  public void confirm(List<TrackedTopic> trackedTopics) {
    unconfirmed
        .keySet()
        .removeIf(tracked -> tracked.isDeleting() || !state.index.contains(tracked));
    List<TrackedTopic> waiting = trackedTopics.stream().filter(unconfirmed::containsKey).toList();
    if (waiting.isEmpty()) {
      return;
    }
    Set<String> names =
        waiting.stream().map(tracked -> tracked.topicName).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(state.admin()).read(names, names);
    state.snapshot.merge(reading);
    Instant now = clock.instant();
    for (TrackedTopic tracked : waiting) {
      Written written = Objects.requireNonNull(unconfirmed.get(tracked));
      TopicConfig config = reading.configs().get(tracked.topicName);
      List<String> ignored = config == null ? List.of() : ignored(written.changes(), config);
      boolean overdue = now.isAfter(written.at().plus(PATIENCE));
      if (overdue && !ignored.isEmpty()) {
        tracked.rememberRefusal(refusal(ignored), now.plus(RETRY_AFTER_REFUSAL));
      }
      if (overdue || (config != null && ignored.isEmpty())) {
        unconfirmed.remove(tracked);
      }
    }
  }

  private static List<String> ignored(List<SettingChange> changes, TopicConfig config) {
    return changes.stream()
        .filter(change -> !change.isIn(config))
        .map(
            change ->
                "spec.config.%s (it holds %s)"
                    .formatted(
                        change.key(), config.overrides().getOrDefault(change.key(), "no value")))
        .sorted()
        .toList();
  }

  private static Refuse refusal(List<String> ignored) {
    return new Refuse(
        Reason.NOT_SUPPORTED,
        "The cluster accepts the change, but ignores %s. Remove that from the spec, or give it the value that the cluster holds."
            .formatted(NameList.some(ignored)));
  }
}
