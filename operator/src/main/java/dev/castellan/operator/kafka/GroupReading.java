package dev.castellan.operator.kafka;

import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.model.GroupUse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;

/**
 * A cluster's groups.
 *
 * @param byTopic the groups that use each topic, in order of their names
 * @param offsets each consumer and streams group's committed offsets
 * @param shareOffsets each share group's start offsets. Kafka keeps them by topic id, so they never
 *     carry over to a new topic of the same name.
 * @param rebalancing the groups whose members Kafka may show without their partitions
 * @param undescribed the groups that Kafka lists, but refuses to describe
 * @param listRefused whether a broker refused to list its groups
 * @param complete false when some coordinator did not answer, so that groups may be missing. What
 *     the operator may not see does not count here, since waiting would not bring it.
 */
public record GroupReading(
    Map<String, List<GroupUse>> byTopic,
    Map<String, Group> byName,
    Map<String, Map<TopicPartition, Long>> offsets,
    Map<String, Map<TopicPartition, SharePartitionOffsetInfo>> shareOffsets,
    Set<String> rebalancing,
    Set<String> undescribed,
    boolean listRefused,
    boolean complete) {
  /** What Kafka says of a group, but for its offsets. */
  public record Group(GroupType type, GroupState state, List<Member> members) {}

  /** A member, with the partitions that it is assigned now. */
  public record Member(String id, GroupMember client, Set<TopicPartition> partitions) {}

  public List<GroupMember> members() {
    return byName.values().stream()
        .flatMap(group -> group.members().stream())
        .map(Member::client)
        .toList();
  }

  public List<GroupUse> of(String topic) {
    return byTopic.getOrDefault(topic, List.of());
  }

  /**
   * @param mayListAll see {@link GroupReader#mayListAll}
   */
  public ObservedGroups observed(boolean mayListAll) {
    Map<String, Map<String, Long>> positions = new HashMap<>();
    offsets.forEach(
        (group, committed) ->
            committed.forEach((partition, offset) -> add(positions, group, partition, offset)));
    shareOffsets.forEach(
        (group, starts) ->
            starts.forEach(
                (partition, info) -> add(positions, group, partition, info.startOffset())));
    return new ObservedGroups(
        members(), positions, rebalancing, undescribed, mayListAll && !listRefused, complete);
  }

  /** Adds to a sum by group and then topic. */
  private static void add(
      Map<String, Map<String, Long>> sums, String group, TopicPartition partition, long value) {
    sums.computeIfAbsent(group, any -> new HashMap<>()).merge(partition.topic(), value, Long::sum);
  }
}
