package dev.castellan.operator.topic.restore;

import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.restore.TargetSettings;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.operator.kafka.RestoreTargets.RestoreId;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.topic.state.TopicControllerState;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a restore's targets their settings back, and opens them. The marker goes last, so every
 * step is safe to repeat.
 */
public final class TargetReleaser {
  private static final Logger LOG = LoggerFactory.getLogger(TargetReleaser.class);
  private static final Duration ORPHAN_CHECK = Duration.ofMinutes(1);

  private final TopicControllerState state;
  private final Clock clock;
  private final Predicate<RestoreId> exists;
  private Instant nextOrphanCheck = Instant.MIN;

  /**
   * @param exists asks the API server whether a KafkaRestore is still there
   */
  public TargetReleaser(TopicControllerState state, Clock clock, Predicate<RestoreId> exists) {
    this.state = state;
    this.clock = clock;
    this.exists = exists;
  }

  /** Throws unless all of the restore's topics are open afterwards. */
  public void release(RestoreId restore) {
    state.markers().refreshIfStale();
    release(byRestore().getOrDefault(restore, List.of()));
  }

  /** Opens the topics of restores that are gone, as when a finalizer was removed by hand. */
  public void releaseOrphans() {
    Map<RestoreId, List<Restoring>> restores = byRestore();
    if (restores.isEmpty() || clock.instant().isBefore(nextOrphanCheck)) {
      return;
    }
    nextOrphanCheck = clock.instant().plus(ORPHAN_CHECK);
    try {
      restores.keySet().stream().filter(exists.negate()).forEach(this::release);
    } catch (KafkaException | KubernetesClientException failure) {
      LOG.warn("Could not open the topics of restores that are gone: {}", failure.toString());
    }
  }

  private Map<RestoreId, List<Restoring>> byRestore() {
    return state.markers().current().all(Restoring.class).stream()
        .collect(
            Collectors.groupingBy(one -> new RestoreId(one.namespace(), one.name(), one.uid())));
  }

  void release(List<Restoring> markers) {
    if (markers.isEmpty()) {
      return;
    }
    Set<String> names = markers.stream().map(Restoring::topic).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(state.admin()).read(names, names);
    List<SuspendedRetention> suspensions = new ArrayList<>();
    Map<String, List<SettingChange>> changes = new HashMap<>();
    for (Restoring marker : markers) {
      TopicState topic = reading.topics().get(marker.topic());
      TopicConfig config = reading.configs().get(marker.topic());
      if (config == null && !reading.gone().contains(marker.topic())) {
        throw new KafkaException("The brokers do not show topic %s.".formatted(marker.topic()));
      }
      if (topic == null || config == null) {
        continue;
      }
      if (topic.id().equals(marker.topicId())) {
        suspensions.add(TargetSettings.suspension(marker, topic.id(), clock.instant()));
        changes.put(topic.name(), TargetSettings.undo(marker, true));
      } else if (marker.topicId() == null
          && RestoreTopicSettings.underRestore(config.overrides())) {
        boolean suspended = TemporarySettings.suspension(topic, state.markers().current()) != null;
        changes.put(topic.name(), TargetSettings.undo(marker, suspended));
      }
    }
    MarkerCache.require(state.markers().put(suspensions));
    Map<String, KafkaException> failures = new TopicWriter(state.admin()).alter(changes, false);
    if (!failures.isEmpty()) {
      throw failures.values().iterator().next();
    }
    changes.forEach(
        (topic, undone) -> {
          TopicConfig before = Objects.requireNonNull(reading.configs().get(topic));
          state.altered(topic, before.with(undone, state.defaults()));
        });
    MarkerCache.require(state.markers().remove(markers));
    names.forEach(topic -> state.changed(TopicNames.collisionKey(topic)));
  }
}
