package dev.castellan.operator.query;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.GroupUse;
import dev.castellan.operator.kafka.GroupReading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * What a namespace may see of the groups under its prefix. Namespaces can share a prefix, and
 * nothing marks a group's owner, so a group counts as a tenant's by the topics that it reads.
 */
final class VisibleGroups {
  final GroupReading reading;

  private final QueryContext context;
  private final Set<String> visibleTopics = new HashSet<>();
  private final Map<String, Set<String>> topicsByGroup = new HashMap<>();
  private final Set<String> withHiddenTopics = new HashSet<>();

  VisibleGroups(QueryContext context, GroupReading reading) {
    this.context = context;
    this.reading = reading;
    reading
        .byTopic()
        .forEach(
            (topic, uses) -> {
              if (context.sees(topic) || isShared(topic)) {
                visibleTopics.add(topic);
                uses.forEach(
                    use ->
                        topicsByGroup
                            .computeIfAbsent(use.group(), any -> new TreeSet<>())
                            .add(topic));
              } else {
                uses.stream().map(GroupUse::group).forEach(withHiddenTopics::add);
              }
            });
  }

  private boolean isShared(String topic) {
    Marker.Owner owner = context.owner(topic);
    return owner != null && owner.sharedWith().containsKey(context.namespace);
  }

  /** One that reads no topic at all is a tenant's only where prefixes cannot overlap. */
  List<String> names() {
    boolean ownPrefix = !context.tenancy.overlaps();
    return reading.byName().keySet().stream()
        .filter(
            name ->
                topicsByGroup.containsKey(name) || (ownPrefix && !withHiddenTopics.contains(name)))
        .toList();
  }

  boolean seesTopic(String topic) {
    return visibleTopics.contains(topic);
  }

  boolean hidesTopics() {
    return withHiddenTopics.stream().anyMatch(topicsByGroup::containsKey);
  }

  GroupReading.Group group(String name) {
    return Objects.requireNonNull(reading.byName().get(name));
  }

  /** In order of their names. */
  Set<String> topics(String group) {
    return topicsByGroup.getOrDefault(group, Set.of());
  }

  /** Committed offsets, or a share group's start offsets. */
  Map<TopicPartition, Long> offsets(String group) {
    Map<TopicPartition, Long> offsets =
        new HashMap<>(reading.offsets().getOrDefault(group, Map.of()));
    reading
        .shareOffsets()
        .getOrDefault(group, Map.of())
        .forEach((partition, share) -> offsets.put(partition, share.startOffset()));
    offsets.entrySet().removeIf(one -> one.getValue() < 0 || !seesTopic(one.getKey().topic()));
    return offsets;
  }

  /** Without those that read only what the namespace may not see. */
  List<GroupReading.Member> members(String group) {
    if (!withHiddenTopics.contains(group)) {
      return group(group).members();
    }
    return group(group).members().stream()
        .filter(member -> member.client().topics().stream().anyMatch(this::seesTopic))
        .map(
            member ->
                new GroupReading.Member(
                    member.id(),
                    member.client(),
                    member.partitions().stream()
                        .filter(partition -> seesTopic(partition.topic()))
                        .collect(Collectors.toSet())))
        .toList();
  }
}
