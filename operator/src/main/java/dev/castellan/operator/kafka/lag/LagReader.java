package dev.castellan.operator.kafka.lag;

import static org.apache.kafka.common.internals.Topic.TRANSACTION_STATE_TOPIC_NAME;

import dev.castellan.core.lag.NextRecord;
import dev.castellan.core.lag.PartitionLag;
import dev.castellan.core.lag.PartitionLog;
import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads how far groups are behind, in records and in time, and compares that with retention. Each
 * step is a few requests for all groups together. One instance makes one reading.
 */
public final class LagReader {
  private static final int TIMEOUT_MS = 4_000;
  private static final int TOPICS_PER_REQUEST = 1_000;
  private static final int GROUPS_PER_REQUEST = 200;

  /** A broker's request thread reads from disk for each partition that is asked for by time. */
  private static final int PARTITIONS_PER_REQUEST = 2_000;

  private static final Duration POLL_EFFORT = Duration.ofSeconds(5);

  /**
   * A group's offset in a partition.
   *
   * @param counted a share group's lag, as Kafka counts it
   */
  private record Committed(String group, LogPosition position, Optional<Long> counted) {
    /**
     * Kafka stores a share group's start offset late, and counts the acknowledged records after it
     * apart. They are taken to be the first ones.
     */
    Committed pastAcknowledged(long end) {
      long next = Math.max(position.offset(), counted.map(lag -> end - lag).orElse(0L));
      return new Committed(group, position.at(next), counted);
    }
  }

  private final KafkaAdmin kafka;
  private final Map<String, ?> securitySettings;
  private final LagCache cache;
  private final Instant now;
  private final Map<LogPosition, NextRecord> nextRecords;
  private final List<Committed> committed = new ArrayList<>();
  private final Map<TopicPartition, Integer> leaders = new HashMap<>();
  private final Set<TopicPartition> unanswered = new HashSet<>();
  private final Map<Integer, Node> brokers = new HashMap<>();
  private final Map<String, Integer> inDoubt = new HashMap<>();
  private @Nullable Boolean hasTransactions;
  private Map<TopicPartition, Long> ends = Map.of();
  private Map<TopicPartition, Long> starts = Map.of();

  LagReader(Admin admin, Map<String, ?> securitySettings, LagCache cache, Instant now) {
    kafka = new KafkaAdmin(admin, TIMEOUT_MS);
    this.securitySettings = securitySettings;
    this.cache = cache;
    this.now = now;
    nextRecords = new HashMap<>(cache.nextRecords);
  }

  /** For a person's question: the lag in the topics that pass the test. */
  public LagReading read(GroupReading groups, Predicate<String> wanted, ReadDeadline deadline) {
    Set<String> names =
        groups.byTopic().keySet().stream().filter(wanted).collect(Collectors.toSet());
    Map<String, TopicState> topics = describe(names);
    readOffsets(groups, topics);
    Set<LogPosition> unread = unread();
    Set<String> unreadable = findNextRecords(unread, deadline);
    List<LogPosition> refused =
        unread.stream().filter(one -> unreadable.contains(one.partition().topic())).toList();
    RetentionCheck retention = checkRetention(topics, unread, deadline);
    return reading(retention, refused, TimestampSearch.date(kafka, refused, now, deadline));
  }

  /**
   * For metrics. It dates only the offsets that have not moved since the last poll.
   *
   * @param topics all of the cluster's
   */
  public LagReading poll(GroupReading groups, Map<String, TopicState> topics) {
    readOffsets(groups, topics);
    Set<LogPosition> unread = unread();
    Set<LogPosition> stalled = new LinkedHashSet<>(unread);
    stalled.removeIf(position -> !cache.isWorthPolling(position));
    cache.refused(findNextRecords(stalled, ReadDeadline.in(POLL_EFFORT)));
    RetentionCheck retention = checkRetention(topics, unread, ReadDeadline.in(POLL_EFFORT));
    Set<LogPosition> positions = new HashSet<>(unread);
    committed.stream().filter(this::isBehind).forEach(one -> positions.add(one.position()));
    cache.polled(positions, groups.complete() && unanswered.isEmpty());
    cache.retentions.retainAll(
        topics.values().stream().map(TopicState::id).collect(Collectors.toSet()));
    return reading(retention, List.of(), Map.of());
  }

