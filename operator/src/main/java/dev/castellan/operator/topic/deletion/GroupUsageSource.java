package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.ExternalGracePeriod;
import dev.castellan.core.deletion.GroupUsageCheck;
import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.core.deletion.TopicUsageCheck;
import dev.castellan.core.deletion.TopicUsageHistory;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.GroupReader;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Watches groups and end offsets over time, on a cluster without the guard. */
final class GroupUsageSource implements TopicUsageReader.Source {
  private record Watch(TopicUsageHistory history, ExternalGracePeriod grace) {}

  private final DeletionContext context;
  private final Map<DeletionRequest, Watch> watches = new HashMap<>();

  GroupUsageSource(DeletionContext context) {
    this.context = context;
  }

  @Override
  public boolean mayListAllGroups() {
    return GroupReader.mayListAll(context.admin());
  }

  @Override
  public Function<DeletionRequest, Optional<TopicInUse>> read(
      List<DeletionRequest> all,
      Map<String, RecordCount> contents,
      ObservedGroups groups,
      DeletionRules rules,
      Instant now) {
    GroupUsageCheck readers = new GroupUsageCheck(rules.inUseIgnore(), groups);
    watches.keySet().retainAll(new HashSet<>(all));
    Map<String, TopicUsageHistory> histories = new HashMap<>();
    Set<String> neverWritten = new HashSet<>();
    for (DeletionRequest one : all) {
      String topic = one.topicName();
      RecordCount count = contents.getOrDefault(topic, RecordCount.UNKNOWN);
      long written = count.known() ? count.written() : -1;
      Watch before = watches.computeIfAbsent(one, first -> start(first, rules, now));
      Duration window = rules.inUseWindow(one.checks().cause());
      TopicUsageHistory history = before.history().next(topic, written, readers, window, now);
      watches.put(one, new Watch(history, before.grace().usedAt(history.usedAt())));
      histories.put(topic, history);
      if (written == 0) {
        neverWritten.add(topic);
      }
    }
    var observations =
        new TopicUsageCheck.Observations(groups, null, Map.of(), histories, neverWritten);
    var check =
        new TopicUsageCheck(rules.inUseIgnore(), observations, address -> Optional.empty(), now);
    return one -> {
      DeletionCause cause = one.checks().cause();
      Optional<TopicInUse> inUse = check.check(one.existingTopic(), rules.inUseWindow(cause));
      boolean hasGracePeriod =
          contents.getOrDefault(one.topicName(), RecordCount.UNKNOWN).mayHoldRecords()
              && cause == DeletionCause.RESOURCE_DELETED
              && !one.has(Annotations.PURGE);
      ExternalGracePeriod grace = Objects.requireNonNull(watches.get(one)).grace();
      return hasGracePeriod
          ? Optional.ofNullable(grace.extend(inUse.orElse(null), rules.gracePeriod(), now))
          : inUse;
    };
  }

  private static Watch start(DeletionRequest one, DeletionRules rules, Instant now) {
    return new Watch(
        TopicUsageHistory.start(now),
        ExternalGracePeriod.resume(one.requestedAt(), notBefore(one), rules.gracePeriod(), now));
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
