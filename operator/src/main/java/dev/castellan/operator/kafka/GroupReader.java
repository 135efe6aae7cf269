package dev.castellan.operator.kafka;

import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.model.GroupUse;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeShareGroupsOptions;
import org.apache.kafka.clients.admin.DescribeStreamsGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.clients.admin.StreamsGroupDescription;
import org.apache.kafka.clients.admin.StreamsGroupMemberDescription;
import org.apache.kafka.clients.admin.StreamsGroupSubtopologyDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Reads which consumer, share and streams groups use which topics. One instance makes one reading.
 * It leaves out the backup's workers, which are on every topic and never count as use.
 */
public final class GroupReader {
  private static final int TIMEOUT_MS = 5_000;
  private static final int GROUPS_PER_REQUEST = 200;

  private static final Set<GroupState> REBALANCING =
      Set.of(
          GroupState.PREPARING_REBALANCE,
          GroupState.COMPLETING_REBALANCE,
          GroupState.ASSIGNING,
          GroupState.RECONCILING);

  private record Membership(GroupState state, List<GroupReading.Member> members) {}

  private final Admin admin;
  private final Predicate<String> wanted;
  private final Map<String, Membership> groups = new TreeMap<>();
  private final Map<String, Map<TopicPartition, Long>> offsets = new HashMap<>();
  private final Map<String, Map<TopicPartition, SharePartitionOffsetInfo>> shareOffsets =
      new HashMap<>();
  private final Set<String> undescribed = new HashSet<>();
  private boolean complete = true;

  private GroupReader(Admin admin, Predicate<String> wanted) {
    this.admin = admin;
    this.wanted = wanted;
  }

  /** Throws Kafka's exception when no broker answers. */
  public static GroupReading read(Admin admin) {
    return read(admin, group -> true);
  }

  /** Reads only the groups whose names pass the test. */
  public static GroupReading read(Admin admin, Predicate<String> wanted) {
    return new GroupReader(admin, wanted).read();
  }

  /**
   * Whether the operator has Describe on the cluster. Without it, Kafka lists only the groups that
   * it may describe, and says nothing of the rest.
   */
  public static boolean mayListAll(Admin admin) {
    KafkaResult<Set<AclOperation>> answer =
        KafkaResult.to(new KafkaAdmin(admin, TIMEOUT_MS).authorizedOperations());
    if (answer.failure() != null && !answer.isDeniedOrUnsupported()) {
      throw answer.failure();
    }
    return answer.value() != null && answer.value().contains(AclOperation.DESCRIBE);
  }

