package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.ObservedGroups;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.RecordCounter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds out afresh what the topics that would go hold, and who uses them. */
record TopicUsageReader(
    DeletionContext context, Source source, Supplier<ConnectorUsageReader> connectors) {
  record Found(List<DeletionRequest> requests, GroupReading groups) {}

  /** Tells who uses the topics that are about to go. */
  interface Source {
    /** Whether Kafka would now list every group to the operator. */
    boolean mayListAllGroups();

    /**
     * Returns, for each request, its topic's use; empty while it is idle.
     *
     * @param contents by topic name, counted before the groups were read
     */
    Function<DeletionRequest, Optional<TopicInUse>> read(
        List<DeletionRequest> all,
        Map<String, RecordCount> contents,
        ObservedGroups groups,
        DeletionRules rules,
        Instant now);
  }

  Found read(List<DeletionRequest> all, Instant now) {
    List<TopicState> topics = all.stream().map(DeletionRequest::existingTopic).toList();
    // Asked before and after, since a permission can come or go while the groups are read.
    boolean mayListAll = source.mayListAllGroups();
    // Use is read last, so that a write after a topic was found empty is still seen.
    Map<String, RecordCount> contents = new RecordCounter(context.admin()).count(topics);
    GroupReading groups = GroupReader.read(context.admin());
    ObservedGroups seen = groups.observed(mayListAll && source.mayListAllGroups());
    var use = source.read(all, contents, seen, DeletionRules.of(context.cluster().spec()), now);
    ConnectorUsageReader byConnectors = connectors.get();
    List<DeletionRequest> checked = new ArrayList<>();
    for (DeletionRequest one : all) {
      boolean holdsRecords =
          contents.getOrDefault(one.topicName(), RecordCount.UNKNOWN).mayHoldRecords();
      TopicInUse known = one.has(Annotations.FORCE_DELETE) ? null : use.apply(one).orElse(null);
      TopicInUse inUse = byConnectors.addTo(one, known);
      Checks was = one.checks();
      checked.add(
          one.with(new Checks(was.cause(), was.arrivedAt(), was.wasHeld(), holdsRecords, inUse)));
    }
    return new Found(checked, groups);
  }
}
