package dev.castellan.operator.topic.observe;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges what the poller reads into the controller's state, on the controller's thread, notes which
 * topics that changes, and knows whether the cluster answers.
 */
public final class MetadataUpdateHandler {
  private static final Logger LOG = LoggerFactory.getLogger(MetadataUpdateHandler.class);

  /** A shorter failure is not worth rewriting every topic's status for. */
  private static final Duration OUTAGE_TIMEOUT = Duration.ofSeconds(5);

  private final Clock clock;

  private final TopicControllerState state;

  /** The keys whose status may not be Ready. Only reconciling them changes that. */
  private Set<String> maybeUnready = new HashSet<>();

  private boolean seen;
  private boolean polled;
  private boolean touched;
  private @Nullable Instant failingSince;
  private @Nullable String outage;
  private Reason outageReason = Reason.CLUSTER_UNAVAILABLE;

  public MetadataUpdateHandler(Clock clock, TopicControllerState state) {
    this.clock = clock;

    this.state = state;
  }

  /** Whether there is anything to go by: a reading, or a lasting failure to get one. */
  public boolean hasResult() {
    return seen || outage != null;
  }

  /** Why the cluster does not answer, for status; null while it does. */
  public @Nullable String outage() {
    return outage;
  }

  /** The reason that goes with {@link #outage}. */
  public Reason outageReason() {
    return outageReason;
  }

  /** Whether a reading has come since the last call. */
  public boolean takePolled() {
    boolean was = polled;
    polled = false;
    return was;
  }

  /** Whether all topics have been read, or any worked on, since {@link #clearTouched}. */
  public boolean topicsTouched() {
    return touched;
  }

  public void clearTouched() {
    touched = false;
  }

  /** Takes note of the keys that a batch is about to work on. */
  public void reconciling(List<String> keys) {
    maybeUnready.addAll(keys);
    touched |= !keys.isEmpty();
  }

  MetadataPoller.Scope scope() {
    Map<String, TopicState> known = new HashMap<>();
    state.snapshot.topics().forEach(topic -> known.put(topic.name(), topic));
    Map<String, TopicConfig> managed = new HashMap<>();
    for (TrackedTopic tracked : state.index.all()) {
      TopicConfig config = state.snapshot.config(tracked.topicName);
      if (config != null) {
        managed.put(tracked.topicName, config);
      }
    }
    return new MetadataPoller.Scope(state.cluster(), known, managed);
  }

  /** While a large cluster is calm, a poll reads the brokers and no topics. */
  void polled(
      List<Broker> brokers, @Nullable BrokerDefaults defaults, @Nullable TopicReading topics) {
    if (outage != null) {
      LOG.info("Kafka answers again");
      state.allChanged();
    }
    outage = null;
    failingSince = null;
    seen = true;
    polled = true;
    state.update(brokers, defaults);
    if (topics != null) {
      touched = true;
      merge(topics);
      state.snapshot.prune();
    }
    markUnreadyTopics();
  }

  void merge(TopicReading topics) {
    state.snapshot.merge(topics).forEach(this::markChanged);
  }

  void failed(Instant since, String cause) {
    failingSince = Objects.requireNonNullElse(failingSince, since);
    // The first cause stays, since Kafka words one failure in many ways and each would rewrite
    // every status.
    boolean sameKind =
        outage != null
            && outageReason == Reason.CLUSTER_UNAVAILABLE
            && (cause.startsWith("Timed out")
                || cause.startsWith("Call(")
                || outage.contains(cause));
    if (!sameKind && !clock.instant().isBefore(failingSince.plus(OUTAGE_TIMEOUT))) {
      outage =
          "KafkaCluster %s does not answer: %s This goes on by itself when it does; the cluster's status may say more."
              .formatted(state.key, cause);
      outageReason = Reason.CLUSTER_UNAVAILABLE;
      LOG.warn("Kafka does not answer: {}", cause);
      state.allChanged();
    }
  }

  /** The cluster answers, but its topics cannot be managed. */
  void unsupported(String cause) {
    failingSince = null;
    String message = "KafkaCluster %s is not supported. %s".formatted(state.key, cause);
    if (!message.equals(outage)) {
      outage = message;
      outageReason = Reason.NOT_SUPPORTED;
      state.allChanged();
    }
  }

  void polledGroups(GroupReading groups) {
    // While a coordinator is away, its groups have not gone. Groups that the operator may not see
    // do not make a reading incomplete.
    if (!groups.complete()) {
      return;
    }
    GroupReading before = state.groups().orElse(null);
    state.update(groups);
    if (before == null) {
      state.index.all().stream()
          .filter(tracked -> state.status(tracked).consumerGroups() != null)
          .forEach(tracked -> state.changed(tracked.key));
      groups.byTopic().keySet().forEach(this::markChanged);
    } else {
      Stream.concat(groups.byTopic().keySet().stream(), before.byTopic().keySet().stream())
          .filter(topic -> !before.of(topic).equals(groups.of(topic)))
          .forEach(this::markChanged);
    }
  }

  private void markChanged(String topic) {
    String key = TopicNames.collisionKey(topic);
    if (!state.index.withKey(key).isEmpty()) {
      state.changed(key);
    }
  }

  /** A topic may be unready because of brokers, markers, or other topics of its tenant. */
  private void markUnreadyTopics() {
    Set<String> changed = state.tenancies.refresh(state.cluster(), state.index.namespaces());
    if (!changed.isEmpty()) {
      state.index.all().stream()
          .filter(tracked -> changed.contains(tracked.namespace()))
          .forEach(tracked -> state.changed(tracked.key));
    }
    Set<String> stillUnready = new HashSet<>();
    for (TrackedTopic tracked : state.index.withKeys(List.copyOf(maybeUnready))) {
      boolean unready = state.readyCondition(tracked).filter(ready -> !ready.holds()).isPresent();
      if (unready) {
        state.changed(tracked.key);
      }
      if (unready || tracked.isDeleting()) {
        stillUnready.add(tracked.key);
      }
    }
    maybeUnready = stillUnready;
  }
}
