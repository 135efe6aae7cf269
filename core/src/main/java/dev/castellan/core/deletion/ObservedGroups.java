package dev.castellan.core.deletion;

import dev.castellan.core.model.GroupMember;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one reading says of a cluster's groups.
 *
 * @param positions by group and then topic, the sum of the group's offsets
 * @param undescribed the groups that Kafka lists, but refuses to describe to the operator
 * @param listedAll false when Kafka may have left out groups that the operator may not see
 * @param complete false when some coordinator did not answer
 */
public record ObservedGroups(
    List<GroupMember> members,
    Map<String, Map<String, Long>> positions,
    Set<String> rebalancing,
    Set<String> undescribed,
    boolean listedAll,
    boolean complete) {}
