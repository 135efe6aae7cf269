package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker.LoweredMinIsr;
import dev.castellan.core.marker.Marker.ReadOnly;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The overrides that the operator sets on a topic for a while, and what lies beneath them. */
public final class TemporarySettings {
  private static final String NEVER = Long.toString(Long.MAX_VALUE);
  private static final Duration LEAST_TIME_TO_READ = Duration.ofHours(1);

  /** These stop retention and compaction. The cleanup policy stays, since some clients check it. */
  public static final Map<String, String> KEEP_EVERYTHING =
      Map.of(
          TopicConfig.RETENTION_MS,
          "-1",
          TopicConfig.RETENTION_BYTES,
          "-1",
          "min.compaction.lag.ms",
          NEVER,
          "max.compaction.lag.ms",
          NEVER);

  private static final String MAX_MESSAGE_BYTES = "max.message.bytes";

  /**
   * These make a leader refuse every record, and still take the 78 bytes of a transaction's marker.
   * A coordinator never retries a marker that is too large, so its producer would hang on all its
   * topics. The limit alone would let in a record of a few bytes, but Kafka checks it again after
   * compressing, which markers are spared, and no gzip batch is that small. Followers and the log
   * cleaner accept batches above the limit.
   */
  public static final Map<String, String> READ_ONLY =
      Map.of(MAX_MESSAGE_BYTES, "80", "compression.type", "gzip");

  private TemporarySettings() {}

  public static boolean isReadOnly(TopicConfig config) {
    return config.overrides().entrySet().containsAll(READ_ONLY.entrySet());
  }

  /** Also true on a cluster that ignores the rest of {@link #READ_ONLY}. */
  public static boolean hasReadOnlyLimit(TopicConfig config) {
    return Objects.equals(
        READ_ONLY.get(MAX_MESSAGE_BYTES), config.overrides().get(MAX_MESSAGE_BYTES));
  }

  public static @Nullable ReadOnly readOnly(TopicState topic, MarkerSet markers) {
    ReadOnly marker = markers.find(ReadOnly.class, topic.name());
    return marker != null && marker.topicId().equals(topic.id()) ? marker : null;
  }

  /** The marker of a topic that is about to be made read-only, perhaps for the second time. */
  public static ReadOnly makeReadOnly(TopicState topic, TopicConfig config, MarkerSet markers) {
    Map<String, String> own = new HashMap<>(writable(topic, config, markers, Map.of()).overrides());
    own.keySet().retainAll(READ_ONLY.keySet());
    return new ReadOnly(topic.name(), topic.id(), own);
  }

  public static @Nullable SuspendedRetention suspension(TopicState topic, MarkerSet markers) {
    SuspendedRetention marker = markers.find(SuspendedRetention.class, topic.name());
    return marker != null && marker.topicId().equals(topic.id()) ? marker : null;
  }

  /**
   * The marker of a topic that is being closed. An earlier suspension knows the topic's own
   * settings.
   */
  public static SuspendedRetention suspend(
      TopicState topic, TopicConfig config, MarkerSet markers, Instant closedAt) {
    SuspendedRetention earlier = suspension(topic, markers);
    return earlier == null
        ? new SuspendedRetention(topic.name(), topic.id(), replaced(config), closedAt, closedAt)
        : new SuspendedRetention(
            topic.name(), topic.id(), earlier.overrides(), closedAt, earlier.until());
  }

  /** The marker of a topic that is open again: its readers get as long as they were kept out. */
  public static SuspendedRetention reopened(SuspendedRetention marker, Instant now) {
    Instant closedAt = marker.closedAt();
    if (closedAt == null) {
      return marker;
    }
    Instant until =
        now.plus(Collections.max(List.of(LEAST_TIME_TO_READ, Duration.between(closedAt, now))));
    return new SuspendedRetention(
        marker.topic(),
        marker.topicId(),
        marker.overrides(),
        null,
        Collections.max(List.of(until, marker.until())));
  }

  /**
   * The marker after a change of the spec, which leaves the topic with these settings in the end.
   */
  public static SuspendedRetention edited(
      SuspendedRetention marker, TopicConfig eventual, Instant until) {
    return new SuspendedRetention(
        marker.topic(), marker.topicId(), replaced(eventual), marker.closedAt(), until);
  }

  /** The changes that end a suspension. What someone else has set since stays. */
  public static List<SettingChange> undo(SuspendedRetention marker, TopicConfig config) {
    return KEEP_EVERYTHING.entrySet().stream()
        .filter(kept -> kept.getValue().equals(config.overrides().get(kept.getKey())))
        .map(
            kept ->
                new SettingChange(
                    kept.getKey(), kept.getValue(), marker.overrides().get(kept.getKey()), false))
        .toList();
  }

  /** Likewise for a lowered min.insync.replicas. */
  public static List<SettingChange> undo(LoweredMinIsr marker, TopicConfig config) {
    return marker.lowered().equals(config.overrides().get(TopicConfig.MIN_ISR))
        ? List.of(
            new SettingChange(TopicConfig.MIN_ISR, marker.lowered(), marker.declared(), false))
        : List.of();
  }

  /**
   * Likewise for a read-only topic. A former value is written even where it shows, since the broker
   * that showed it may lag.
   */
  public static List<SettingChange> undo(ReadOnly marker, TopicConfig config) {
    return READ_ONLY.keySet().stream()
        .map(
            key ->
                new SettingChange(
                    key, config.overrides().get(key), marker.overrides().get(key), false))
        .filter(
            change ->
                Objects.equals(change.from(), READ_ONLY.get(change.key()))
                    || Objects.equals(change.from(), change.to()))
        .toList();
  }

  /** A topic's settings as they will be once its retention runs again, and it takes writes. */
  public static TopicConfig withRetention(
      TopicState topic, TopicConfig config, MarkerSet markers, Map<String, String> defaults) {
    SuspendedRetention marker = suspension(topic, markers);
    TopicConfig open = writable(topic, config, markers, defaults);
    return marker == null ? open : open.with(undo(marker, open), defaults);
  }

  private static TopicConfig writable(
      TopicState topic, TopicConfig config, MarkerSet markers, Map<String, String> defaults) {
    ReadOnly marker = readOnly(topic, markers);
    return marker == null ? config : config.with(undo(marker, config), defaults);
  }

  /** A topic's settings without any temporary override. */
  public static TopicConfig lasting(
      TopicState topic, TopicConfig config, MarkerSet markers, Map<String, String> defaults) {
    LoweredMinIsr lowered = markers.find(LoweredMinIsr.class, topic.name());
    TopicConfig retaining = withRetention(topic, config, markers, defaults);
    return lowered == null || !lowered.topicId().equals(topic.id())
        ? retaining
        : retaining.with(undo(lowered, retaining), defaults);
  }

  private static Map<String, String> replaced(TopicConfig config) {
    Map<String, String> overrides = new HashMap<>(config.overrides());
    overrides.keySet().retainAll(KEEP_EVERYTHING.keySet());
    return overrides;
  }
}