  /** Offsets can outlive their topic, so one that does not exist is left out. */
  private Map<String, TopicState> describe(Set<String> names) {
    Map<String, KafkaFuture<TopicDescription>> asked = new HashMap<>();
    RequestBatches.of(names, TOPICS_PER_REQUEST)
        .forEach(batch -> asked.putAll(kafka.describeTopics(batch)));
    Map<String, TopicState> topics = new HashMap<>();
    asked.forEach(
        (name, future) -> {
          KafkaResult<TopicDescription> answer = KafkaResult.to(future);
          if (!(answer.failure() instanceof UnknownTopicOrPartitionException)
              && !answer.isDeniedOrUnsupported()) {
            TopicDescription topic = answer.orThrow();
            String id = topic.topicId().toString();
            topics.put(name, new TopicState(name, id, TopicReader.partitions(topic, Map.of())));
          }
        });
    return topics;
  }

  private void readOffsets(GroupReading groups, Map<String, TopicState> topics) {
    groups
        .offsets()
        .forEach(
            (group, offsets) ->
                offsets.forEach(
                    (partition, offset) ->
                        add(group, topics, partition, offset, Optional.empty())));
    groups
        .shareOffsets()
        .forEach(
            (group, offsets) ->
                offsets.forEach(
                    (partition, share) ->
                        add(group, topics, partition, share.startOffset(), share.lag())));
    ends = offsets(leaders.keySet(), OffsetSpec.latest());
    dropUnless(one -> ends.containsKey(one.position().partition()));
    committed.replaceAll(one -> one.pastAcknowledged(end(one.position())));
    starts =
        offsets(
            committed.stream()
                .filter(this::isBehind)
                .map(one -> one.position().partition())
                .toList(),
            OffsetSpec.earliest());
    dropUnless(one -> !isBehind(one) || starts.containsKey(one.position().partition()));
    confirmLosses(groups);
  }

  /**
   * Kafka Streams deletes records as soon as it has committed past them. An offset that was read
   * before the start of the log would show those as lost, so it is read again.
   */
  private void confirmLosses(GroupReading groups) {
    Set<String> losing =
        committed.stream()
            .filter(one -> one.position().offset() < start(one.position()))
            .map(Committed::group)
            .filter(groups.offsets()::containsKey)
            .collect(Collectors.toSet());
    Map<String, KafkaFuture<Map<TopicPartition, OffsetAndMetadata>>> asked = new HashMap<>();
    for (List<String> batch : RequestBatches.of(losing, GROUPS_PER_REQUEST)) {
      var result = kafka.listGroupOffsets(batch);
      batch.forEach(group -> asked.put(group, result.partitionsToOffsetAndMetadata(group)));
    }
    var answers = KafkaFutures.answers(asked);
    committed.replaceAll(
        one -> {
          LogPosition before = one.position();
          var offsets = answers.get(one.group());
          OffsetAndMetadata later = offsets == null ? null : offsets.get(before.partition());
          return later == null || later.offset() <= before.offset()
              ? one
              : new Committed(one.group(), before.at(later.offset()), one.counted());
        });
  }

  /** A request for a partition without a leader would only end at its timeout. */
  private void add(
      String group,
      Map<String, TopicState> topics,
      TopicPartition partition,
      long offset,
      Optional<Long> counted) {
    TopicState topic = topics.get(partition.topic());
    if (topic != null && offset >= 0 && partition.partition() < topic.partitions().size()) {
      committed.add(new Committed(group, new LogPosition(topic.id(), partition, offset), counted));
      Integer leader = topic.partitions().get(partition.partition()).leader();
      if (leader != null) {
        leaders.put(partition, leader);
      }
    }
  }

  private void dropUnless(Predicate<Committed> answered) {
    committed.stream()
        .filter(answered.negate())
        .forEach(one -> unanswered.add(one.position().partition()));
    committed.removeIf(answered.negate());
  }

  private boolean isBehind(Committed one) {
    return one.position().offset() < end(one.position());
  }

