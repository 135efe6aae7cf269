package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.Candidate;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.UseCheck;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kube.PodAddresses;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

  private record EndOffsets(long sum, Instant since) {}

  private final GuardClient guards;
  private final PodAddresses pods;
  private final BrokerPresence brokers;
  private Map<String, EndOffsets> endsByUid = Map.of();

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
    UseCheck check =
        new UseCheck(
            rules.inUseIgnore(),
            new UseCheck.Facts(
                groups.members(),
                groups.complete(),
                use,
                brokers.downSince(topics, now),
                rules.guarded() ? Map.of() : watchEndOffsets(all, contents, now)),
            pods::podAt,
            now);

    List<Candidate> candidates = new ArrayList<>();
    for (Screened one : all) {
      Duration window =
          one.ground() == Ground.FIRM
              ? rules.inUseWindow()
              : Collections.min(List.of(rules.inUseWindow(), EPHEMERAL_WINDOW));
      candidates.add(
          new Candidate(
              one.topic().name(),
              one.wish(),
              one.ground(),
              one.arrivedAt(),
              contents.getOrDefault(one.topic().name(), Contents.UNKNOWN).holdsRecords(),
              one.wish().force() ? null : check.check(one.topic(), window).orElse(null),
              one.wasHeld()));
    }
    return new Found(candidates, groups);
  }

  private Map<String, Instant> watchEndOffsets(
      List<Screened> all, Map<String, Contents> contents, Instant now) {
    Map<String, EndOffsets> ends = new HashMap<>();
    Map<String, Instant> unchangedSince = new HashMap<>();
    for (Screened one : all) {
      long sum = contents.getOrDefault(one.topic().name(), Contents.UNKNOWN).written();
      EndOffsets before = endsByUid.get(one.wish().uid());
      EndOffsets seen =
          before != null && before.sum() == sum && sum >= 0 ? before : new EndOffsets(sum, now);
      ends.put(one.wish().uid(), seen);
      if (sum != 0) {
        unchangedSince.put(one.topic().name(), seen.since());
      }
    }
    endsByUid = ends;
    return unchangedSince;
  }
}
