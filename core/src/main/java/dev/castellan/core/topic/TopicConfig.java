package dev.castellan.core.topic;

import dev.castellan.core.approval.RiskySetting;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A topic's settings.
 *
 * @param overrides those set on the topic itself
 * @param inherited of {@link #INHERITED}, the values that come from the brokers
 */
public record TopicConfig(Map<String, String> overrides, Map<String, String> inherited) {
  public static final String MIN_ISR = "min.insync.replicas";
  public static final String CLEANUP_POLICY = "cleanup.policy";
  public static final String RETENTION_MS = "retention.ms";
  public static final String RETENTION_BYTES = "retention.bytes";
  public static final String UNCLEAN_ELECTION = "unclean.leader.election.enable";

  /** The settings that decide whether writes succeed and records stay, whoever set them. */
  public static final Set<String> CONSEQUENTIAL =
      Set.of(MIN_ISR, CLEANUP_POLICY, RETENTION_MS, RETENTION_BYTES);

  /** The settings whose inherited values the planners compare a change with. */
  public static final Set<String> INHERITED =
      Stream.concat(Stream.of(MIN_ISR), Arrays.stream(RiskySetting.values()).map(RiskySetting::key))
          .collect(Collectors.toUnmodifiableSet());

  public static final TopicConfig NONE = new TopicConfig(Map.of(), Map.of());

  /** The value in force, where it is known. */
  public @Nullable String effective(String key) {
    String own = overrides.get(key);
    return own != null ? own : inherited.get(key);
  }

  public int minIsr() {
    return Integer.parseInt(Objects.requireNonNullElse(effective(MIN_ISR), "1"));
  }

  /** These settings after a change. A removed key falls back to the brokers' default. */
  public TopicConfig with(
      Map<String, String> set, Set<String> removed, Map<String, String> defaults) {
    Map<String, String> own = new HashMap<>(overrides);
    own.keySet().removeAll(removed);
    own.putAll(set);
    Map<String, String> rest = new HashMap<>(defaults);
    rest.putAll(inherited);
    rest.keySet().removeAll(own.keySet());
    return new TopicConfig(Map.copyOf(own), Map.copyOf(rest));
  }

  /** The same, for a list of changes. */
  public TopicConfig with(List<SettingChange> changes, Map<String, String> defaults) {
    Map<String, String> set = new HashMap<>();
    Set<String> removed = new HashSet<>();
    for (SettingChange change : changes) {
      if (change.to() == null) {
        removed.add(change.key());
      } else {
        set.put(change.key(), change.to());
      }
    }
    return with(set, removed, defaults);
  }
}