  /**
   * Where groups will read next. Time or bytes may run out, so the partition that each group is
   * furthest behind in comes before any group's second.
   */
  private Set<LogPosition> unread() {
    Map<String, Integer> taken = new HashMap<>();
    List<List<LogPosition>> turns = new ArrayList<>();
    List<Committed> behind = new ArrayList<>(committed);
    behind.removeIf(one -> !isBehind(one) || start(one.position()) >= end(one.position()));
    behind.sort(Comparator.comparingLong(one -> one.position().offset() - end(one.position())));
    for (Committed one : behind) {
      int turn = taken.merge(one.group(), 1, Integer::sum);
      if (turn > turns.size()) {
        turns.add(new ArrayList<>());
      }
      turns.get(turn - 1).add(readsFrom(one));
    }
    return turns.stream()
        .flatMap(List::stream)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private LogPosition readsFrom(Committed one) {
    return one.position().at(Math.max(one.position().offset(), start(one.position())));
  }

  /** Returns the topics that the operator may not read. */
  private Set<String> findNextRecords(Set<LogPosition> positions, ReadDeadline deadline) {
    NextRecordFinder finder = new NextRecordFinder(nextRecords);
    for (LogPosition position : positions) {
      Node leader = brokers().get(leaders.get(position.partition()));
      if (leader != null) {
        finder.add(position, leader, end(position));
      }
    }
    Set<String> unreadable = finder.search(securitySettings, deadline);
    cache.nextRecords.putAll(nextRecords);
    return unreadable;
  }

  private RetentionCheck checkRetention(
      Map<String, TopicState> topics, Set<LogPosition> unread, ReadDeadline deadline) {
    List<TopicState> behind =
        committed.stream()
            .filter(this::isBehind)
            .map(one -> one.position().partition().topic())
            .distinct()
            .map(name -> Objects.requireNonNull(topics.get(name)))
            .toList();
    var check =
        new RetentionCheck(
            cache.retentions.read(kafka, behind, deadline),
            unread,
            nextRecords::get,
            cache.firstYoung,
            now);
    check.read(kafka, leaders);
    return check;
  }

  private LagReading reading(
      RetentionCheck retention, List<LogPosition> refused, Map<LogPosition, Instant> dates) {
    Map<String, List<PartitionLag>> byGroup = new HashMap<>();
    Set<TopicPartition> undated = new HashSet<>();
    for (Committed one : committed) {
      PartitionLag lag = lag(one, retention, dates.get(readsFrom(one)));
      byGroup.computeIfAbsent(one.group(), any -> new ArrayList<>()).add(lag);
      if (lag.records() > lag.lost() && lag.oldestUnread() == null) {
        undated.add(one.position().partition());
      }
    }
    int unreadable = (int) refused.stream().map(LogPosition::partition).distinct().count();
    return new LagReading(
        byGroup, unanswered.size(), retention.unchecked(), undated.size(), unreadable, inDoubt);
  }

  private PartitionLag lag(Committed one, RetentionCheck retention, @Nullable Instant date) {
    LogPosition position = one.position();
    TopicPartition id = position.partition();
    if (!isBehind(one)) {
      return PartitionLag.caughtUp(id.topic(), id.partition(), position.offset(), end(position));
    }
    LogPosition from = readsFrom(one);
    PartitionLog log = retention.log(id, start(position), end(position));
    NextRecord seen = nextRecords.get(position);
    NextRecord next =
        date == null ? nextRecords.get(from) : new NextRecord(from.offset(), false, date);
    PartitionLag ifRecord =
        PartitionLag.of(id.topic(), id.partition(), position.offset(), log, seen, next, false);
    if (!ifRecord.needsWarning()) {
      return ifRecord;
    }
    PartitionLag ifMarker =
        PartitionLag.of(id.topic(), id.partition(), position.offset(), log, seen, next, true);
    if (ifMarker.equals(ifRecord) || !hasTransactions()) {
      return ifRecord;
    }
    inDoubt.merge(one.group(), 1, Integer::sum);
    return ifMarker;
  }

  /** Kafka creates this topic for the first transaction. Without it, no log holds a marker. */
  private boolean hasTransactions() {
    if (hasTransactions == null) {
      hasTransactions =
          KafkaFutures.failures(kafka.describeTopics(List.of(TRANSACTION_STATE_TOPIC_NAME)))
              .values()
              .stream()
              .noneMatch(UnknownTopicOrPartitionException.class::isInstance);
    }
    return hasTransactions;
  }

  private long start(LogPosition position) {
    return starts.getOrDefault(position.partition(), 0L);
  }

  private long end(LogPosition position) {
    return ends.getOrDefault(position.partition(), 0L);
  }

  private Map<Integer, Node> brokers() {
    if (brokers.isEmpty()) {
      KafkaFutures.await(kafka.describeCluster().nodes())
          .forEach(node -> brokers.put(node.id(), node));
    }
    return brokers;
  }

  private Map<TopicPartition, Long> offsets(Collection<TopicPartition> ids, OffsetSpec kind) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    ids.forEach(id -> request.put(id, kind));
    return offsets(kafka, request);
  }

  /** Leaves out the partitions whose leader does not answer. */
  static Map<TopicPartition, Long> offsets(
      KafkaAdmin kafka, Map<TopicPartition, OffsetSpec> request) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    RequestBatches.of(request.entrySet(), PARTITIONS_PER_REQUEST).stream()
        .map(batch -> batch.stream().collect(Collectors.toMap(e -> e.getKey(), e -> e.getValue())))
        .map(kafka::listOffsets)
        .toList()
        .forEach(
            asked ->
                KafkaFutures.answers(asked)
                    .forEach((id, found) -> offsets.put(id, found.offset())));
    return offsets;
  }
}
