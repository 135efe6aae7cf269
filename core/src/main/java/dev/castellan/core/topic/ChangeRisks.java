package dev.castellan.core.topic;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.approval.RecordLoss;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.model.TopicState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What in one change of an existing topic can discard records, or cannot be undone. */
record ChangeRisks(
    DesiredTopic desired,
    TopicPlanningInput observed,
    TopicState topic,
    List<SettingChange> settings) {
  private static final int SUSPICIOUS_GROWTH = 10;

  /** One sentence for each way in which the settings can discard records, drift included. */
  List<String> losses() {
    return RecordLoss.between(observed.config(), after(settings)).stream()
        .map(loss -> loss.describe(RecordCount.UNKNOWN))
        .toList();
  }

  /** Null when nothing is at stake, or the change only puts back what an applied spec declares. */
  @Nullable Approval approval(TopicOwnership ownership, boolean adopting) {
    if (ownership.applied() || (adopting && topic.id().equals(desired.approvedAdoption()))) {
      return null;
    }
    TopicConfig before = after(settings.stream().filter(SettingChange::drift).toList());
    TopicConfig after = after(settings);
    List<RiskyChange> risks = new ArrayList<>(RecordLoss.between(before, after));
    if (adopting) {
      RecordLoss.policyChange(before, after)
          .filter(change -> !risks.contains(change))
          .ifPresent(risks::add);
    }
    int partitions = topic.partitions().size();
    Integer wanted = desired.partitions();
    if (wanted != null && wanted >= SUSPICIOUS_GROWTH * partitions) {
      risks.add(
          new RiskyChange(RiskyChange.PARTITIONS, Integer.toString(partitions), wanted.toString()));
    }
    if (Objects.equals(desired.replicationFactor(), 1) && topic.replicationFactor() > 1) {
      risks.add(
          new RiskyChange(
              RiskyChange.REPLICATION_FACTOR, Integer.toString(topic.replicationFactor()), "1"));
    }
    return risks.isEmpty()
        ? null
        : Approval.of(
            topic.id(), ownership.history().approvedChange(), risks, desired.approvedChange());
  }

  private TopicConfig after(List<SettingChange> changes) {
    return observed.config().with(changes, observed.defaults().settings());
  }
}
