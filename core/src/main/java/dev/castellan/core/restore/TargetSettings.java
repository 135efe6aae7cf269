package dev.castellan.core.restore;

import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The settings of a restore's target before and after it has {@link RestoreTopicSettings}. */
public final class TargetSettings {
  /** How long restored records stay, however old they are. */
  private static final Duration TIME_TO_READ = Duration.ofDays(1);

  private TargetSettings() {}

  /** The archived overrides that suit a new topic with so many replicas. */
  public static Map<String, String> forNewTopic(Map<String, String> archived, int replicas) {
    Map<String, String> settings = new HashMap<>(archived);
    // These name the brokers of a move that was under way.
    settings.keySet().removeIf(key -> key.endsWith(".replication.throttled.replicas"));
    settings.computeIfPresent(
        TopicConfig.MIN_ISR,
        (key, value) -> Integer.toString(Math.min(Integer.parseInt(value.strip()), replicas)));
    return settings;
  }

  /** Those of a topic's overrides that a restore replaces. */
  public static Map<String, String> replaced(Map<String, String> overrides) {
    return only(RestoreTopicSettings.DURING.keySet(), overrides);
  }

  /** The suspension of retention that follows a restore. */
  public static SuspendedRetention suspension(Restoring marker, String topicId, Instant now) {
    return new SuspendedRetention(
        marker.topic(),
        topicId,
        only(TemporarySettings.KEEP_EVERYTHING.keySet(), marker.overrides()),
        null,
        now.plus(TIME_TO_READ));
  }

  /** The changes that end a restore. Retention is left to its suspension, if there is one. */
  public static List<SettingChange> undo(Restoring marker, boolean suspended) {
    return marker.keys().stream()
        .filter(key -> !(suspended && TemporarySettings.KEEP_EVERYTHING.containsKey(key)))
        .map(key -> new SettingChange(key, null, marker.overrides().get(key), false))
        .toList();
  }

  private static Map<String, String> only(Set<String> keys, Map<String, String> settings) {
    Map<String, String> kept = new HashMap<>(settings);
    kept.keySet().retainAll(keys);
    return kept;
  }
}
