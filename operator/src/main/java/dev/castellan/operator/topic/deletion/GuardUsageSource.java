package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.core.deletion.TopicUsageCheck;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.operator.kafka.BrokerReader;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Asks the guards, which see every client. */
record GuardUsageSource(
    DeletionContext context, GuardClient guards, PodFinder pods, BrokerUptimeTracker brokers)
    implements TopicUsageReader.Source {
  @Override
  public boolean mayListAllGroups() {
    return true;
  }

  @Override
  public Function<DeletionRequest, Optional<TopicInUse>> read(
      List<DeletionRequest> all,
      Map<String, RecordCount> contents,
      ObservedGroups groups,
      DeletionRules rules,
      Instant now) {
    // The controller's list can be seconds old, and a broker that has returned since has clients.
    brokers.observe(new BrokerReader(context.admin()).brokers(), now);
    ClusterUse use = guards.use(context.cluster(), brokers.hosts(), contents.keySet());
    var down = brokers.downSince(all.stream().map(DeletionRequest::existingTopic).toList(), now);
    var observations = new TopicUsageCheck.Observations(groups, use, down, Map.of(), Set.of());
    TopicUsageCheck check =
        new TopicUsageCheck(rules.inUseIgnore(), observations, pods::podAt, now);
    return one -> check.check(one.existingTopic(), rules.inUseWindow(one.checks().cause()));
  }
}
