package dev.castellan.core.approval;

import dev.castellan.core.topic.TopicConfig;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The topic settings that decide which records are kept, and where. The guard refuses a client, and
 * the operator waits for approval, by this one list, so it needs only the JDK. The keys that roll
 * segments are missing, since they only hasten what retention and compaction already allow.
 */
public enum RiskySetting {
  // The order is part of an approval's id.
  RETENTION_MS(TopicConfig.RETENTION_MS),
  RETENTION_BYTES(TopicConfig.RETENTION_BYTES),
  MIN_COMPACTION_LAG("min.compaction.lag.ms"),
  DELETE_RETENTION("delete.retention.ms"),
  CLEANUP_POLICY(TopicConfig.CLEANUP_POLICY),
  UNCLEAN_ELECTION(TopicConfig.UNCLEAN_ELECTION),
  DELETE_REMOTE("remote.log.delete.on.disable"),
  REMOTE_STORAGE("remote.storage.enable"),
  MAX_COMPACTION_LAG("max.compaction.lag.ms"),
  DIRTY_RATIO("min.cleanable.dirty.ratio"),
  TIMESTAMP_TYPE("message.timestamp.type"),
  LOCAL_RETENTION_MS("local.retention.ms"),
  LOCAL_RETENTION_BYTES("local.retention.bytes"),
  REMOTE_COPY_DISABLE("remote.log.copy.disable"),
  REMOTE_COPY_LAG_MS("remote.copy.lag.ms"),
  REMOTE_COPY_LAG_BYTES("remote.copy.lag.bytes");

  private static final String APPEND_TIME = "LogAppendTime";
  private static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);
  private static final String KAFKAS_DIRTY_RATIO = "0.5";

  private final String key;

  RiskySetting(String key) {
    this.key = key;
  }

  public static Optional<RiskySetting> of(String key) {
    return Arrays.stream(values()).filter(setting -> setting.key.equals(key)).findFirst();
  }

  public String key() {
    return key;
  }

  /** Whether going from one value to another can discard records. Null is a value not known. */
  public boolean discards(@Nullable String from, @Nullable String to) {
    String was = from == null ? null : from.strip();
    String is = to == null ? null : to.strip();
    if (Objects.equals(was, is)) {
      return false;
    }
    return switch (this) {
      case RETENTION_MS, RETENTION_BYTES -> is == null || isLower(limit(was), limit(is));
      case MIN_COMPACTION_LAG, DELETE_RETENTION, MAX_COMPACTION_LAG ->
          is == null || isLower(Objects.requireNonNullElse(was, NO_LIMIT), is);
      case DIRTY_RATIO ->
          is == null || isLower(Objects.requireNonNullElse(was, KAFKAS_DIRTY_RATIO), is);
      case CLEANUP_POLICY -> is == null || !policies(was).containsAll(policies(is));
      case UNCLEAN_ELECTION, DELETE_REMOTE -> Boolean.parseBoolean(is);
      case REMOTE_STORAGE -> Boolean.parseBoolean(was) && !Boolean.parseBoolean(is);
      // Under CreateTime, a record with an old timestamp expires as it arrives.
      case TIMESTAMP_TYPE -> APPEND_TIME.equals(was);
      default -> false;
    };
  }

  /**
   * Whether it only moves records between the brokers and remote storage. Kafka deletes a local
   * segment early only once it has been copied.
   */
  public boolean onlyMovesRecords() {
    return switch (this) {
      case LOCAL_RETENTION_MS,
          LOCAL_RETENTION_BYTES,
          REMOTE_COPY_DISABLE,
          REMOTE_COPY_LAG_MS,
          REMOTE_COPY_LAG_BYTES ->
          true;
      default -> false;
    };
  }

  /** No client discards records, or changes the cleanup policy or tiered storage in any way. */
  public boolean isRefusedToClients(String from, String to) {
    boolean fixed =
        onlyMovesRecords()
            || this == CLEANUP_POLICY
            || this == DELETE_REMOTE
            || this == REMOTE_STORAGE;
    return fixed ? !from.equals(to) : discards(from, to);
  }

  /** Whether Kafka heeds it under a cleanup policy. */
  boolean appliesUnder(String policy) {
    return switch (this) {
      case RETENTION_MS, RETENTION_BYTES -> policies(policy).contains("delete");
      case MIN_COMPACTION_LAG, DELETE_RETENTION, MAX_COMPACTION_LAG, DIRTY_RATIO ->
          policies(policy).contains("compact");
      default -> true;
    };
  }

  static Set<String> policies(@Nullable String value) {
    return value == null
        ? Set.of()
        : Arrays.stream(value.split(","))
            .map(String::strip)
            .filter(policy -> !policy.isEmpty())
            .collect(Collectors.toSet());
  }

  /** A negative limit is none. */
  private static String limit(@Nullable String value) {
    return value == null || value.startsWith("-") ? NO_LIMIT : value;
  }

  private static boolean isLower(String from, String to) {
    try {
      return new BigDecimal(to).compareTo(new BigDecimal(from)) < 0;
    } catch (NumberFormatException notComparable) {
      return true;
    }
  }
}
