package dev.castellan.core.approval;

import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.Sizes;
import dev.castellan.core.topic.TopicConfig;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One part of a change that can discard records, or cannot be undone.
 *
 * @param setting a topic setting, {@link #PARTITIONS} or {@link #REPLICATION_FACTOR}
 * @param from null where the value is not known
 * @param to likewise
 */
public record RiskyChange(String setting, @Nullable String from, @Nullable String to) {
  public static final String PARTITIONS = "partitions";
  public static final String REPLICATION_FACTOR = "replicationFactor";

  /** Whether Kafka would remove records because of it. */
  public boolean discards() {
    return !setting.equals(PARTITIONS) && !setting.equals(REPLICATION_FACTOR);
  }

  /** The age past which records would go, if this shortens the retention time. */
  public Optional<Duration> newRetention() {
    return setting.equals(TopicConfig.RETENTION_MS) && to != null
        ? Optional.of(Duration.ofMillis(Long.parseLong(to.strip())))
        : Optional.empty();
  }

  /** One sentence, such as "retention.ms goes from 30d to 30m, which discards about 9 records." */
  public String describe(RecordCount count) {
    return fromTo(setting) + ", which " + consequence(count) + ".";
  }

  /** The start of that sentence, under the name by which the user knows the setting. */
  public String fromTo(String name) {
    return "%s goes from %s to %s".formatted(name, show(from), show(to));
  }

  /** The end of that sentence, to follow "which". */
  public String consequence(RecordCount count) {
    String held = count.known() ? about(count.held()) : "records";
    if (!discards()) {
      return setting.equals(PARTITIONS) ? "cannot be undone" : "leaves one copy of " + held;
    }
    String any =
        count.known() ? "can discard any of " + held : "can discard records that are kept now";
    RiskySetting risky = RiskySetting.of(setting).orElse(null);
    if (risky == null) {
      return any;
    }
    return switch (risky) {
      case UNCLEAN_ELECTION -> "can discard acknowledged records when a leader fails";
      case DELETE_REMOTE, REMOTE_STORAGE -> "can discard the records in remote storage";
      case TIMESTAMP_TYPE -> "can discard new records at once if their timestamps are old";
      case RETENTION_MS ->
          !count.known() || to == null ? "can discard the oldest records" : expiry(count);
      default -> any;
    };
  }

  private static String expiry(RecordCount count) {
    if (count.expired() == count.held()) {
      return "discards " + about(count.held());
    }
    return count.expired() == 0
        ? "discards %s once that time has passed".formatted(about(count.held()))
        : "discards %s now, of %s".formatted(about(count.expired()), about(count.held()));
  }

  private static String about(long records) {
    return records == 1 ? "1 record" : String.format(Locale.ROOT, "about %,d records", records);
  }

  private String show(@Nullable String value) {
    if (value == null) {
      return "the brokers' default";
    }
    if (setting.endsWith(".ms")) {
      long millis = Long.parseLong(value.strip());
      return millis < 0 || millis == Long.MAX_VALUE
          ? "forever"
          : Durations.format(Duration.ofMillis(millis));
    }
    if (setting.endsWith(".bytes")) {
      long bytes = Long.parseLong(value.strip());
      return bytes < 0 ? "no limit" : Sizes.format(bytes);
    }
    return value.isEmpty() ? "none" : value;
  }
}
