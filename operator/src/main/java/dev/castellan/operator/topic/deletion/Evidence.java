package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.Busy;
import dev.castellan.core.deletion.Candidate;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.ExternalGracePeriod;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.GroupCheck;
import dev.castellan.core.deletion.GroupFacts;
import dev.castellan.core.deletion.UseCheck;
import dev.castellan.core.deletion.UseHistory;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kube.PodAddresses;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds out afresh what the topics that would go hold, and who uses them. */
final class Evidence {
  /** The clients of an ephemeral namespace end with it, so only use that goes on counts. */
  private static final Duration EPHEMERAL_WINDOW = Duration.ofSeconds(10);

  /** A deletion that has passed the checks that need no word from Kafka. */
  record Screened(
      Leaving leaving,
      TopicState topic,
      Wish wish,
      Ground ground,
      Instant arrivedAt,
      boolean wasHeld) {}

  record Found(List<Candidate> candidates, GroupReading groups) {}

  /** What is remembered of a deletion on a cluster without the guard. */
  private record Watch(UseHistory history, ExternalGracePeriod grace) {}

  private final GuardClient guards;
  private final PodAddresses pods;
  private final BrokerPresence brokers;
  private Map<String, Watch> watchesByUid = Map.of();

  Evidence(GuardClient guards, PodAddresses pods, BrokerPresence brokers) {
    this.guards = guards;
    this.pods = pods;
    this.brokers = brokers;
  }

  Found gather(List<Screened> all, ClusterView view, DeletionRules rules, Instant now) {
    List<TopicState> topics = all.stream().map(Screened::topic).toList();
    // Use is read last, so that a write after a topic was found empty is still seen.
    Map<String, Contents> contents = Contents.read(view.admin(), topics);
    GroupReading groups = GroupReader.read(view.admin());
    // The loop's list can be seconds old, and a broker that has returned since has clients.
    brokers.observe(new BrokerReader(view.admin()).brokers(), now);
    ClusterUse use =
        rules.guarded() ? guards.use(view.cluster(), brokers.hosts(), contents.keySet()) : null;
    GroupFacts facts = groups.facts(rules.guarded() || GroupReader.mayListAll(view.admin()));
    Map<String, UseHistory> histories =
        rules.guarded() ? Map.of() : watch(all, contents, facts, rules, now);
    Set<String> neverWritten = new HashSet<>(contents.keySet());
    neverWritten.removeIf(topic -> contents.getOrDefault(topic, Contents.UNKNOWN).written() != 0);
    UseCheck check =
        new UseCheck(
            rules.inUseIgnore(),
            new UseCheck.Facts(facts, use, brokers.downSince(topics, now), histories, neverWritten),
            pods::podAt,
            now);

    List<Candidate> candidates = new ArrayList<>();
    for (Screened one : all) {
      boolean holdsRecords =
          contents.getOrDefault(one.topic().name(), Contents.UNKNOWN).holdsRecords();
      candidates.add(
          new Candidate(
              one.topic().name(),
              one.wish(),
              one.ground(),
              one.arrivedAt(),
              holdsRecords,
              one.wish().force() ? null : busy(one, holdsRecords, check, rules, now),
              one.wasHeld()));
    }
    return new Found(candidates, groups);
  }

  private @Nullable Busy busy(
      Screened one, boolean holdsRecords, UseCheck check, DeletionRules rules, Instant now) {
    Busy busy = check.check(one.topic(), window(one, rules)).orElse(null);
    Watch watch = watchesByUid.get(one.wish().uid());
    return watch != null && holdsRecords && one.ground() == Ground.FIRM && !one.wish().purge()
        ? watch.grace().extend(busy, rules.gracePeriod(), now)
        : busy;
  }

  /** Adds this reading to each topic's history, and returns them by topic. */
  private Map<String, UseHistory> watch(
      List<Screened> all,
      Map<String, Contents> contents,
      GroupFacts facts,
      DeletionRules rules,
      Instant now) {
    GroupCheck groups = new GroupCheck(rules.inUseIgnore(), facts);
    Map<String, Watch> watches = new HashMap<>();
    Map<String, UseHistory> histories = new HashMap<>();
    for (Screened one : all) {
      String topic = one.topic().name();
      Watch before = watchesByUid.get(one.wish().uid());
      if (before == null) {
        before =
            new Watch(
                UseHistory.start(now),
                ExternalGracePeriod.resume(
                    one.wish().requestedAt(), notBefore(one), rules.gracePeriod(), now));
      }
      long written = contents.getOrDefault(topic, Contents.UNKNOWN).written();
      UseHistory history = before.history().next(topic, written, groups, window(one, rules), now);
      watches.put(one.wish().uid(), new Watch(history, before.grace().usedAt(history.usedAt())));
      histories.put(topic, history);
    }
    watchesByUid = watches;
    return histories;
  }

  private static Duration window(Screened one, DeletionRules rules) {
    return one.ground() == Ground.FIRM
        ? rules.inUseWindow()
        : Collections.min(List.of(rules.inUseWindow(), EPHEMERAL_WINDOW));
  }

  private static @Nullable Instant notBefore(Screened one) {
    KafkaTopicStatus.Deletion deletion = one.leaving().resource().status().deletion();
    try {
      return deletion == null || deletion.notBefore() == null
          ? null
          : Instant.parse(deletion.notBefore());
    } catch (DateTimeParseException edited) {
      return null;
    }
  }
}
