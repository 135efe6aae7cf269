package dev.castellan.backup.restore;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.restore.RestoreProgress.Group;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.IllegalGenerationException;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** Commits each group's offsets on the targets. Its offsets on other topics stay. */
record GroupRestorer(TargetCluster target) {
  List<Group> restore(List<RestoredTopic> topics) {
    Map<String, Map<TopicPartition, OffsetAndMetadata>> groups = new TreeMap<>();
    for (RestoredTopic topic : topics) {
      topic
          .cut()
          .groups()
          .forEach(
              (group, offsets) ->
                  groups
                      .computeIfAbsent(group, name -> new HashMap<>())
                      .putAll(translate(topic, offsets)));
    }
    groups.values().removeIf(Map::isEmpty);
    List<Group> outcomes = new ArrayList<>();
    ParallelRequests.map(
            groups.entrySet(),
            ParallelRequests.REQUESTS,
            one -> commit(one.getKey(), one.getValue()))
        .forEach(outcomes::add);
    topics.stream()
        .flatMap(topic -> topic.cut().unplacedGroups().stream())
        .distinct()
        .filter(group -> !groups.containsKey(group))
        .map(
            group -> new Group(group, 0, "The backup has no offsets of it as early as spec.until."))
        .forEach(outcomes::add);
    return outcomes;
  }

  private static Map<TopicPartition, OffsetAndMetadata> translate(
      RestoredTopic topic, Map<Integer, Committed> offsets) {
    Map<TopicPartition, OffsetAndMetadata> translated = new HashMap<>();
    for (RestoredTopic.Partition partition : topic.partitions()) {
      Committed committed = offsets.get(partition.name().partition());
      if (committed != null) {
        translated.put(
            partition.name(),
            new OffsetAndMetadata(
                partition.translator().translate(committed.offset(), partition.offsets().to()),
                Objects.requireNonNullElse(committed.metadata(), "")));
      }
    }
    return translated;
  }

  /** The coordinator itself refuses while the group has members, so none can join in between. */
  private Group commit(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
    String refusal = null;
    try {
      Threads.await(target.admin().alterConsumerGroupOffsets(group, offsets).all());
    } catch (UnknownMemberIdException | IllegalGenerationException live) {
      refusal = "It has live members, so it was not moved.";
    } catch (GroupIdNotFoundException otherType) {
      refusal = "This cluster has a group of another type with that name.";
    }
    return new Group(group, offsets.size(), refusal);
  }
}