  private GroupReading read() {
    var listed = admin.listGroups(new ListGroupsOptions().timeoutMs(TIMEOUT_MS));
    Collection<GroupListing> listings =
        KafkaFutures.await(listed.valid()).stream()
            .filter(group -> !BackupClients.isGroup(group.groupId()))
            .filter(group -> wanted.test(group.groupId()))
            .toList();
    Collection<Throwable> errors = KafkaFutures.await(listed.errors());
    complete = errors.stream().allMatch(AuthorizationException.class::isInstance);
    for (List<GroupListing> batch : RequestBatches.of(listings, GROUPS_PER_REQUEST)) {
      List<String> consumers = ids(batch, GroupReader::isConsumerGroup);
      List<String> streams = ids(batch, group -> is(group, GroupType.STREAMS));
      List<String> shares = ids(batch, group -> is(group, GroupType.SHARE));
      // Describing a classic group takes two requests, and an empty one has nothing to tell.
      Set<String> empty = Set.copyOf(ids(batch, GroupReader::isEmptyConsumerGroup));
      empty.forEach(id -> groups.put(id, new Membership(GroupState.EMPTY, List.of())));
      describe(consumers.stream().filter(id -> !empty.contains(id)).toList(), streams, shares);
      readOffsets(Stream.concat(consumers.stream(), streams.stream()).toList());
      readShareOffsets(shares);
    }
    // One topic that the operator may not see hides a group's members, but not its other offsets.
    for (GroupListing group : listings) {
      if (undescribed.contains(group.groupId())) {
        groups.putIfAbsent(
            group.groupId(),
            new Membership(group.groupState().orElse(GroupState.UNKNOWN), List.of()));
      }
    }
    return new GroupReading(
        byTopic(),
        summaries(listings),
        offsets,
        shareOffsets,
        groups.entrySet().stream()
            .filter(group -> REBALANCING.contains(group.getValue().state()))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet()),
        undescribed,
        errors.stream().anyMatch(AuthorizationException.class::isInstance),
        complete);
  }

  private void describe(List<String> consumers, List<String> streams, List<String> shares) {
    collect(
        admin
            .describeConsumerGroups(
                consumers, new DescribeConsumerGroupsOptions().timeoutMs(TIMEOUT_MS))
            .describedGroups(),
        group ->
            new Membership(
                group.groupState(),
                group.members().stream().map(m -> member(group.groupId(), m)).toList()));
    collect(
        admin
            .describeShareGroups(shares, new DescribeShareGroupsOptions().timeoutMs(TIMEOUT_MS))
            .describedGroups(),
        group ->
            new Membership(
                group.groupState(),
                group.members().stream()
                    .map(
                        m ->
                            member(
                                group.groupId(),
                                m.consumerId(),
                                m.clientId(),
                                m.host(),
                                topics(m.assignment().topicPartitions()),
                                m.assignment().topicPartitions()))
                    .toList()));
    collect(
        admin
            .describeStreamsGroups(
                streams, new DescribeStreamsGroupsOptions().timeoutMs(TIMEOUT_MS))
            .describedGroups(),
        group ->
            new Membership(
                group.groupState(), group.members().stream().map(m -> member(group, m)).toList()));
  }

  private <D> void collect(
      Map<String, KafkaFuture<D>> described, Function<D, Membership> membership) {
    described.forEach(
        (id, future) ->
            awaitGroup(id, future).ifPresent(group -> groups.put(id, membership.apply(group))));
  }

  /** Kafka's answer has null for a partition in which the group has no offset. */
  public static Map<TopicPartition, Long> committedOffsets(
      Map<TopicPartition, OffsetAndMetadata> answer) {
    Map<TopicPartition, Long> committed = new HashMap<>();
    answer.forEach(
        (partition, offset) -> {
          if (offset != null) {
            committed.put(partition, offset.offset());
          }
        });
    return committed;
  }

  private void readOffsets(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    var result = new KafkaAdmin(admin, TIMEOUT_MS).listGroupOffsets(ids);
    for (String id : ids) {
      offsets.put(
          id,
          committedOffsets(
              awaitGroup(id, result.partitionsToOffsetAndMetadata(id)).orElse(Map.of())));
    }
  }

  /**
   * These come from the share coordinator. Its absence hides no member and no offset that could
   * outlive a topic, so it leaves the reading complete.
   */
  private void readShareOffsets(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    var result =
        admin.listShareGroupOffsets(
            ids.stream().collect(Collectors.toMap(id -> id, id -> new ListShareGroupOffsetsSpec())),
            new ListShareGroupOffsetsOptions().timeoutMs(TIMEOUT_MS));
    for (String id : ids) {
      var answer = KafkaResult.to(result.partitionsToOffsetInfo(id)).value();
      if (answer != null) {
        Map<TopicPartition, SharePartitionOffsetInfo> starts = new HashMap<>(answer);
        starts.values().removeIf(Objects::isNull);
        shareOffsets.put(id, starts);
      }
    }
  }

  private <T> Optional<T> awaitGroup(String group, KafkaFuture<T> future) {
    KafkaResult<T> answer = KafkaResult.to(future);
    if (answer.isDeniedOrUnsupported()) {
      undescribed.add(group);
    }
    complete &=
        answer.failure() == null
            || answer.isDeniedOrUnsupported()
            || answer.failure() instanceof GroupIdNotFoundException;
    return Optional.ofNullable(answer.value());
  }

  private Map<String, List<GroupUse>> byTopic() {
    Map<String, List<GroupUse>> byTopic = new HashMap<>();
    for (String id : groups.keySet()) {
      Membership group = Objects.requireNonNull(groups.get(id));
      Set<String> committed = new HashSet<>(topics(offsets.getOrDefault(id, Map.of()).keySet()));
      committed.addAll(topics(shareOffsets.getOrDefault(id, Map.of()).keySet()));
      Map<String, Integer> members = new HashMap<>();
      committed.forEach(topic -> members.put(topic, 0));
      group
          .members()
          .forEach(one -> one.client().topics().forEach(t -> members.merge(t, 1, Integer::sum)));
      members.forEach(
          (topic, count) -> {
            var use = new GroupUse(id, group.state().toString(), count, committed.contains(topic));
            byTopic.computeIfAbsent(topic, any -> new ArrayList<>()).add(use);
          });
    }
    return byTopic;
  }

  /** Kafka before 3.8 has only classic groups, and does not say so. */
  private Map<String, GroupReading.Group> summaries(Collection<GroupListing> listings) {
    Map<String, GroupReading.Group> summaries = new TreeMap<>();
    for (GroupListing listing : listings) {
      Membership group = groups.get(listing.groupId());
      if (group != null) {
        summaries.put(
            listing.groupId(),
            new GroupReading.Group(
                listing.type().orElse(GroupType.CLASSIC), group.state(), group.members()));
      }
    }
    return summaries;
  }

  private static GroupReading.Member member(String group, MemberDescription member) {
    return member(
        group,
        member.consumerId(),
        member.clientId(),
        member.host(),
        topics(member),
        member.assignment().topicPartitions());
  }

  /** A task reads one partition of each source of its subtopology. */
  private static GroupReading.Member member(
      StreamsGroupDescription group, StreamsGroupMemberDescription member) {
    Set<String> topics = new HashSet<>();
    Set<TopicPartition> partitions = new HashSet<>();
    for (StreamsGroupSubtopologyDescription part : group.subtopologies()) {
      Set<String> sources = new HashSet<>(part.sourceTopics());
      sources.addAll(part.repartitionSourceTopics().keySet());
      topics.addAll(sources);
      member.assignment().activeTasks().stream()
          .filter(tasks -> tasks.subtopologyId().equals(part.subtopologyId()))
          .flatMap(tasks -> tasks.partitions().stream())
          .forEach(id -> sources.forEach(topic -> partitions.add(new TopicPartition(topic, id))));
    }
    return member(
        group.groupId(),
        member.memberId(),
        member.clientId(),
        member.clientHost(),
        topics,
        partitions);
  }

  /** Kafka gives a member's host as "name/address", mostly with no name. */
  private static GroupReading.Member member(
      String group,
      String id,
      String clientId,
      String host,
      Set<String> topics,
      Set<TopicPartition> partitions) {
    String address = host.substring(host.indexOf('/') + 1);
    return new GroupReading.Member(
        id, new GroupMember(group, clientId, address, topics), partitions);
  }

  /** Those that it has partitions of, or is about to get some of. */
  private static Set<String> topics(MemberDescription member) {
    return Stream.concat(Stream.of(member.assignment()), member.targetAssignment().stream())
        .flatMap(assignment -> assignment.topicPartitions().stream())
        .map(TopicPartition::topic)
        .collect(Collectors.toSet());
  }

  private static Set<String> topics(Set<TopicPartition> partitions) {
    return partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
  }

  private static boolean isEmptyConsumerGroup(GroupListing group) {
    return isConsumerGroup(group) && group.groupState().equals(Optional.of(GroupState.EMPTY));
  }

  /** Kafka Connect's workers and others also form groups, but read no topics through them. */
  private static boolean isConsumerGroup(GroupListing group) {
    return !is(group, GroupType.SHARE)
        && !is(group, GroupType.STREAMS)
        && (group.protocol().isEmpty() || group.protocol().equals("consumer"));
  }

  private static boolean is(GroupListing group, GroupType type) {
    return group.type().equals(Optional.of(type));
  }

  private static List<String> ids(List<GroupListing> groups, Predicate<GroupListing> test) {
    return groups.stream().filter(test).map(GroupListing::groupId).toList();
  }
}
