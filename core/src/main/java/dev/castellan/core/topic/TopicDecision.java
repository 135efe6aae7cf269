package dev.castellan.core.topic;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What to do about one KafkaTopic. */
public sealed interface TopicDecision {
  /** What this would change in Kafka, one phrase each. */
  default List<String> changes() {
    return List.of();
  }

  /** Change nothing, and say why. */
  record Refuse(Reason reason, String message, @Nullable PendingChange pendingChange)
      implements TopicDecision {
    public Refuse(Reason reason, String message) {
      this(reason, message, null);
    }
  }

  /** Kafka matches the spec. */
  record Keep() implements TopicDecision {}

  /**
   * Create the topic. Null counts are left to the brokers.
   *
   * @param partitions those of the first request
   * @param allPartitions those that the topic gets in the end
   */
  record Create(
      @Nullable Integer partitions,
      @Nullable Integer allPartitions,
      @Nullable Integer replicationFactor,
      @Nullable List<List<Integer>> assignment,
      Map<String, String> config,
      List<String> warnings)
      implements TopicDecision {
    @Override
    public List<String> changes() {
      return List.of(
          "create the topic with %s partitions and %s%s"
              .formatted(
                  allPartitions == null ? "the default number of" : allPartitions,
                  replicationFactor == null
                      ? "the default replication factor"
                      : "replication factor " + replicationFactor,
                  config.isEmpty() ? "" : ", and settings " + new TreeMap<>(config)));
    }
  }

  /** How a resource gets a topic that exists. */
  enum Takeover {
    /** It owns the topic already. */
    NONE,
    ADOPT,
    /** The topic is closed, in the grace period of its deletion. */
    RESTORE
  }

  /** Raise the partition count; with no assignment for the new partitions, Kafka places them. */
  record Growth(int from, int to, @Nullable List<List<Integer>> assignment) {}

  /**
   * Change a topic that exists, in the order of these fields.
   *
   * @param keys the settings that the resource owns afterwards
   * @param goal where replicas must move
   * @param losses the ways in which this can discard records
   * @param warnings its other consequences
   * @param approval what the change needs if the topic holds records; null when it needs nothing
   */
  record Update(
      Takeover takeover,
      List<SettingChange> settings,
      Set<String> keys,
      @Nullable Growth growth,
      @Nullable PlacementGoal goal,
      List<String> losses,
      List<String> warnings,
      @Nullable Approval approval)
      implements TopicDecision {
    /** Whether this writes to Kafka itself; moves are left to the cluster's one executor. */
    public boolean writes() {
      return takeover != Takeover.NONE || !settings.isEmpty() || growth != null;
    }

    /** The approval that is still missing, if any. */
    public Optional<Approval> missingApproval() {
      return Optional.ofNullable(approval).filter(needed -> !needed.given());
    }

    @Override
    public List<String> changes() {
      List<String> changes = new ArrayList<>();
      if (takeover != Takeover.NONE) {
        changes.add(
            takeover == Takeover.ADOPT ? "adopt the existing topic" : "restore the deleted topic");
      }
      settings.forEach(setting -> changes.add(setting.describe()));
      if (growth != null) {
        changes.add("raise the partitions from %d to %d".formatted(growth.from(), growth.to()));
      }
      if (goal instanceof PlacementGoal.Factor factor) {
        changes.add("change the replication factor to " + factor.replicas());
      } else if (goal instanceof PlacementGoal.Assignment) {
        changes.add("move replicas to match spec.assignment");
      } else if (goal != null) {
        throw new IllegalStateException("Unknown goal: " + goal);
      }
      return changes;
    }
  }
}
