package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is recorded of a resource's ownership of its topic.
 *
 * @param topicId the id that it created or adopted; null before that
 * @param keys the settings that it has set
 * @param reported the overrides that its status last showed
 * @param marked whether the topic's owner marker names the resource
 * @param edited whether the spec has changed since the resource was made
 * @param applied whether this very spec was applied before, so that any difference is drift
 */
public record TopicOwnership(
    @Nullable String topicId,
    Set<String> keys,
    Map<String, String> reported,
    boolean marked,
    boolean edited,
    TopicHistory history,
    boolean applied) {
  public static final TopicOwnership NONE = new TopicOwnership(null, Set.of(), Map.of());

  public TopicOwnership(@Nullable String topicId, Set<String> keys, Map<String, String> reported) {
    this(topicId, keys, reported, false, false, TopicHistory.NONE, false);
  }

  /** The same, for a spec of the given generation; null for one that is not applied yet. */
  public TopicOwnership with(TopicHistory known, @Nullable Long generation) {
    return new TopicOwnership(
        topicId, keys, reported, marked, edited, known, known.hasApplied(generation));
  }

  public static TopicOwnership of(KafkaTopicStatus status) {
    return new TopicOwnership(
            status.topicId(),
            Set.copyOf(Objects.requireNonNullElse(status.declaredKeys(), List.of())),
            Objects.requireNonNullElse(status.config(), Map.of()))
        .with(TopicHistory.of(status), null);
  }

  /**
   * Joins the status and the marker: a backup drops the status, and an external cluster has no
   * markers.
   */
  TopicOwnership with(Marker.@Nullable Owner ownMarker, boolean specEdited) {
    if (ownMarker == null) {
      return this;
    }
    Set<String> both = new HashSet<>(keys);
    both.addAll(ownMarker.keys());
    return new TopicOwnership(
        topicId != null ? topicId : ownMarker.topicId(),
        both,
        reported,
        true,
        specEdited,
        history,
        applied);
  }

  /**
   * Whether a topic with these settings was created for an earlier spec of this resource, by an
   * operator that stopped before it could record the id. Its marker was written first, with the
   * keys that the topic got.
   */
  public boolean createdForAnEarlierSpec(TopicConfig config) {
    return topicId == null && marked && edited && config.overrides().keySet().equals(keys);
  }
}
