package dev.castellan.core.topic;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One setting to change.
 *
 * @param from the value in force, where it is known
 * @param to null removes the override
 * @param drift whether it puts back what someone changed outside the spec
 */
public record SettingChange(String key, @Nullable String from, @Nullable String to, boolean drift) {
  /** The change as a phrase, such as "set retention.ms to 1000 (was 2000)". */
  public String describe() {
    return (to == null ? "remove " + key : "set " + key + " to " + to)
        + (from == null ? "" : " (was " + from + ")");
  }

  /** Whether these settings show the change. */
  public boolean isIn(TopicConfig config) {

    return to == null
        ? !config.overrides().containsKey(key)
        : TopicPlanner.holds(config.overrides(), key, to);
  }

  /** The changes that set these values, whatever the topic holds now. */
  public static List<SettingChange> setting(Map<String, String> values) {
    return values.entrySet().stream()
        .map(one -> new SettingChange(one.getKey(), null, one.getValue(), false))
        .toList();
  }
}
