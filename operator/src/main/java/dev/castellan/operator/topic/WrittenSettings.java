package dev.castellan.operator.topic;

import dev.castellan.core.text.Names;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads back what was written to an external cluster, since some services accept a setting and drop
 * it.
 */
final class WrittenSettings {
  /** A broker can lag behind the controller, but not each one that is asked for this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private static final Duration RETRY_AFTER_REFUSAL = Duration.ofHours(1);

  private record Written(List<SettingChange> changes, Instant at) {}

  private final ClusterState state;
  private final Clock clock;
  private final Map<Member, Written> unconfirmed = new HashMap<>();

  WrittenSettings(ClusterState state, Clock clock) {
    this.state = state;
    this.clock = clock;
  }

  /** Takes note of a plan that Kafka has accepted. */
  void expect(Plan plan) {
    List<SettingChange> changes =
        plan.decision() instanceof Update update
            ? update.settings()
            : plan.member().desired().config().entrySet().stream()
                .map(
                    setting -> new SettingChange(setting.getKey(), null, setting.getValue(), false))
                .toList();
    if (state.cluster().spec().external() != null && !changes.isEmpty()) {
      unconfirmed.put(plan.member(), new Written(changes, clock.instant()));
    }
  }

  boolean isUnconfirmed(Member member) {
    return unconfirmed.containsKey(member);
  }

  /**
   * Reads these members' settings, and refuses the spec of each whose write has not shown in time.
   */
  void confirm(List<Member> members) {
    unconfirmed.keySet().removeIf(member -> member.leaving() || !state.roster.contains(member));
    List<Member> waiting = members.stream().filter(unconfirmed::containsKey).toList();
    if (waiting.isEmpty()) {
      return;
    }
    Set<String> names =
        waiting.stream().map(member -> member.topicName).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(state.admin()).read(names, names);
    state.snapshot.merge(reading);
    Instant now = clock.instant();
    for (Member member : waiting) {
      Written written = Objects.requireNonNull(unconfirmed.get(member));
      TopicConfig config = reading.configs().get(member.topicName);
      List<String> ignored = config == null ? List.of() : ignored(written.changes(), config);
      boolean overdue = now.isAfter(written.at().plus(PATIENCE));
      if (overdue && !ignored.isEmpty()) {
        member.refused(refusal(ignored), now.plus(RETRY_AFTER_REFUSAL));
      }
      if (overdue || (config != null && ignored.isEmpty())) {
        unconfirmed.remove(member);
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
            .formatted(Names.some(ignored)));
  }
}
