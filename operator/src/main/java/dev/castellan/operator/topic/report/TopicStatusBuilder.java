package dev.castellan.operator.topic.report;

import dev.castellan.core.model.GroupUse;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.crds.topic.KafkaTopicStatus.ConsumerGroup;
import dev.castellan.crds.topic.KafkaTopicStatus.PartitionState;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.topic.state.TopicOwnerIndex;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the status of KafkaTopics, and hands it to the one writer. */
public record TopicStatusBuilder(
    Clock clock, StatusWriter writer, TopicOwnerIndex owners, ReasonGauges counts) {
  private static final int MAX_PARTITIONS = 64;
  private static final int MAX_GROUPS = 20;
  private static final int MAX_TEXT = 256;

  /**
   * What a status shows of the topic that a resource owns.
   *
   * @param config null while it is not read; the last one stays
   * @param groups likewise
   */
  record OwnedTopic(
      TopicState topic,
      @Nullable TopicConfig config,
      @Nullable List<GroupUse> groups,
      KafkaTopicStatus.@Nullable Reassignment reassignment) {}

  public KafkaTopicStatus latest(KafkaTopic resource) {
    return Objects.requireNonNullElse(writer.latest(resource), KafkaTopicStatus.EMPTY);
  }

  /** Gives a reason without a word from Kafka; what the status last showed of the topic stays. */
  public void explain(
      KafkaTopic resource,
      @Nullable ClusterKey cluster,
      Reason reason,
      String message,
      @Nullable Instant notBefore) {
    KafkaTopicStatus old = latest(resource);
    String time = notBefore == null ? null : notBefore.truncatedTo(ChronoUnit.SECONDS).toString();
    write(
        resource,
        false,
        cluster,
        reason,
        new KafkaTopicStatus(
            conditions(resource, reason, message),
            resource.getMetadata().getGeneration(),
            cluster == null ? null : cluster.toRef(),
            resource.topicName(),
            old.topicId(),
            old.partitions(),
            old.replicationFactor(),
            old.config(),
            old.declaredKeys(),
            old.underReplicatedPartitions(),
            old.offlinePartitions(),
            old.partitionStates(),
            old.consumerGroups(),
            old.reassignment(),
            time == null ? null : new KafkaTopicStatus.Deletion(time),
            null,
            old.approvedChange(),
            old.appliedGeneration(),
            old.conflictingTopicId()));
  }

  /** Without an owned topic, status shows nothing of the one that has the name. */
  void report(
      TrackedTopic tracked,
      ClusterKey cluster,
      Reason reason,
      String message,
      @Nullable OwnedTopic owned,
      @Nullable PendingChange pending) {
    KafkaTopic resource = tracked.resource();
    TopicHistory history = tracked.history();
    TopicState topic = owned == null ? null : owned.topic();
    String topicId = topic == null ? tracked.topicId() : topic.id();
    owners.set(resource, cluster, topicId);
    KafkaTopicStatus old = owned == null ? KafkaTopicStatus.EMPTY : latest(resource);
    write(
        resource,
        tracked.awaitsAnswer(),
        cluster,
        reason,
        new KafkaTopicStatus(
            conditions(resource, reason, message),
            resource.getMetadata().getGeneration(),
            cluster.toRef(),
            topic == null ? resource.topicName() : topic.name(),
            topicId,
            topic == null ? null : topic.partitions().size(),
            topic == null ? null : topic.replicationFactor(),
            owned == null || owned.config() == null ? old.config() : settings(owned.config()),
            tracked.keys().isEmpty() ? null : tracked.keys().stream().sorted().toList(),
            topic == null ? null : topic.underReplicatedPartitions(),
            topic == null ? null : topic.offlinePartitions(),
            topic == null ? null : partitions(topic),
            owned == null || owned.groups() == null ? old.consumerGroups() : groups(owned.groups()),
            owned == null ? null : owned.reassignment(),
            null,
            pending,
            history.approvedChange(),
            history.appliedGeneration(),
            topic == null ? history.conflictingTopicId() : null));
  }

  public void forget(KafkaTopic resource) {
    writer.forget(resource);
    owners.remove(resource);
    counts.remove(resource);
  }

  private List<Condition> conditions(KafkaTopic resource, Reason reason, String message) {
    Long generation = resource.getMetadata().getGeneration();
    return StatusConditions.of(
        latest(resource).conditions(), reason, message, generation, clock.instant());
  }

  /** An awaited status answers an edit, and is urgent even after an interim one. */
  private void write(
      KafkaTopic resource,
      boolean awaited,
      @Nullable ClusterKey cluster,
      Reason reason,
      KafkaTopicStatus status) {
    WritePriority priority =
        StatusConditions.priority(
            latest(resource).conditions(), Objects.requireNonNull(status.conditions()));
    boolean urgent = awaited || resource.isMarkedForDeletion();
    writer.write(resource, urgent ? WritePriority.URGENT : priority, status);
    counts.set(resource, cluster, reason);
  }

  /** A throttle lists every replica that moves, which has no bound. */
  private static @Nullable Map<String, String> settings(TopicConfig config) {
    Map<String, String> shown = new HashMap<>(config.overrides());
    shown.replaceAll((key, value) -> shorten(value));
    return shown.isEmpty() ? null : Map.copyOf(shown);
  }

  private static List<PartitionState> partitions(TopicState topic) {
    return topic.partitions().stream()
        .sorted(
            Comparator.comparingInt(
                p -> p.offline() ? 0 : p.underReplicated() ? 1 : p.moving() ? 2 : 3))
        .limit(MAX_PARTITIONS)
        .map(p -> new PartitionState(p.id(), p.leader(), p.replicas(), p.isr(), p.elr()))
        .toList();
  }

  private static @Nullable List<ConsumerGroup> groups(List<GroupUse> groups) {
    return groups.isEmpty()
        ? null
        : groups.stream()
            .sorted(Comparator.comparing(group -> group.members() == 0))
            .limit(MAX_GROUPS)
            .map(
                group ->
                    new ConsumerGroup(
                        shorten(PrintableText.name(group.group())), group.state(), group.members()))
            .toList();
  }

  private static String shorten(String text) {
    return PrintableText.shorten(text, MAX_TEXT);
  }
}
