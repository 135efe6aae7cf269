package dev.castellan.operator.query;

import dev.castellan.core.lag.PartitionLag;
import dev.castellan.core.lag.RetentionWarning;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.report.GroupsReport;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kafka.lag.ReadDeadline;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How far each group is behind, or one group with its partitions and members. */
record GroupsQueryHandler(LagReaderFactory lags) {
  /** The plugin needs the rest of five seconds to start and to print. */
  private static final Duration EFFORT = Duration.ofMillis(1_800);

  private static final int MAX_NAME = 256;
  private static final int MOST_GROUPS = 10_000;
  private static final int MOST_TOPICS_IN_A_LIST = 3;

  /** Naming a pod costs a call. */
  private static final int MOST_PODS = 50;

  /** A group's name as every answer gives it. */
  static String shown(String group) {
    return PrintableText.shorten(PrintableText.name(group), MAX_NAME);
  }

  /**
   * @param group its name in Kafka or as a list shows it; null for a list
   */
  GroupsReport answer(QueryContext context, @Nullable String group) {
    ReadDeadline deadline = ReadDeadline.in(EFFORT);
    return group == null ? list(context, deadline) : describe(context, group, deadline);
  }

  private GroupsReport list(QueryContext context, ReadDeadline deadline) {
    VisibleGroups visible = read(context, group -> true);
    LagReading lag = readLag(context, visible, deadline);
    Instant now = context.now();
    List<GroupsReport.Group> groups =
        visible.names().stream()
            .map(name -> group(visible, name, lag.of(name), now, null, null))
            .sorted(GroupsReport.BY_RECORDS)
            .toList();
    if (groups.size() > MOST_GROUPS) {
      context.gap((groups.size() - MOST_GROUPS) + " groups with less lag, which are left out.");
    }
    return new GroupsReport(
        context.reference(), groups.stream().limit(MOST_GROUPS).toList(), context.gaps());
  }

  private GroupsReport describe(QueryContext context, String wanted, ReadDeadline deadline) {
    VisibleGroups visible =
        read(context, group -> group.equals(wanted) || shown(group).equals(wanted));
    String name =
        visible.names().stream()
            .min(Comparator.comparing(group -> !shown(group).equals(wanted)))
            .orElseThrow(() -> noSuchGroup(context, wanted));
    List<PartitionLag> lag = readLag(context, visible, deadline).of(name);
    Instant now = context.now();
    GroupsReport.Group group =
        group(
            visible,
            name,
            lag,
            now,
            partitions(visible, name, lag, now),
            members(context, visible.members(name), lag));
    return new GroupsReport(context.reference(), List.of(group), context.gaps());
  }

  /** One message for a group that does not exist and for another tenant's. */
  private static QueryFailedException noSuchGroup(QueryContext context, String name) {
    String where =
        context.tenancy.home() ? "" : " that the namespace " + context.namespace + " may see";
    return new QueryFailedException(
        "%s has no consumer, share or streams group %s%s. %s"
            .formatted(
                ClusterKey.of(context.cluster),
                PrintableText.quote(name),
                where,
                context.gaps().isEmpty()
                    ? "List them with: kubectl castellan groups"
                    : "Not known: " + context.gaps().get(0)));
  }

  private static VisibleGroups read(QueryContext context, Predicate<String> wanted) {
    GroupReading groups =
        context.groups(group -> context.tenancy.covers(group) && wanted.test(group));
    return new VisibleGroups(context, groups);
  }

  private LagReading readLag(QueryContext context, VisibleGroups visible, ReadDeadline deadline) {
    LagReading lag = lags.of(context.cluster).read(visible.reading, visible::seesTopic, deadline);
    if (visible.hidesTopics()) {
      context.gap("the lag in topics that the namespace " + context.namespace + " may not see.");
    }
    gap(context, lag.unanswered(), "the lag in %s whose leader did not answer.");
    gap(
        context,
        lag.unchecked(),
        "whether retention endangers %s. Ask again, and check that the operator has DescribeConfigs on the topics and Describe on the cluster.");
    gap(
        context,
        lag.undated(),
        "the age of the oldest unread record in %s, so a group may be further behind in time. Ask again, or for one group.");
    gap(
        context,
        lag.unreadable(),
        "whether the lag in %s is only transaction markers, since the operator lacks Read on their topics.");
    if (!lag.inDoubt().isEmpty()) {
      List<String> names =
          lag.inDoubt().keySet().stream().map(GroupsQueryHandler::shown).sorted().toList();
      context.gap(
          "whether a single unread offset that retention takes from %s is a record or a transaction marker."
              .formatted(NameList.some(names)));
    }
    return lag;
  }

