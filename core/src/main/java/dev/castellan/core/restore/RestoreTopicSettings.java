package dev.castellan.core.restore;

import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.topic.TemporarySettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The overrides under which a topic takes any archived record as it is, and keeps it. */
public final class RestoreTopicSettings {
  private static final String NEVER = Long.toString(Long.MAX_VALUE);

  /** What the operator sets on a target before the first record, and undoes after the last. */
  public static final Map<String, String> DURING = during();

  /** Other brokers' defaults for these could discard what was restored. */
  private static final Set<String> KEEPING_RECORDS =
      Set.of("cleanup.policy", "retention.ms", "retention.bytes");

  private RestoreTopicSettings() {}

  /** Whether these are the overrides of a topic that a restore has not finished. */
  public static boolean underRestore(Map<String, String> overrides) {
    return overrides.entrySet().containsAll(DURING.entrySet());
  }

  /**
   * The overrides for a target that has to be created.
   *
   * @param sameCluster whether the brokers are still those that it inherited settings from
   */
  public static Map<String, String> lasting(ArchivedTopic.Settings archived, boolean sameCluster) {
    Map<String, String> settings = new HashMap<>(sameCluster ? Map.of() : archived.inherited());
    settings.keySet().retainAll(KEEPING_RECORDS);
    settings.putAll(archived.overrides());
    settings.keySet().removeIf(key -> key.endsWith(".replication.throttled.replicas"));
    return settings;
  }

  private static Map<String, String> during() {
    Map<String, String> settings = new HashMap<>(TemporarySettings.KEEP_EVERYTHING);
    // A compacted topic refuses the records without a key that it may hold from earlier times.
    settings.put("cleanup.policy", "delete");
    settings.put("message.timestamp.type", "CreateTime");
    settings.put("message.timestamp.before.max.ms", NEVER);
    settings.put("message.timestamp.after.max.ms", NEVER);
    // The limit applies to compressed batches, and may have been lowered since.
    settings.put("max.message.bytes", Integer.toString(Integer.MAX_VALUE));
    return Map.copyOf(settings);
  }
}
