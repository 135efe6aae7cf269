package dev.castellan.core.topic;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.TopicSettings;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Growth;
import dev.castellan.core.topic.TopicDecision.Keep;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Takeover;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides the next step for one KafkaTopic. The whole spec is checked before any of it is acted on.
 */
public final class TopicPlanner {
  /**
   * Kafka writes 10,000 records for one request, and the topic and its settings take some. A larger
   * topic grows in a second step.
   */
  private static final int MAX_PARTITIONS_AT_CREATION = 9_700;

  private TopicPlanner() {}

  public static TopicDecision plan(
      DesiredTopic desired, TopicOwnership ownership, TopicPlanningInput observed) {
    Refuse refusal = TopicRefusals.notAdmitted(desired, observed.tenancy());
    if (refusal != null) {
      return refusal;
    }
    if (!desired.problems().isEmpty()) {
      return new Refuse(Reason.INVALID_SPEC, String.join(" ", desired.problems()));
    }
    refusal = TopicRefusals.nameTaken(desired, observed);
    if (refusal != null) {
      return refusal;
    }
    TopicState topic = observed.topic();
    String knownId = ownership.topicId();
    boolean owned = topic != null && topic.id().equals(knownId);
    if (knownId != null && !owned && !knownId.equals(desired.acknowledgedLoss())) {
      return TopicRefusals.lost(desired.name(), knownId, topic);
    }
    if (knownId == null
        && (topic == null || observed.closed() != null)
        && !ownership.history().mayBringBack(desired.acknowledgedLoss())) {
      return TopicRefusals.deletedByItsOwner(
          desired.name(), String.valueOf(ownership.history().conflictingTopicId()), topic != null);
    }
    refusal = TopicRefusals.invalidLayout(desired, observed);
    if (refusal != null) {
      return refusal;
    }
    refusal =
        TopicRefusals.overLimit(
            desired, observed, topic != null && owned ? topic.partitions().size() : 0);
    if (refusal != null) {
      return refusal;
    }
    if (topic == null) {
      return create(desired, observed);
    }
    if (observed.closed() != null) {
      return update(desired, TopicOwnership.NONE, observed, topic, Takeover.RESTORE);
    }
    Tenancy tenancy = observed.tenancy();
    if (!owned && !ownership.marked() && tenancy != null && tenancy.overlaps()) {
      return TopicRefusals.mayBelongToAnotherTenant(topic, tenancy);
    }
    if (owned) {
      return update(desired, ownership, observed, topic, Takeover.NONE);
    }
    TopicOwnership earlier =
        ownership.createdForAnEarlierSpec(observed.config()) ? ownership : TopicOwnership.NONE;
    return update(desired, earlier, observed, topic, Takeover.ADOPT);
  }

  /** The number of partitions that the topic will have. */
  public static int partitions(DesiredTopic desired, TopicPlanningInput observed) {
    if (desired.partitions() != null) {
      return desired.partitions();
    }
    return observed.topic() != null
        ? observed.topic().partitions().size()
        : observed.defaults().partitions();
  }

  /** The replication factor that the topic will have, where that is known. */
  public static @Nullable Integer factor(DesiredTopic desired, TopicPlanningInput observed) {
    if (desired.replicationFactor() != null) {
      return desired.replicationFactor();
    }
    return observed.topic() != null
        ? Integer.valueOf(observed.topic().replicationFactor())
        : observed.defaults().replicationFactor();
  }

  private static Create create(DesiredTopic desired, TopicPlanningInput observed) {
    Integer partitions =
        desired.partitions() == null
            ? null
            : Math.min(desired.partitions(), MAX_PARTITIONS_AT_CREATION);
    List<List<Integer>> assignment =
        desired.assignment() == null || partitions == null
            ? null
            : desired.assignment().subList(0, partitions);
    return new Create(
        partitions,
        desired.partitions(),
        desired.replicationFactor(),
        assignment,
        desired.config(),
        TopicValidation.warnings(desired, factor(desired, observed)));
  }

