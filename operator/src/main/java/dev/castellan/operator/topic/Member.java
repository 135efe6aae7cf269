package dev.castellan.operator.topic;

import dev.castellan.core.topic.Claim;
import dev.castellan.core.topic.Contender;
import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kube.ResourceCache;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaTopic in its cluster's loop, with what the loop knows beyond the last status. Nothing here
 * needs to survive a restart.
 */
final class Member {
  /**
   * Equal for all resources that cannot have their topics side by side. They are planned together.
   */
  final String key;

  final String topicName;
  final long arrival;

  @Nullable String topicId;

  /** The settings that it has set. */
  Set<String> keys;

  TopicHistory history;

  /** How many of its partitions are known to have leaders that serve. */
  int serving;

  /** Until then, work in progress gets no status of its own. */
  @Nullable Instant quietUntil;

  /** Since when Kafka has failed it, or has shown another id under its name. */
  @Nullable Instant troubledSince;

  /** When its spec last changed, until that has been answered. */
  @Nullable Instant askedAt;

  /** Its deletion is settled and its finalizer is on the way out. */
  boolean released;

  boolean clusterPaused;

  private KafkaTopic resource;
  private DesiredTopic desired;
  private @Nullable Refuse refusal;
  private Instant refusedUntil = Instant.MIN;

  Member(KafkaTopic resource, DesiredTopic desired, KafkaTopicStatus status, long arrival) {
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

  static String idOf(KafkaTopic resource) {
    return ResourceCache.idOf(resource);
  }

  KafkaTopic resource() {
    return resource;
  }

  DesiredTopic desired() {
    return desired;
  }

  String namespace() {
    return resource.getMetadata().getNamespace();
  }

  String name() {
    return resource.getMetadata().getName();
  }

  boolean leaving() {
    return resource.isMarkedForDeletion();
  }

  boolean paused() {
    return clusterPaused || Annotations.isTrue(resource, Annotations.PAUSED);
  }

  boolean owns(@Nullable TopicState topic) {
    return topic != null && topic.id().equals(topicId);
  }

  /** Whether it would take its topic if that were closed. */
  boolean asksFor(String topic) {
    return topicName.equals(topic)
        && !leaving()
        && !resource.onlyRequests()
        && history.mayBringBack(desired.acknowledgedLoss());
  }

  /** Takes note that Kafka has been given what this generation of the spec asks for. */
  void applied(TopicDecision decision) {
    history =
        history.applied(
            resource.getMetadata().getGeneration(),
            decision instanceof TopicDecision.Update update ? update.approval() : null);
  }

  Contender asContender(KafkaTopicStatus status) {
    return new Contender(
        resource,
        desired,
        new Claim(topicId, keys, Objects.requireNonNullElse(status.config(), Map.of()))
            .with(history, resource.getMetadata().getGeneration()),
        arrival);
  }

  /** Takes a newer copy, and returns whether it differs in more than its status. */
  boolean update(KafkaTopic newer, Function<KafkaTopic, DesiredTopic> reader) {
    KafkaTopic older = resource;
    resource = newer;
    boolean changed =
        !Objects.equals(older.getMetadata().getGeneration(), newer.getMetadata().getGeneration())
            || !Objects.equals(
                older.getMetadata().getAnnotations(), newer.getMetadata().getAnnotations())
            || Finalizer.isOn(older) != Finalizer.isOn(newer)
            || older.isMarkedForDeletion() != newer.isMarkedForDeletion();
    if (changed) {
      desired = reader.apply(newer);
      refusal = null;
    }
    return changed;
  }

  /** Kafka has refused this spec, and need not be asked again for a while. */
  void refused(Refuse refusal, Instant until) {
    this.refusal = refusal;
    refusedUntil = until;
  }

  void forgetRefusal() {
    refusal = null;
  }

  @Nullable Refuse refusal(Instant now) {
    return now.isBefore(refusedUntil) ? refusal : null;
  }

  /** Notes that trouble lasts, and returns for how long it has. */
  Duration troubledFor(Instant now) {
    troubledSince = Objects.requireNonNullElse(troubledSince, now);
    return Duration.between(troubledSince, now);
  }
}
