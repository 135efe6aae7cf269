package dev.castellan.core.deletion;

import dev.castellan.core.model.GroupMember;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Says which groups read a topic, or may, leaving out those that {@code inUseIgnore} covers. */
public final class GroupUsageCheck {
  private final InUseIgnore ignore;
  private final ObservedGroups observed;
  private final Map<String, List<GroupMember>> membersByGroup;
  private final Map<String, List<GroupMember>> membersByTopic = new HashMap<>();
  private final Map<String, Map<String, Long>> positionsByTopic = new HashMap<>();

  public GroupUsageCheck(InUseIgnore ignore, ObservedGroups observed) {
    this.ignore = ignore;
    this.observed = observed;
    membersByGroup = observed.members().stream().collect(Collectors.groupingBy(GroupMember::group));
    for (GroupMember member : observed.members()) {
      for (String topic : isIgnored(member) ? Set.<String>of() : member.topics()) {
        membersByTopic.computeIfAbsent(topic, any -> new ArrayList<>()).add(member);
      }
    }
    observed
        .positions()
        .forEach(
            (group, byTopic) ->
                byTopic.forEach(
                    (topic, position) ->
                        positionsByTopic
                            .computeIfAbsent(topic, any -> new HashMap<>())
                            .put(group, position)));
  }

  List<GroupMember> members(String topic) {
    return membersByTopic.getOrDefault(topic, List.of());
  }

  /** The sum of each group's offsets in the topic, those of ignored groups too. */
  Map<String, Long> positions(String topic) {
    return positionsByTopic.getOrDefault(topic, Map.of());
  }

  /**
   * The rebalancing groups that have offsets in the topic, or had members on it. Kafka may not say
   * what such a group's members read.
   */
  List<String> rebalancing(String topic, Set<String> earlierReaders) {
    return observed.rebalancing().stream()
        .filter(group -> positions(topic).containsKey(group) || earlierReaders.contains(group))
        .filter(group -> !isIgnored(group))
        .toList();
  }

  /** The rebalancing groups that have neither offsets nor partitions, so may read any topic. */
  List<String> rebalancingWithNoTopic() {
    return observed.rebalancing().stream()
        .filter(group -> observed.positions().getOrDefault(group, Map.of()).isEmpty())
        .filter(group -> membersOf(group).stream().allMatch(member -> member.topics().isEmpty()))
        .filter(group -> !isIgnored(group))
        .toList();
  }

  /** What the operator may not see, and the permission that would show it, in sentences. */
  List<String> missingPermissions() {
    List<String> missing = new ArrayList<>();
    if (!observed.listedAll()) {
      missing.add(
          "Kafka may hide groups that read it: grant the principal of spec.external Describe on the"
              + " cluster.");
    }
    List<String> undescribed =
        observed.undescribed().stream()
            .filter(group -> !isIgnored(group))
            .sorted()
            .map(PrintableText::quote)
            .toList();
    if (!undescribed.isEmpty()) {
      missing.add(
          ("Kafka refuses to describe groups that may read it (%s): grant the principal of"
                  + " spec.external Describe on them and on every topic that they read, or list"
                  + " them in spec.topics.inUseIgnore.groups.")
              .formatted(NameList.some(undescribed)));
    }
    return missing;
  }

  boolean complete() {
    return observed.complete();
  }

  /** By its name, or by the client ids of all of its members. */
  boolean isIgnored(String group) {
    List<GroupMember> members = membersOf(group);
    return Globs.anyMatches(ignore.groups(), group)
        || (!members.isEmpty() && members.stream().allMatch(this::isIgnored));
  }

  private boolean isIgnored(GroupMember member) {
    return Globs.anyMatches(ignore.groups(), member.group())
        || Globs.anyMatches(ignore.clientIds(), member.clientId());
  }

  private List<GroupMember> membersOf(String group) {
    return membersByGroup.getOrDefault(group, List.of());
  }
}
