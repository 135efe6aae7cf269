package dev.castellan.operator.topic.state;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.core.topic.TopicOwnership;
import dev.castellan.core.topic.TopicPlanningInput;
import dev.castellan.core.topic.TopicRequest;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaTopic, with what its controller knows beyond the last status. Steps tell it what happened,
 * and it alone changes that state. Nothing here needs to survive a restart.
 */
public final class TrackedTopic {
  public static final String FINALIZER = "castellan.dev/topic";

  /** Equal for resources whose topic names collide. They are planned together. */
  public final String key;

  public final String topicName;
  public final long arrival;

  private @Nullable String topicId;

  /** The settings that it has set. */
  private Set<String> keys;

  private TopicHistory history;

  /** How many of its partitions are known to have leaders that serve. */
  private int serving;

  /** Until then, work in progress gets no status of its own. */
  private @Nullable Instant quietUntil;

  /** Since when Kafka has failed it, or has shown another id under its name. */
  private @Nullable Instant failingSince;

  /** When its spec last changed, until that has been answered. */
  private @Nullable Instant askedAt;

  private boolean released;

  private boolean clusterPaused;

  private KafkaTopic resource;
  private DesiredTopic desired;
  private @Nullable Refuse refusal;
  private Instant refusedUntil = Instant.MIN;

  public TrackedTopic(
      KafkaTopic resource, DesiredTopic desired, KafkaTopicStatus status, long arrival) {
    this.resource = resource;
    this.desired = desired;
    this.arrival = arrival;
    topicName = resource.topicName();
    key = TopicNames.collisionKey(topicName);
    topicId = status.topicId();
    history = TopicHistory.of(status);
    keys = Set.copyOf(Objects.requireNonNullElse(status.declaredKeys(), List.of()));
    boolean ready = Condition.holding(status.conditions(), Condition.READY).isPresent();
    serving = ready && status.partitions() != null ? status.partitions() : 0;
  }

  public static boolean hasFinalizer(KafkaTopic resource) {
    return resource.getMetadata().getFinalizers().contains(FINALIZER);
  }

  public TopicPhase phase() {
    if (released) {
      return TopicPhase.RELEASED;
    } else if (!hasFinalizer(resource)) {
      return TopicPhase.NO_FINALIZER;
    } else if (isDeleting()) {
      return TopicPhase.DELETING;
    } else if (topicId == null) {
      return TopicPhase.PENDING;
    }
    return serving > 0 ? TopicPhase.SERVING : TopicPhase.WAITING_FOR_LEADERS;
  }

  public @Nullable String topicId() {
    return topicId;
  }

  public Set<String> keys() {
    return keys;
  }

  public TopicHistory history() {
    return history;
  }

  public int servingPartitions() {
    return serving;
  }

  public boolean clusterPaused() {
    return clusterPaused;
  }

  public boolean isFailing() {
    return failingSince != null;
  }

  public boolean awaitsAnswer() {
    return askedAt != null;
  }

  public KafkaTopic resource() {
    return resource;
  }

  public DesiredTopic desired() {
    return desired;
  }

  public String namespace() {
    return resource.getMetadata().getNamespace();
  }

  public String name() {
    return resource.getMetadata().getName();
  }

  public boolean isDeleting() {
    return resource.isMarkedForDeletion();
  }

  public boolean paused() {
    return clusterPaused || Annotations.isTrue(resource, Annotations.PAUSED);
  }

  public boolean owns(@Nullable TopicState topic) {
    return topic != null && topic.id().equals(topicId);
  }

  /** Whether it would take its topic if that were closed. */
  boolean asksFor(String topic) {
    return topicName.equals(topic)
        && !isDeleting()
        && !resource.onlyRequests()
        && history.mayBringBack(desired.acknowledgedLoss());
  }

  /** It has created, adopted or restored this topic. */
  public void acquired(String id, Set<String> declaredKeys) {
    topicId = id;
    keys = declaredKeys;
    serving = 0;
  }

