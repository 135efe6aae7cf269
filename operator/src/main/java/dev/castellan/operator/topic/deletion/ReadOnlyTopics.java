package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionDecision.Wait;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.marker.Marker.ReadOnly;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;

/**
 * Keeps an external cluster's topics from taking records between the last check of the backup and
 * their deletion. The KafkaCluster's finalizer is written first, then the marker with the former
 * settings, then the settings; they are undone in the opposite order.
 */
final class ReadOnlyTopics {
  /** Without its KafkaCluster, nothing would let a topic take writes again. */
  static final String FINALIZER = "castellan.dev/read-only-topics";

  /** How long a deleted KafkaCluster waits. Its login may have gone with its namespace. */
  private static final Duration RELEASE_TIMEOUT = Duration.ofMinutes(3);

  /** A broker can lag behind the controller, but not each one that is asked for this long. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private static final Duration RETRY_AFTER_REFUSAL = Duration.ofMinutes(1);

  /** So many markers fit in the ConfigMap, beside those of restores. */
  private static final int MOST_AT_ONCE = 500;

  /** A deletion that waits for these is still under way, and Kafka may yet carry it out. */
  private static final Set<Reason> UNDER_WAY =
      Set.of(Reason.WAITING_FOR_BACKUP, Reason.CLUSTER_UNAVAILABLE);

  private record Refusal(String cause, Instant retryAt) {}

  private final DeletionContext context;
  private final KubernetesClient client;
  private final Clock clock;
  private final EventRecorder events;
  private final LeaderLease lease;
  private final TemporaryTopicConfigs overrides;
  private final DeletionBackupCheck backup;

  /** By topic id, since when Kafka has accepted the settings without showing them. */
  private final Map<String, Instant> unconfirmedSince = new HashMap<>();

  /** By topic id. */
  private final Map<String, Refusal> refusals = new HashMap<>();

  ReadOnlyTopics(
      DeletionContext context,
      KubernetesClient client,
      Clock clock,
      EventRecorder events,
      LeaderLease lease,
      TemporaryTopicConfigs overrides,
      DeletionBackupCheck backup) {
    this.context = context;
    this.client = client;
    this.clock = clock;
    this.events = events;
    this.lease = lease;
    this.overrides = overrides;
    this.backup = backup;
  }

  /** By topic name, the waits of those that still take writes, or whose records the store lacks. */
  Map<String, Wait> awaitLastRecords(List<DeletionRequest> deletions) {
    Instant now = clock.instant();
    refusals.values().removeIf(refusal -> !now.isBefore(refusal.retryAt()));
    Set<String> names = topicsOf(deletions);
    TopicReading reading = new TopicReader(context.admin()).read(names, names);
    Map<String, Wait> waiting = new HashMap<>();
    Map<TopicState, String> lastCheck = new HashMap<>();
    List<TopicState> open = new ArrayList<>();
    for (DeletionRequest one : deletions) {
      TopicState topic = one.existingTopic();
      TopicState live = reading.topics().get(topic.name());
      TopicConfig config = reading.configs().get(topic.name());
      if (live == null || config == null || !live.id().equals(topic.id())) {
        waiting.put(
            topic.name(),
            DeletionBackupCheck.waitBecause("Kafka did not give the topic's settings."));
        continue;
      }
      if (TemporarySettings.isReadOnly(config)) {
        unconfirmedSince.remove(topic.id());
        lastCheck.put(topic, "It is read-only. ");
        continue;
      }
      if (now.isAfter(unconfirmedSince.getOrDefault(topic.id(), now).plus(PATIENCE))) {
        refused(topic, "The cluster accepts the change, but ignores it.");
      }
      Refusal refusal = refusals.get(topic.id());
      if (refusal == null) {
        open.add(topic);
        waiting.put(topic.name(), DeletionBackupCheck.waitBecause("It is being made read-only."));
      } else if (one.has(Annotations.PRODUCERS_STOPPED)) {
        lastCheck.put(topic, "");
      } else {
        waiting.put(topic.name(), notSupported(refusal));
      }
    }
    backup.startOver(open);
    makeReadOnly(open, reading);
    Map<String, String> causes = backup.incomplete(lastCheck.keySet());
    lastCheck.forEach(
        (topic, state) -> {
          String cause = causes.get(topic.name());
          if (cause != null) {
            waiting.put(topic.name(), DeletionBackupCheck.waitBecause(state + cause));
          }
        });
    return waiting;
  }

  /** Lets the topics take writes whose deletion is called off, or waits for something else. */
  void follow(Map<DeletionRequest, DeletionDecision> decisions) {
    List<ReadOnly> staying = new ArrayList<>();
    decisions.forEach(
        (request, decision) -> {
          TopicState topic = request.topic();
          ReadOnly marker = topic == null ? null : TemporarySettings.readOnly(topic, markers());
          boolean underWay =
              decision instanceof DeletionDecision.Recheck
                  || (decision instanceof Wait wait && UNDER_WAY.contains(wait.reason()));
          if (marker != null && !underWay) {
            staying.add(marker);
          }
        });
    reopen(staying);
  }