  private static void gap(QueryContext context, int partitions, String text) {
    if (partitions > 0) {
      context.gap(text.formatted(partitions == 1 ? "1 partition" : partitions + " partitions"));
    }
  }

  private static GroupsReport.Group group(
      VisibleGroups visible,
      String name,
      List<PartitionLag> lag,
      Instant now,
      @Nullable List<GroupsReport.Partition> partitions,
      @Nullable List<GroupsReport.Member> members) {
    GroupReading.Group group = visible.group(name);
    Map<String, Long> byTopic = new HashMap<>();
    lag.forEach(one -> byTopic.merge(one.topic(), one.records(), Long::sum));
    Set<String> topics = visible.topics(name);
    List<RetentionWarning> warnings = RetentionWarning.of(lag);
    int most = partitions == null ? MOST_TOPICS_IN_A_LIST : Integer.MAX_VALUE;
    return new GroupsReport.Group(
        shown(name),
        group.type().name().toLowerCase(Locale.ROOT),
        group.state().toString(),
        visible.members(name).size(),
        topics.size(),
        topics.stream()
            .sorted(Comparator.comparingLong(topic -> -byTopic.getOrDefault(topic, 0L)))
            .limit(most)
            .toList(),
        lag.isEmpty() ? null : lag.stream().mapToLong(PartitionLag::records).sum(),
        seconds(lag, now),
        warnings.stream().mapToLong(RetentionWarning::expiringRecords).sum(),
        warnings.stream().mapToLong(RetentionWarning::lostRecords).sum(),
        warnings.stream().limit(most).toList(),
        partitions,
        members);
  }

  /** A producer's clock may be ahead of the operator's. */
  private static @Nullable Long seconds(List<PartitionLag> lag, Instant now) {
    if (!lag.isEmpty() && lag.stream().allMatch(one -> one.records() == 0)) {
      return 0L;
    }
    return lag.stream()
        .map(PartitionLag::oldestUnread)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(oldest -> Math.max(0, Duration.between(oldest, now).toSeconds()))
        .orElse(null);
  }

  private static List<GroupsReport.Partition> partitions(
      VisibleGroups visible, String name, List<PartitionLag> lag, Instant now) {
    Map<TopicPartition, List<String>> readers =
        new TreeMap<>(
            Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition));
    Map<TopicPartition, Long> offsets = visible.offsets(name);
    offsets.keySet().forEach(id -> readers.put(id, new ArrayList<>()));
    for (GroupReading.Member member : visible.members(name)) {
      String id = ClientText.escape(member.id());
      member
          .partitions()
          .forEach(p -> readers.computeIfAbsent(p, any -> new ArrayList<>()).add(id));
    }
    Map<TopicPartition, PartitionLag> known = byPartition(lag);
    List<GroupsReport.Partition> partitions = new ArrayList<>();
    readers.forEach(
        (id, members) -> {
          PartitionLag one = known.get(id);
          PartitionLag.Expiring expiring = one == null ? null : one.expiring();
          partitions.add(
              new GroupsReport.Partition(
                  id.topic(),
                  id.partition(),
                  offsets.get(id),
                  one == null ? null : one.end(),
                  one == null ? null : one.records(),
                  one == null ? null : seconds(List.of(one), now),
                  expiring == null ? 0 : expiring.records(),
                  one == null ? 0 : one.lost(),
                  members));
        });
    return partitions;
  }

  private static List<GroupsReport.Member> members(
      QueryContext context, List<GroupReading.Member> members, List<PartitionLag> lag) {
    Map<TopicPartition, PartitionLag> known = byPartition(lag);
    Map<String, String> pods = new HashMap<>();
    members.stream()
        .map(member -> member.client().address())
        .distinct()
        .limit(MOST_PODS)
        .forEach(address -> context.podAt(address).ifPresent(pod -> pods.put(address, pod)));
    return members.stream()
        .map(
            member ->
                new GroupsReport.Member(
                    ClientText.escape(member.id()),
                    ClientText.escape(member.client().clientId()),
                    member.client().address(),
                    pods.get(member.client().address()),
                    member.partitions().size(),
                    member.partitions().stream()
                        .map(known::get)
                        .filter(Objects::nonNull)
                        .mapToLong(PartitionLag::records)
                        .sum()))
        .sorted(
            Comparator.comparingLong((GroupsReport.Member member) -> -member.lag())
                .thenComparing(GroupsReport.Member::id))
        .toList();
  }

  private static Map<TopicPartition, PartitionLag> byPartition(List<PartitionLag> lag) {
    Map<TopicPartition, PartitionLag> byPartition = new HashMap<>();
    lag.forEach(one -> byPartition.put(new TopicPartition(one.topic(), one.partition()), one));
    return byPartition;
  }
}