  public void settingsWritten(Set<String> declaredKeys) {
    keys = declaredKeys;
  }

  /** Kafka has accepted all of a decision's changes. */
  public void written(TopicDecision decision) {
    applied(decision);
    failingSince = null;
    quietUntil = null;
  }

  /** Its topic needs no write to match this generation of the spec. */
  public void matches(TopicState topic, TopicDecision decision) {
    topicId = topic.id();
    keys =
        decision instanceof TopicDecision.Update update ? update.keys() : desired.config().keySet();
    applied(decision);
  }

  /** A refused resource keeps the topic that its marker or status names, unless another has it. */
  public void refused(Refuse refusal, TopicOwnership ownership, TopicPlanningInput observed) {
    if (observed.nameConflict() == null) {
      topicId = ownership.topicId();
    }
    TopicState topic = observed.topic();
    if (refusal.reason() == Reason.NAME_CONFLICT && topic != null && topicId == null) {
      history = history.inConflictWith(topic.id());
    }
  }

  public void leadersServe(int partitions) {
    serving = partitions;
  }

  public void progressed() {
    failingSince = null;
  }

  /** Status has the final answer. Returns when the edit that it answers was seen, if any was. */
  public @Nullable Instant answered(Reason reason) {
    Instant asked = askedAt;
    askedAt = null;
    quietUntil = null;
    failingSince = reason == Reason.TOPIC_LOST ? failingSince : null;
    return asked;
  }

  public void release() {
    released = true;
  }

  public void edited(Instant now) {
    askedAt = Objects.requireNonNullElse(askedAt, now);
  }

  public void followCluster(KafkaCluster cluster) {
    clusterPaused = Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  public boolean hasQuietPeriod() {
    return quietUntil != null;
  }

  /** Starts the quiet period, unless it has begun. Returns its end, or null once it is over. */
  public @Nullable Instant quietPeriod(Instant now, Duration length) {
    quietUntil = Objects.requireNonNullElse(quietUntil, now.plus(length));
    return now.isBefore(quietUntil) ? quietUntil : null;
  }

  private void applied(TopicDecision decision) {
    history =
        history.applied(
            resource.getMetadata().getGeneration(),
            decision instanceof TopicDecision.Update update ? update.approval() : null);
  }

  public TopicRequest asRequest(KafkaTopicStatus status) {
    return new TopicRequest(
        resource,
        desired,
        new TopicOwnership(topicId, keys, Objects.requireNonNullElse(status.config(), Map.of()))
            .with(history, resource.getMetadata().getGeneration()),
        arrival);
  }

  /** Takes a newer copy, and returns whether it differs in more than its status. */
  public boolean update(KafkaTopic newer, Function<KafkaTopic, DesiredTopic> reader) {
    KafkaTopic older = resource;
    resource = newer;
    boolean changed =
        !Objects.equals(older.getMetadata().getGeneration(), newer.getMetadata().getGeneration())
            || !Objects.equals(
                older.getMetadata().getAnnotations(), newer.getMetadata().getAnnotations())
            || TrackedTopic.hasFinalizer(older) != TrackedTopic.hasFinalizer(newer)
            || older.isMarkedForDeletion() != newer.isMarkedForDeletion();
    if (changed) {
      desired = reader.apply(newer);
      refusal = null;
    }
    return changed;
  }

  /** Kafka has refused this spec, and need not be asked again for a while. */
  public void rememberRefusal(Refuse refusal, Instant until) {
    this.refusal = refusal;
    refusedUntil = until;
  }

  void forgetRefusal() {
    refusal = null;
  }

  public @Nullable Refuse refusal(Instant now) {
    return now.isBefore(refusedUntil) ? refusal : null;
  }

  /** Notes that a failure lasts, and returns for how long it has. */
  public Duration failingFor(Instant now) {
    failingSince = Objects.requireNonNullElse(failingSince, now);
    return Duration.between(failingSince, now);
  }
}