  private static TopicDecision update(
      DesiredTopic desired,
      TopicOwnership ownership,
      TopicPlanningInput observed,
      TopicState topic,
      Takeover takeover) {
    Map<String, String> wanted = wantedSettings(desired, ownership, observed, topic);
    TopicConfig before = observed.config();
    Map<String, String> set = new TreeMap<>(wanted);
    set.entrySet()
        .removeIf(setting -> holds(before.overrides(), setting.getKey(), setting.getValue()));
    Set<String> removed = new TreeSet<>(ownership.keys());
    removed.removeIf(key -> wanted.containsKey(key) || !before.overrides().containsKey(key));
    Growth growth = growth(desired, topic);
    boolean misplaced = topic.count(desired::misplaces) > 0;
    if (takeover == Takeover.NONE
        && set.isEmpty()
        && removed.isEmpty()
        && growth == null
        && !misplaced
        && !mustGrow(desired, topic)) {
      return new Keep();
    }

    List<SettingChange> settings = new ArrayList<>();
    set.forEach(
        (key, value) -> {
          boolean drift = ownership.keys().contains(key) && holds(ownership.reported(), key, value);
          settings.add(new SettingChange(key, before.effective(key), value, drift));
        });
    removed.forEach(
        key -> settings.add(new SettingChange(key, before.effective(key), null, false)));
    ChangeRisks risks = new ChangeRisks(desired, observed, topic, settings);
    boolean adopting = takeover == Takeover.ADOPT && !ownership.marked();
    Approval approval = risks.approval(ownership, adopting);
    if (adopting
        && approval != null
        && !approval.given()
        && approval.changes().stream().anyMatch(RiskyChange::discards)) {
      return TopicRefusals.needsApproval(topic, approval.pending(RecordCount.UNKNOWN));
    }
    List<String> warnings = new ArrayList<>();
    if (growth != null) {
      warnings.add(
          "With %d partitions in place of %d, keys map to other partitions, so records of one key may be read out of order."
              .formatted(growth.to(), growth.from()));
    }
    String minIsr = set.get(TopicConfig.MIN_ISR);
    if (minIsr != null && !minIsr.equals(desired.config().get(TopicConfig.MIN_ISR))) {
      warnings.add(
          "min.insync.replicas is held at %s until the replicas have moved, since Kafka would otherwise refuse acks=all writes meanwhile."
              .formatted(minIsr));
    } else if (minIsr != null) {
      warnings.addAll(TopicValidation.warnings(desired, factor(desired, observed)));
    }
    return new Update(
        takeover,
        List.copyOf(settings),
        Set.copyOf(wanted.keySet()),
        growth,
        misplaced ? desired.goal(topic.partitions().size()) : null,
        risks.losses(),
        List.copyOf(warnings),
        approval);
  }

  /**
   * The declared settings, except while replicas move in a topic with fewer copies than its minimum
   * ISR. Kafka caps that minimum at the number of replicas, the ones still being filled included,
   * so it would refuse acks=all writes for as long as the copy takes. Holding the minimum at the
   * old factor asks for as many copies as before.
   */
  private static Map<String, String> wantedSettings(
      DesiredTopic desired,
      TopicOwnership ownership,
      TopicPlanningInput observed,
      TopicState topic) {
    String key = TopicConfig.MIN_ISR;
    boolean someoneElses =
        observed.config().overrides().containsKey(key)
            && !ownership.keys().contains(key)
            && !desired.config().containsKey(key);
    if (someoneElses || topic.count(desired::misplaces) == 0) {
      return desired.config();
    }
    int copies = topic.replicationFactor();
    if (eventualMinIsr(desired, observed) <= copies) {
      return desired.config();
    }
    Map<String, String> wanted = new HashMap<>(desired.config());
    wanted.put(key, Integer.toString(copies));
    return wanted;
  }

  /**
   * The marker for a min.insync.replicas that the resource has set below what the topic should end
   * with.
   */
  public static Optional<Marker.LoweredMinIsr> loweredMinIsr(
      DesiredTopic desired, TopicOwnership ownership, TopicPlanningInput observed) {
    String key = TopicConfig.MIN_ISR;
    TopicState topic = observed.topic();
    String override = observed.config().overrides().get(key);
    return topic != null
            && override != null
            && ownership.keys().contains(key)
            && observed.config().minIsr() < eventualMinIsr(desired, observed)
        ? Optional.of(
            new Marker.LoweredMinIsr(topic.name(), topic.id(), override, desired.config().get(key)))
        : Optional.empty();
  }

  private static int eventualMinIsr(DesiredTopic desired, TopicPlanningInput observed) {
    return observed
        .config()
        .with(desired.config(), Set.of(TopicConfig.MIN_ISR), observed.defaults().settings())
        .minIsr();
  }

  private static boolean mustGrow(DesiredTopic desired, TopicState topic) {
    return desired.partitions() != null && desired.partitions() > topic.partitions().size();
  }

  /**
   * Kafka gives new partitions as many replicas as the first one has, so growth waits while a move
   * inflates that.
   */
  private static @Nullable Growth growth(DesiredTopic desired, TopicState topic) {
    Integer to = desired.partitions();
    if (to == null || !mustGrow(desired, topic) || topic.count(Partition::moving) > 0) {
      return null;
    }
    int from = topic.partitions().size();
    List<List<Integer>> assignment = desired.assignment();
    boolean sameWidth =
        assignment != null
            && assignment.get(0).size() == topic.partitions().get(0).replicas().size();
    return new Growth(
        from, to, assignment != null && sameWidth ? assignment.subList(from, to) : null);
  }

  static boolean holds(Map<String, String> settings, String key, String value) {
    String held = settings.get(key);
    return held != null && (held.equals(value) || TopicSettings.same(key, held, value));
  }
}
