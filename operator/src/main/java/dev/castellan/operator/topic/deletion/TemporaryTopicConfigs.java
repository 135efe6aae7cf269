package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.LoweredMinIsr;
import dev.castellan.core.marker.Marker.ReadOnly;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;

/**
 * Suspends the retention of closed topics, and puts temporary settings back when their time is
 * over. The marker is written before a setting and removed after it, so every step is safe to
 * repeat.
 */
final class TemporaryTopicConfigs {
  private final DeletionContext context;
  private final Clock clock;
  private final LeaderLease lease;

  /** The ids of the closed topics that this process knows to keep everything. */
  private final Set<String> suspended = new HashSet<>();

  TemporaryTopicConfigs(DeletionContext context, Clock clock, LeaderLease lease) {
    this.context = context;
    this.clock = clock;
    this.lease = lease;
  }

  /** Returns the topics whose retention may still run, each with the cause. */
  Map<Closed, String> suspendRetention(Collection<Closed> topics) {
    Set<String> names = topics.stream().map(Closed::topic).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(context.admin()).read(names, names);
    Map<Closed, String> failures = new HashMap<>();
    List<SuspendedRetention> markers = new ArrayList<>();
    Map<String, List<SettingChange>> changes = new HashMap<>();
    for (Closed closed : topics) {
      TopicState topic = reading.topics().get(closed.topic());
      TopicConfig config = reading.configs().get(closed.topic());
      if (topic == null || config == null || !topic.id().equals(closed.topicId())) {
        failures.put(closed, "Kafka did not give the topic's settings.");
      } else {
        markers.add(
            TemporarySettings.suspend(
                topic, config, context.markers().current(), closed.closedAt()));
        changes.put(topic.name(), SettingChange.setting(TemporarySettings.KEEP_EVERYTHING));
      }
    }
    MarkerCache.require(context.markers().put(markers));
    Map<String, KafkaException> refused = alter(changes, reading);
    for (Closed closed : topics) {
      KafkaException failure = refused.get(closed.topic());
      if (failure != null) {
        failures.put(
            closed, "Kafka did not suspend the topic's retention: " + KafkaResult.explain(failure));
      } else if (!failures.containsKey(closed)) {
        suspended.add(closed.topicId());
      }
    }
    return failures;
  }

  /**
   * Suspends what an earlier release closed, and starts the time to read a topic that is open
   * again.
   */
  void followClosedTopics() {
    MarkerSet markers = context.markers().current();
    List<Closed> closed =
        markers.all(Closed.class).stream().filter(one -> !one.isPlaceholder()).toList();
    suspended.retainAll(closed.stream().map(Closed::topicId).collect(Collectors.toSet()));
    List<Closed> unchecked =
        closed.stream().filter(one -> !suspended.contains(one.topicId())).toList();
    if (!unchecked.isEmpty()) {
      suspendRetention(unchecked);
    }
    Instant now = clock.instant();
    List<SuspendedRetention> reopened =
        markers.all(SuspendedRetention.class).stream()
            .filter(one -> one.closedAt() != null && markers.closed(one.topic()) == null)
            .map(one -> TemporarySettings.reopened(one, now))
            .toList();
    MarkerCache.require(context.markers().put(reopened));
  }

  /** Lets retention run again where its time has come, and forgets the topics that are gone. */
  void resumeRetention() {
    MarkerSet markers = context.markers().current();
    Instant now = clock.instant();
    List<SuspendedRetention> due =
        markers.all(SuspendedRetention.class).stream()
            .filter(one -> markers.closed(one.topic()) == null)
            .filter(
                one ->
                    (one.closedAt() == null && !now.isBefore(one.until()))
                        || markers.find(Marker.Deleted.class, one.topicId()) != null)
            .toList();
    if (!due.isEmpty() && lease.confirm()) {
      putBack(due, SuspendedRetention::topicId, TemporarySettings::undo, topic -> true);
    }
  }

  /** Leaves alone the topics for which further moves of replicas are about to start. */
  void restoreMinIsr(Predicate<String> movesUnderWay) {
    List<LoweredMinIsr> due =
        context.markers().current().all(LoweredMinIsr.class).stream()
            .filter(one -> !movesUnderWay.test(one.topic()))
            .toList();
    if (!due.isEmpty()) {
      putBack(
          due,
          LoweredMinIsr::topicId,
          TemporarySettings::undo,
          topic -> topic.count(Partition::moving) == 0);
    }
  }

  void allowWrites(List<ReadOnly> topics) {
    if (!topics.isEmpty() && lease.confirm()) {
      putBack(topics, ReadOnly::topicId, TemporarySettings::undo, topic -> true);
    }
  }

  private <M extends Marker> void putBack(
      List<M> markers,
      Function<M, String> topicId,
      BiFunction<M, TopicConfig, List<SettingChange>> undo,
      Predicate<TopicState> ready) {
    Set<String> names = markers.stream().map(Marker::subject).collect(Collectors.toSet());
    TopicReading reading = new TopicReader(context.admin()).read(names, names);
    List<M> done = new ArrayList<>();
    Map<String, List<SettingChange>> changes = new HashMap<>();
    for (M marker : markers) {
      TopicState topic = reading.topics().get(marker.subject());
      TopicConfig config = reading.configs().get(marker.subject());
      if (topic == null
          ? reading.gone().contains(marker.subject())
          : !topic.id().equals(topicId.apply(marker))) {
        done.add(marker);
      } else if (topic != null && config != null && ready.test(topic)) {
        changes.put(topic.name(), undo.apply(marker, config));
        done.add(marker);
      }
    }
    changes.values().removeIf(List::isEmpty);
    Map<String, KafkaException> failures = alter(changes, reading);
    // A cluster that refused the temporary settings also refuses to undo them.
    changes.forEach(
        (topic, undone) -> {
          KafkaException failure = failures.get(topic);
          TopicConfig config = Objects.requireNonNull(reading.configs().get(topic));
          if (failure != null
              && KafkaResult.isRefusal(failure)
              && undone.stream().allMatch(change -> change.isIn(config))) {
            failures.remove(topic);
          }
        });
    done.removeIf(marker -> failures.containsKey(marker.subject()));
    context.markers().remove(done);
    if (!failures.isEmpty()) {
      throw failures.values().iterator().next();
    }
  }

  Map<String, KafkaException> alter(
      Map<String, List<SettingChange>> changes, TopicReading reading) {
    Map<String, KafkaException> failures = new TopicWriter(context.admin()).alter(changes, false);
    for (String topic : changes.keySet()) {
      if (!failures.containsKey(topic)) {
        TopicConfig before = Objects.requireNonNull(reading.configs().get(topic));
        context.altered(
            topic, before.with(changes.getOrDefault(topic, List.of()), context.defaults()));
      }
    }
    return failures;
  }
}
