package dev.castellan.operator.topic.restore;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionCleanupPlanner;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.restore.TargetSettings;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Growth;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kafka.RestoreTargets.Preparation;
import dev.castellan.operator.kafka.RestoreTargets.Prepared;
import dev.castellan.operator.kafka.RestoreTargets.Refused;
import dev.castellan.operator.kafka.RestoreTargets.RestoreId;
import dev.castellan.operator.kafka.RestoreTargets.Target;
import dev.castellan.operator.kafka.RestoreTargets.Waiting;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.topic.deletion.DeletionCleaner;
import dev.castellan.operator.topic.observe.KafkaErrorClassifier;
import dev.castellan.operator.topic.state.TopicControllerState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a restore's targets through three steps, each safe to repeat: mark the name, which keeps
 * clients out; create the topic, or see that it is still empty and change its settings; add its id
 * to the marker. A topic that holds records is never closed to its clients.
 */
public final class TargetPreparer {
  /** For every broker to learn of a marker, and for a write that beat it to be replicated. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(1);

  private final TopicControllerState state;
  private final Clock clock;
  private final DeletionCleaner cleaner;
  private final TargetReleaser releaser;
  private final Map<Restoring, Instant> markedAt = new HashMap<>();

  public TargetPreparer(
      TopicControllerState state, Clock clock, DeletionCleaner cleaner, TargetReleaser releaser) {
    this.state = state;
    this.clock = clock;
    this.cleaner = cleaner;
    this.releaser = releaser;
  }

  public Preparation prepare(RestoreId restore, List<Target> targets) {
    state.markers().refreshIfStale();
    Set<String> names = targets.stream().map(Target::topic).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(state.admin()).read(names, names);
    Optional<String> refusal =
        new TargetChecks(state, restore, reading, clock.instant()).refusal(targets);
    if (refusal.isPresent()) {
      return new Refused(refusal.get());
    }
    List<Target> open = targets.stream().filter(target -> !isPrepared(target)).toList();
    if (open.isEmpty()) {
      return new Prepared();
    }
    // Taken before the records are counted, so that the count is of a time when nobody can write.
    Instant now = clock.instant();
    Optional<Preparation> obstacle =
        open.stream()
            .flatMap(target -> reasonToWait(target, reading).stream())
            .findFirst()
            .<Preparation>map(Waiting::new)
            .or(() -> unlessEmpty(open, reading));
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    if (!mark(restore, open, reading, now)) {
      return new Waiting("The topics are being closed to clients.");
    }
    Map<String, KafkaException> failures = create(open, reading);
    failures.putAll(alter(open, reading));
    return failures.entrySet().stream()
        .findFirst()
        .map(failed -> failure(failed.getKey(), failed.getValue()))
        .orElseGet(Prepared::new);
  }

  private boolean isPrepared(Target target) {
    Restoring marker = state.markers().current().restoring(target.topic());
    return marker != null && marker.topicId() != null;
  }

  private Optional<String> reasonToWait(Target target, TopicReading reading) {
    String topic = target.topic();
    if (Annotations.isTrue(state.cluster(), Annotations.PAUSED)) {
      return Optional.of(
          "The KafkaCluster is paused. Remove its annotation %s.".formatted(Annotations.PAUSED));
    }
    if (reading.gone().contains(topic) || state.markers().current().closed(topic) != null) {
      return cleaner.blocksCreation(topic).map(cause -> "Topic " + topic + " waits. " + cause);
    }
    return reading.configs().containsKey(topic)
        ? Optional.empty()
        : Optional.of("The brokers do not show topic %s yet.".formatted(topic));
  }

  /** A restore counts on starting at offset 0, so records that are gone count too. */
  private Optional<Preparation> unlessEmpty(List<Target> targets, TopicReading reading) {
    List<TopicState> existing =
        targets.stream()
            .map(target -> reading.topics().get(target.topic()))
            .filter(Objects::nonNull)
            .toList();
    Map<String, RecordCount> counts = new RecordCounter(state.admin()).count(existing);
    for (TopicState topic : existing) {
      RecordCount count = counts.getOrDefault(topic.name(), RecordCount.UNKNOWN);
      if (!count.known()) {
        return Optional.of(
            new Waiting("Not every partition of topic %s has a leader.".formatted(topic.name())));
      }
      if (count.written() > 0) {
        releaser.release(markersOf(targets));
        return Optional.of(
            new Refused(
                "Topic %s has been written to, and a restore never mixes its records with others. %s"
                    .formatted(topic.name(), TargetChecks.OTHER_NAME)));
      }
    }
    return Optional.empty();
  }

