package dev.castellan.operator.kafka;

import dev.castellan.core.topic.GroupMember;
import dev.castellan.core.topic.GroupUse;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * A cluster's groups.
 *
 * @param byTopic the groups that use each topic, in order of their names
 * @param offsets each group's committed offsets
 * @param complete false when some coordinator did not answer, so that groups may be missing
 */
public record GroupReading(
    Map<String, List<GroupUse>> byTopic,
    List<GroupMember> members,
    Map<String, Map<TopicPartition, Long>> offsets,
    boolean complete) {
  public List<GroupUse> of(String topic) {
    return byTopic.getOrDefault(topic, List.of());
  }
}
