package dev.castellan.operator.topic;

import dev.castellan.core.text.Printable;
import dev.castellan.core.topic.GroupUse;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.crds.topic.KafkaTopicStatus.ConsumerGroup;
import dev.castellan.crds.topic.KafkaTopicStatus.PartitionState;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Conditions;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.Priority;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the status of KafkaTopics, and hands it to the one writer. */
final class Statuses {
  private static final int MAX_PARTITIONS = 64;
  private static final int MAX_GROUPS = 20;
  private static final int MAX_TEXT = 256;

  /**
   * What a status shows of the topic that a resource owns.
   *
   * @param config null while it is not read; the last one stays
   * @param groups likewise
   */
  record Mirror(
      TopicState topic,
      @Nullable TopicConfig config,
      @Nullable List<GroupUse> groups,
      KafkaTopicStatus.@Nullable Reassignment reassignment) {}

  private final Kube kube;
  private final TopicOwners owners;
  private final ReasonGauges counts;

  Statuses(Kube kube, TopicOwners owners) {
    this.kube = kube;
    this.owners = owners;
    counts = new ReasonGauges(kube.meters(), kube.clusters());
  }

  KafkaTopicStatus latest(KafkaTopic resource) {
    return Objects.requireNonNullElse(kube.status().latest(resource), KafkaTopicStatus.EMPTY);
  }

  /** Gives a reason without a look at Kafka; what the status last showed of the topic stays. */
  void explain(KafkaTopic resource, @Nullable ClusterKey cluster, Reason reason, String message) {
    explain(resource, cluster, reason, message, null);
  }

  void explain(
      KafkaTopic resource,
      @Nullable ClusterKey cluster,
      Reason reason,
      String message,
      @Nullable Instant notBefore) {
    KafkaTopicStatus old = latest(resource);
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
            notBefore == null
                ? null
                : new KafkaTopicStatus.Deletion(
                    notBefore.truncatedTo(ChronoUnit.SECONDS).toString()),
            null,
            old.approvedChange(),
            old.appliedGeneration(),
            old.conflictingTopicId()));
  }

  /**
   * @param mirror null when the resource owns no topic, so that it shows nothing of another's
   */
  void report(
      Member member,
      ClusterKey cluster,
      Reason reason,
      String message,
      @Nullable Mirror mirror,
      @Nullable PendingChange pending) {
    KafkaTopic resource = member.resource();
    TopicHistory history = member.history;
    owners.set(resource, cluster, mirror == null ? member.topicId : mirror.topic().id());
    List<Condition> conditions = conditions(resource, reason, message);
    Long generation = resource.getMetadata().getGeneration();
    List<String> keys = member.keys.isEmpty() ? null : member.keys.stream().sorted().toList();
    if (mirror == null) {
      write(
          resource,
          member.askedAt != null,
          cluster,
          reason,
          new KafkaTopicStatus(
              conditions,
              generation,
              cluster.toRef(),
              resource.topicName(),
              member.topicId,
              null,
              null,
              null,
              keys,
              null,
              null,
              null,
              null,
              null,
              null,
              pending,
              history.approvedChange(),
              history.appliedGeneration(),
              history.conflictingTopicId()));
      return;
    }
    KafkaTopicStatus old = latest(resource);
    TopicState topic = mirror.topic();
    write(
        resource,
        member.askedAt != null,
        cluster,
        reason,
        new KafkaTopicStatus(
            conditions,
            generation,
            cluster.toRef(),
            topic.name(),
            topic.id(),
            topic.partitions().size(),
            topic.replicationFactor(),
            mirror.config() == null ? old.config() : settings(mirror.config()),
            keys,
            topic.underReplicatedPartitions(),
            topic.offlinePartitions(),
            partitions(topic),
            mirror.groups() == null ? old.consumerGroups() : groups(mirror.groups()),
            mirror.reassignment(),
            null,
            pending,
            history.approvedChange(),
            history.appliedGeneration(),
            null));
  }

  void forget(KafkaTopic resource) {
    kube.status().forget(resource);
    owners.remove(resource);
    counts.remove(resource);
  }

  private List<Condition> conditions(KafkaTopic resource, Reason reason, String message) {
    return Conditions.of(
        latest(resource).conditions(),
        reason,
        message,
        resource.getMetadata().getGeneration(),
        kube.clock().instant());
  }

  /**
   * @param awaited whether this answers a change of the resource, even after an interim status
   */
  private void write(
      KafkaTopic resource,
      boolean awaited,
      @Nullable ClusterKey cluster,
      Reason reason,
      KafkaTopicStatus status) {
    Priority priority =
        Conditions.priority(
            latest(resource).conditions(), Objects.requireNonNull(status.conditions()));
    kube.status()
        .write(
            resource,
            awaited || resource.isMarkedForDeletion() ? Priority.URGENT : priority,
            status);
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
                partition ->
                    partition.offline()
                        ? 0
                        : partition.underReplicated() ? 1 : partition.moving() ? 2 : 3))
        .limit(MAX_PARTITIONS)
        .map(
            partition ->
                new PartitionState(
                    partition.id(),
                    partition.leader(),
                    partition.replicas(),
                    partition.isr(),
                    partition.elr()))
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
                        shorten(Printable.name(group.group())), group.state(), group.members()))
            .toList();
  }

  private static String shorten(String text) {
    return Printable.shorten(text, MAX_TEXT);
  }
}