  /** Likewise for those whose resource has gone, as when its finalizer was removed by hand. */
  void reopenAbandoned() {
    List<ReadOnly> all = markers().all(ReadOnly.class);
    if (!all.isEmpty()) {
      Set<String> pending = topicsOf(context.pendingDeletions());
      reopen(all.stream().filter(marker -> !pending.contains(marker.topic())).toList());
    }
  }

  /** For topics that were deleted. */
  void forget(List<String> topics) {
    context
        .markers()
        .remove(
            topics.stream()
                .map(topic -> markers().find(ReadOnly.class, topic))
                .filter(Objects::nonNull)
                .toList());
  }

  /** Removes the KafkaCluster's finalizer once no topic is read-only, or its time is over. */
  void releaseCluster() {
    KafkaCluster cluster = context.cluster();
    if (!cluster.hasFinalizer(FINALIZER)) {
      return;
    }
    List<ReadOnly> left = markers().all(ReadOnly.class);
    boolean overdue =
        cluster.isMarkedForDeletion()
            && Instant.parse(cluster.getMetadata().getDeletionTimestamp())
                .plus(RELEASE_TIMEOUT)
                .isBefore(clock.instant());
    if (overdue || (left.isEmpty() && context.markers().wereRead())) {
      left.forEach(marker -> events.warning(cluster, "TopicLeftReadOnly", howToUndo(marker)));
      editCluster(live -> live.removeFinalizer(FINALIZER));
    }
  }

  private void makeReadOnly(List<TopicState> open, TopicReading reading) {
    int room = MOST_AT_ONCE - markers().all(ReadOnly.class).size();
    List<ReadOnly> marked = new ArrayList<>();
    Map<String, List<SettingChange>> changes = new HashMap<>();
    for (TopicState topic : open) {
      if (TemporarySettings.readOnly(topic, markers()) != null || room-- > 0) {
        TopicConfig config = Objects.requireNonNull(reading.configs().get(topic.name()));
        marked.add(TemporarySettings.makeReadOnly(topic, config, markers()));
        changes.put(topic.name(), SettingChange.setting(TemporarySettings.READ_ONLY));
      }
    }
    if (marked.isEmpty()) {
      return;
    }
    if (!lease.confirm()) {
      throw new KafkaException(TopicDeleter.LEASE_IN_DOUBT);
    }
    editCluster(live -> live.addFinalizer(FINALIZER));
    MarkerCache.require(context.markers().put(marked));
    Map<String, KafkaException> failures = overrides.alter(changes, reading);
    for (TopicState topic : open) {
      KafkaException failure = failures.get(topic.name());
      if (failure != null && KafkaResult.isRefusal(failure)) {
        refused(topic, KafkaResult.explain(failure));
      } else if (failure != null) {
        throw failure;
      } else if (changes.containsKey(topic.name())) {
        unconfirmedSince.putIfAbsent(topic.id(), clock.instant());
      }
    }
  }

  private void reopen(List<ReadOnly> topics) {
    topics.forEach(marker -> unconfirmedSince.remove(marker.topicId()));
    overrides.allowWrites(topics);
  }

  private void refused(TopicState topic, String cause) {
    unconfirmedSince.remove(topic.id());
    refusals.put(topic.id(), new Refusal(cause, clock.instant().plus(RETRY_AFTER_REFUSAL)));
  }

  private void editCluster(Consumer<KafkaCluster> edit) {
    client
        .resources(KafkaCluster.class)
        .inNamespace(context.cluster().getMetadata().getNamespace())
        .withName(context.cluster().getMetadata().getName())
        .accept(edit);
  }

  private MarkerSet markers() {
    return context.markers().current();
  }

  private static Set<String> topicsOf(Collection<DeletionRequest> deletions) {
    return deletions.stream().map(DeletionRequest::topicName).collect(Collectors.toSet());
  }

  private static Wait notSupported(Refusal refusal) {
    return new Wait(
        Reason.NOT_SUPPORTED,
        ("A record written during the deletion would be in no backup, since the topic cannot be made read-only"
                + " through max.message.bytes and compression.type. %s Allow that change, or stop the producers and"
                + " set the annotation %s=true. To keep the topic, set spec.deletionPolicy: Retain.")
            .formatted(refusal.cause(), Annotations.PRODUCERS_STOPPED),
        null);
  }

  private static String howToUndo(ReadOnly marker) {
    return "Topic %s may still refuse writes, since Kafka did not take its former settings back. With kafka-configs.sh, %s."
        .formatted(
            marker.topic(),
            TemporarySettings.READ_ONLY.keySet().stream()
                .sorted()
                .map(key -> new SettingChange(key, null, marker.overrides().get(key), false))
                .map(SettingChange::describe)
                .collect(Collectors.joining(" and ")));
  }
}
