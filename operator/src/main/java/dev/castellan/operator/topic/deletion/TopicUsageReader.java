package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.ExternalGracePeriod;
import dev.castellan.core.deletion.GroupUsageCheck;
import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.core.deletion.TopicUsageCheck;
import dev.castellan.core.deletion.TopicUsageHistory;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Finds out afresh what the topics that would go hold, and who uses them. */
final class TopicUsageReader {
  /** The clients of an ephemeral namespace end with it, so only use that goes on counts. */
  private static final Duration EPHEMERAL_WINDOW = Duration.ofSeconds(10);

  record Found(List<DeletionRequest> requests, GroupReading groups) {}

  /** What is remembered of a deletion on a cluster without the guard. */
  private record Watch(TopicUsageHistory history, ExternalGracePeriod grace) {}

  private final GuardClient guards;
  private final PodFinder pods;
  private final BrokerUptimeTracker brokers;
  private Map<String, Watch> watchesByUid = Map.of();

  TopicUsageReader(GuardClient guards, PodFinder pods, BrokerUptimeTracker brokers) {
    this.guards = guards;
    this.pods = pods;
    this.brokers = brokers;
  }

  Found read(List<DeletionRequest> all, DeletionContext context, DeletionRules rules, Instant now) {
    List<TopicState> topics = all.stream().map(DeletionRequest::existingTopic).toList();
    // Use is read last, so that a write after a topic was found empty is still seen.
    Map<String, RecordCount> contents = countRecords(context.admin(), topics);
    GroupReading groups = GroupReader.read(context.admin());
    // The controller's list can be seconds old, and a broker that has returned since has clients.
    brokers.observe(new BrokerReader(context.admin()).brokers(), now);
    ClusterUse use =
        rules.guarded() ? guards.use(context.cluster(), brokers.hosts(), contents.keySet()) : null;
    ObservedGroups facts = groups.facts(rules.guarded() || GroupReader.mayListAll(context.admin()));
    Map<String, TopicUsageHistory> histories =
        rules.guarded() ? Map.of() : watch(all, contents, facts, rules, now);
    Set<String> neverWritten = new HashSet<>(contents.keySet());
    neverWritten.removeIf(topic -> written(contents, topic) != 0);
    var down = brokers.downSince(topics, now);
    var observed = new TopicUsageCheck.Facts(facts, use, down, histories, neverWritten);
    TopicUsageCheck check = new TopicUsageCheck(rules.inUseIgnore(), observed, pods::podAt, now);

    List<DeletionRequest> checked = new ArrayList<>();
    for (DeletionRequest one : all) {
      boolean holdsRecords =
          contents.getOrDefault(one.topicName(), RecordCount.UNKNOWN).mayHoldRecords();
      TopicInUse inUse =
          one.has(Annotations.FORCE_DELETE) ? null : inUse(one, holdsRecords, check, rules, now);
      Checks was = one.checks();
      checked.add(
          one.with(new Checks(was.cause(), was.arrivedAt(), was.wasHeld(), holdsRecords, inUse)));
    }
    return new Found(checked, groups);
  }

  static Map<String, RecordCount> countRecords(Admin admin, List<TopicState> topics) {
    return new RecordCounter(admin).count(topics, topic -> Optional.empty());
  }

  /** Negative when a partition did not answer. */
  private static long written(Map<String, RecordCount> contents, String topic) {
    RecordCount count = contents.getOrDefault(topic, RecordCount.UNKNOWN);
    return count.known() ? count.written() : -1;
  }

  private @Nullable TopicInUse inUse(
      DeletionRequest one,
      boolean holdsRecords,
      TopicUsageCheck check,
      DeletionRules rules,
      Instant now) {
    TopicInUse inUse = check.check(one.existingTopic(), window(one, rules)).orElse(null);
    Watch watch = watchesByUid.get(one.uid());
    return watch != null
            && holdsRecords
            && one.checks().cause() == DeletionCause.RESOURCE_DELETED
            && !one.has(Annotations.PURGE)
        ? watch.grace().extend(inUse, rules.gracePeriod(), now)
        : inUse;
  }

  /** Adds this reading to each topic's history, and returns them by topic. */
  private Map<String, TopicUsageHistory> watch(
      List<DeletionRequest> all,
      Map<String, RecordCount> contents,
      ObservedGroups facts,
      DeletionRules rules,
      Instant now) {
    GroupUsageCheck groups = new GroupUsageCheck(rules.inUseIgnore(), facts);
    Map<String, Watch> watches = new HashMap<>();
    Map<String, TopicUsageHistory> histories = new HashMap<>();
    for (DeletionRequest one : all) {
      String topic = one.topicName();
      Watch before = watchesByUid.get(one.uid());
      if (before == null) {
        var grace =
            ExternalGracePeriod.resume(one.requestedAt(), notBefore(one), rules.gracePeriod(), now);
        before = new Watch(TopicUsageHistory.start(now), grace);
      }
      long written = written(contents, topic);
      TopicUsageHistory history =
          before.history().next(topic, written, groups, window(one, rules), now);
      watches.put(one.uid(), new Watch(history, before.grace().usedAt(history.usedAt())));
      histories.put(topic, history);
    }
    watchesByUid = watches;
    return histories;
  }

  private static Duration window(DeletionRequest one, DeletionRules rules) {
    return one.checks().cause() == DeletionCause.RESOURCE_DELETED
        ? rules.inUseWindow()
        : Collections.min(List.of(rules.inUseWindow(), EPHEMERAL_WINDOW));
  }

  private static @Nullable Instant notBefore(DeletionRequest one) {
    KafkaTopicStatus.Deletion deletion = one.resource().status().deletion();
    try {
      return deletion == null || deletion.notBefore() == null
          ? null
          : Instant.parse(deletion.notBefore());
    } catch (DateTimeParseException edited) {
      return null;
    }
  }
}