  /** Returns whether the topics that exist have been closed to clients for long enough. */
  private boolean mark(RestoreId restore, List<Target> targets, TopicReading reading, Instant now) {
    MarkerSet markers = state.markers().current();
    List<Restoring> added = new ArrayList<>();
    for (Target target : targets) {
      if (markers.restoring(target.topic()) == null) {
        TopicState topic = reading.topics().get(target.topic());
        TopicConfig config = reading.configs().get(target.topic());
        Map<String, String> overrides =
            topic == null || config == null
                ? target.settings()
                : TemporarySettings.withRetention(topic, config, markers, Map.of()).overrides();
        added.add(
            new Restoring(
                target.topic(),
                restore.namespace(),
                restore.name(),
                restore.uid(),
                null,
                RestoreTopicSettings.DURING.keySet(),
                TargetSettings.replaced(overrides)));
        state.changed(TopicNames.collisionKey(target.topic()));
      }
    }
    MarkerCache.require(state.markers().put(added));
    markedAt.keySet().retainAll(Set.copyOf(state.markers().current().all(Restoring.class)));
    boolean settled = true;
    for (Restoring marker : markersOf(targets)) {
      Instant since = markedAt.computeIfAbsent(marker, first -> clock.instant());
      settled &= reading.gone().contains(marker.topic()) || now.isAfter(since.plus(SETTLING_TIME));
    }
    return settled;
  }

  private Map<String, KafkaException> create(List<Target> targets, TopicReading reading) {
    Map<String, Create> creates = new HashMap<>();
    for (Target target : targets) {
      if (reading.gone().contains(target.topic())) {
        int replicas = Math.min(target.replicationFactor(), state.brokers().size());
        Map<String, String> settings =
            new HashMap<>(TargetSettings.forNewTopic(target.settings(), replicas));
        settings.putAll(RestoreTopicSettings.DURING);
        int partitions = target.partitions();
        creates.put(
            target.topic(),
            new Create(partitions, partitions, replicas, null, settings, List.of()));
      }
    }
    Map<String, KafkaException> failures = new HashMap<>();
    Map<String, String> ids = new HashMap<>();
    new TopicWriter(state.admin())
        .create(creates, 1)
        .forEach(
            (topic, answer) -> {
              KafkaException failure = answer.failure();
              if (failure != null) {
                failures.put(topic, failure);
              } else {
                state.snapshot.created(topic, answer.orThrow());
                ids.put(topic, answer.orThrow().id());
              }
            });
    confirm(ids);
    return failures;
  }

  private Map<String, KafkaException> alter(List<Target> targets, TopicReading reading) {
    List<SettingChange> during = SettingChange.setting(RestoreTopicSettings.DURING);
    Map<String, List<SettingChange>> changes = new HashMap<>();
    Map<String, Growth> growths = new HashMap<>();
    Map<String, String> ids = new HashMap<>();
    for (Target target : targets) {
      TopicState topic = reading.topics().get(target.topic());
      if (topic != null) {
        ids.put(topic.name(), topic.id());
        changes.put(topic.name(), during);
        int partitions = topic.partitions().size();
        if (partitions < target.partitions()) {
          growths.put(topic.name(), new Growth(partitions, target.partitions(), null));
        }
      }
    }
    TopicWriter writer = new TopicWriter(state.admin());
    Map<String, KafkaException> failures = new HashMap<>(writer.alter(changes, false));
    failures.putAll(writer.grow(growths, false));
    ids.keySet().removeAll(failures.keySet());
    for (String topic : ids.keySet()) {
      TopicConfig before = Objects.requireNonNull(reading.configs().get(topic));
      state.altered(topic, before.with(during, state.defaults()));
    }
    confirm(ids);
    return failures;
  }

  /** The name's tombstone and an earlier suspension of its retention end first. */
  private void confirm(Map<String, String> idsByTopic) {
    MarkerSet markers = state.markers().current();
    List<@Nullable Marker> ended = new ArrayList<>();
    List<Restoring> confirmed = new ArrayList<>();
    idsByTopic.forEach(
        (topic, id) -> {
          Marker.Tombstone tombstone = markers.tombstone(topic);
          if (tombstone != null && DeletionCleanupPlanner.isCleared(tombstone, markers)) {
            ended.add(tombstone);
          }
          ended.add(markers.find(Marker.SuspendedRetention.class, topic));
          confirmed.add(Objects.requireNonNull(markers.restoring(topic)).withTopicId(id));
        });
    MarkerCache.require(state.markers().remove(ended.stream().filter(Objects::nonNull).toList()));
    MarkerCache.require(state.markers().put(confirmed));
  }

  private List<Restoring> markersOf(List<Target> targets) {
    return targets.stream()
        .map(target -> state.markers().current().restoring(target.topic()))
        .filter(Objects::nonNull)
        .toList();
  }

  private static Preparation failure(String topic, KafkaException failure) {
    String message =
        "Kafka did not prepare topic %s: %s".formatted(topic, KafkaResult.explain(failure));
    return KafkaErrorClassifier.of(failure) == null
        ? new Waiting(message + " It is tried again by itself.")
        : new Refused(
            message
                + " Correct that. Or delete this KafkaRestore, apply a KafkaTopic with settings that this cluster takes, and restore into that.");
  }
}
