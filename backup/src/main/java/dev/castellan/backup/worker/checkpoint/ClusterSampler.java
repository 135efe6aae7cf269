package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.KafkaReader;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.ClusterSample;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.marker.BackupClients;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;

/** Reads the cluster for a checkpoint. */
record ClusterSampler(WorkerContext context, SettingsReader settings) {
  private static final int GROUPS_PER_REQUEST = 100;
  private static final String GROUPS = "read every group's offsets";
  private static final String TOPICS = "see every topic";

  /**
   * @param byTopic by topic name, group and partition
   */
  private record Groups(Map<String, Map<String, Map<Integer, Committed>>> byTopic, boolean all) {}

  /**
   * @param known the topics of the last checkpoint
   */
  ClusterSample sample(Collection<ArchivedTopic> known) {
    Instant time = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Map<String, String> names = new HashMap<>();
    context.topics().refresh().ids().forEach((name, id) -> names.put(id, name));
    Map<Uuid, TopicDescription> described =
        context
            .kafka()
            .describe(
                names.keySet().stream().map(ArchivedTopic::topicId).toList(), (id, failure) -> {});
    // Groups come first, so that none stands beyond the end of a log.
    Groups groups = groups();
    Map<String, Map<Integer, OffsetRange>> logs = logs(described.values());
    Instant readUntil = Instant.now().truncatedTo(ChronoUnit.MILLIS).plusMillis(1);
    settings.refresh(names);
    // All this was asked for by name, so it counts only if the name still has the same id.
    Map<String, String> after = context.topics().refresh().ids();

    List<ClusterSample.Topic> topics = new ArrayList<>(unlisted(known, names));
    Set<String> knownIds = known.stream().map(ArchivedTopic::id).collect(Collectors.toSet());
    names.forEach(
        (id, name) -> {
          TopicDescription topic = described.get(Uuid.fromString(ArchivedTopic.topicId(id)));
          if (!knownIds.contains(id) && settings.isPlaceholder(name)) {
            return;
          }
          topics.add(
              topic == null || !id.equals(after.get(name))
                  ? ClusterSample.Topic.unanswered(id, name)
                  : new ClusterSample.Topic(
                      id,
                      name,
                      settings.settings(id, topic),
                      topic.partitions().size(),
                      logs.getOrDefault(name, Map.of()),
                      groups.byTopic().getOrDefault(name, Map.of())));
        });
    return new ClusterSample(time, readUntil, topics, groups.all());
  }

  /** A topic that is no longer listed may only be hidden, and then its archive must not expire. */
  private List<ClusterSample.Topic> unlisted(
      Collection<ArchivedTopic> known, Map<String, String> listed) {
    Set<String> names = new HashSet<>(listed.values());
    List<ArchivedTopic> missing =
        known.stream()
            .filter(topic -> topic.deletedAt() == null && context.settings().includes(topic.name()))
            .filter(topic -> !names.contains(topic.name()))
            .toList();
    Set<String> deleted =
        context.kafka().absent(missing.stream().map(ArchivedTopic::name).toList());
    List<ClusterSample.Topic> hidden =
        missing.stream()
            .filter(topic -> !deleted.contains(topic.name()))
            .map(topic -> ClusterSample.Topic.unanswered(topic.id(), topic.name()))
            .toList();
    if (hidden.isEmpty()) {
      context.problems().clear(TOPICS);
    } else {
      context
          .problems()
          .set(
              TOPICS,
              "Kafka no longer lists "
                  + hidden.get(0).name()
                  + " for the workers, nor says that it is deleted. Grant Describe and Read, or add it to spec.backup.exclude.");
    }
    return hidden;
  }

  private Map<String, Map<Integer, OffsetRange>> logs(Collection<TopicDescription> topics) {
    // Asking for a partition without a leader would take until the timeout.
    List<TopicPartition> online =
        topics.stream()
            .flatMap(
                topic ->
                    topic.partitions().stream()
                        .filter(
                            partition -> partition.leader() != null && partition.leader().id() >= 0)
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
            .toList();
    Map<String, Map<Integer, OffsetRange>> logs = new HashMap<>();
    context
        .kafka()
        .logs(online, context.topics()::isListed)
        .forEach(
            (partition, log) ->
                logs.computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                    .put(partition.partition(), log));
    return logs;
  }

  private Groups groups() {
    ListGroupsResult listed = context.kafka().admin().listGroups();
    List<Throwable> failures = new ArrayList<>(Threads.await(listed.errors()));
    List<String> ids =
        Threads.await(listed.valid()).stream()
            .filter(group -> !group.type().equals(Optional.of(GroupType.SHARE)))
            .map(GroupListing::groupId)
            .filter(id -> !BackupClients.isGroup(id))
            .distinct()
            .toList();
    Map<String, Map<String, Map<Integer, Committed>>> byTopic = new HashMap<>();
    for (List<String> batch : KafkaReader.batches(ids, GROUPS_PER_REQUEST)) {
      KafkaReader.answers(
              context.kafka().committed(batch), (group, failure) -> failures.add(failure))
          .forEach(
              (group, offsets) ->
                  offsets.forEach(
                      (partition, offset) -> {
                        if (offset != null) {
                          byTopic
                              .computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                              .computeIfAbsent(group, key -> new HashMap<>())
                              .put(
                                  partition.partition(),
                                  new Committed(
                                      offset.offset(),
                                      offset.metadata().isEmpty() ? null : offset.metadata()));
                        }
                      }));
    }
    if (failures.isEmpty()) {
      context.problems().clear(GROUPS);
    } else {
      Throwable first = failures.get(0);
      context
          .problems()
          .set(
              GROUPS,
              "Cannot "
                  + GROUPS
                  + ": "
                  + first.getMessage()
                  + (first instanceof AuthorizationException
                      ? " Grant Describe on the groups."
                      : ""));
    }
    return new Groups(byTopic, failures.isEmpty());
  }
}
