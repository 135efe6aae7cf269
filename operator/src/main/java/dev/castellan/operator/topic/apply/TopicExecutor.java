package dev.castellan.operator.topic.apply;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Growth;
import dev.castellan.core.topic.TopicDecision.Takeover;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicPlanner;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.topic.deletion.DeletionCleaner;
import dev.castellan.operator.topic.observe.KafkaErrorClassifier;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Carries out plans in Kafka, and records each change as an Event and in the cache. */
public final class TopicExecutor {
  private final EventRecorder events;
  private final TopicControllerState state;
  private final DeletionCleaner cleaner;
  private final OwnerMarkerWriter ownerMarkers;
  private final SuspendedRetentionUpdates edits;
  private final Map<String, KafkaException> failures = new HashMap<>();

  public TopicExecutor(
      Clock clock,
      EventRecorder events,
      TopicControllerState state,
      OwnerMarkerWriter ownerMarkers,
      DeletionCleaner cleaner) {
    this.events = events;
    this.state = state;
    this.ownerMarkers = ownerMarkers;
    this.cleaner = cleaner;
    edits = new SuspendedRetentionUpdates(state, clock);
  }

  /** Returns the failures, by topic name. */
  public Map<String, KafkaException> apply(List<TopicPlan> plans) {
    if (plans.isEmpty()) {
      return Map.of();
    }
    failures.clear();
    TopicWriter writer = new TopicWriter(state.admin());

    // One request is all or nothing for a topic. Where a plan takes more, Kafka sees all of it
    // before any is done.
    List<TopicPlan> compound = plans.stream().filter(this::isCompound).toList();
    failures.putAll(writer.alter(settings(compound, edits::eventual), true));
    failures.putAll(writer.grow(growths(compound), true));

    withoutFailed(plans).forEach(this::reserve);
    failures.putAll(ownerMarkers.mark(withoutFailed(plans)));
    create(writer, withoutFailed(plans));
    takeOver(withoutFailed(plans));
    edits.record(withoutFailed(plans));
    failures.putAll(writer.alter(settings(withoutFailed(plans), edits::immediate), false));
    withoutFailed(plans).forEach(this::altered);
    failures.putAll(writer.grow(growths(withoutFailed(plans)), false));
    withoutFailed(plans).forEach(this::grown);
    return Map.copyOf(failures);
  }

  /** The marker outlives the resource, so the setting is put back whatever becomes of that. */
  public void markLoweredMinIsr(List<TopicPlan> plans) {
    List<Marker.LoweredMinIsr> lowered = new ArrayList<>();
    for (TopicPlan plan : plans) {
      if (plan.decision() instanceof Update
          && plan.ownTopic() != null
          && !plan.tracked().paused()) {
        TopicPlanner.loweredMinIsr(plan.tracked().desired(), plan.ownership(), plan.observed())
            .ifPresent(lowered::add);
      }
    }
    MarkerCache.require(state.markers().put(lowered));
  }

  private boolean isCompound(TopicPlan plan) {
    return plan.decision() instanceof Update update
        && (update.takeover() != Takeover.NONE
            || edits.isSuspended(plan)
            || (update.growth() != null && !update.settings().isEmpty()));
  }

  private List<TopicPlan> withoutFailed(List<TopicPlan> plans) {
    return plans.stream().filter(plan -> !failures.containsKey(plan.tracked().topicName)).toList();
  }

  /** The controller of another KafkaCluster may be adopting the same topic at this moment. */
  private void reserve(TopicPlan plan) {
    TopicState topic = plan.observed().topic();
    if (topic != null && !state.owners.take(plan.tracked().resource(), state.key, topic.id())) {
      failures.put(
          topic.name(), new KafkaException("Another KafkaTopic has just taken the topic."));
    }
  }

  private void create(TopicWriter writer, List<TopicPlan> plans) {
    Map<String, Create> creates = new HashMap<>();

    for (TopicPlan plan : plans) {
      if (plan.decision() instanceof Create create) {
        creates.put(plan.tracked().topicName, create);
      }
    }

    var answers = writer.create(creates, state.clusterView().defaults().partitions());
    for (TopicPlan plan : plans) {
      var answer = answers.get(plan.tracked().topicName);
      if (answer != null && answer.failure() != null) {
        failures.put(plan.tracked().topicName, answer.failure());
      } else if (answer != null && plan.decision() instanceof Create create) {
        created(plan.tracked(), create, answer.orThrow());
      }
    }
    ownerMarkers.unmark(creates.keySet().stream().filter(this::isRefused).toList());
  }

  private boolean isRefused(String topic) {
    KafkaException failure = failures.get(topic);
    return failure instanceof TopicExistsException
        || (failure != null && KafkaErrorClassifier.of(failure) != null);
  }

  private void created(TrackedTopic tracked, Create create, TopicWriter.Created topic) {
    state.snapshot.created(tracked.topicName, topic);
    tracked.acquired(topic.id(), create.config().keySet());
    state.owners.set(tracked.resource(), state.key, tracked.topicId());

    events.normal(
        tracked.resource(),
        "Created",
        "Created topic %s with id %s, %d partitions and replication factor %d."
            .formatted(
                tracked.topicName, topic.id(), topic.partitions(), topic.replicationFactor()));
    create.warnings().forEach(warning -> events.warning(tracked.resource(), "Caution", warning));
  }

  private void takeOver(List<TopicPlan> plans) {
    List<Marker.Closed> closed =
        plans.stream().map(plan -> plan.observed().closed()).filter(Objects::nonNull).toList();
    if (!closed.isEmpty()) {
      cleaner.restore(closed);
    }
    for (TopicPlan plan : plans) {
      TopicState topic = plan.observed().topic();
      if (plan.decision() instanceof Update update
          && update.takeover() != Takeover.NONE
          && topic != null) {
        plan.tracked().acquired(topic.id(), update.keys());
        boolean adopted = update.takeover() == Takeover.ADOPT;
        events.normal(
            plan.tracked().resource(),
            adopted ? "Adopted" : "Restored",
            "%s topic %s with id %s, and the records that it holds."
                .formatted(adopted ? "Adopted" : "Restored", topic.name(), topic.id()));
      }
    }
  }

  private void altered(TopicPlan plan) {
    if (!(plan.decision() instanceof Update update) || update.settings().isEmpty()) {
      return;
    }
    TrackedTopic tracked = plan.tracked();
    String name = tracked.topicName;
    var before = Objects.requireNonNullElse(state.snapshot.config(name), plan.observed().config());
    state.snapshot.altered(name, before.with(edits.immediate(plan, update), state.defaults()));
    tracked.settingsWritten(update.keys());
    describe(update, false)
        .map(changes -> "Changed topic %s: %s.".formatted(name, changes))
        .ifPresent(message -> events.normal(tracked.resource(), "Updated", message));
    String drifted = "Topic %s was changed outside its spec, and is put back: %s.";
    describe(update, true)
        .map(changes -> drifted.formatted(name, changes))
        .ifPresent(message -> events.warning(tracked.resource(), "DriftCorrected", message));
    update.losses().forEach(loss -> events.warning(tracked.resource(), "Caution", loss));
  }

  private void grown(TopicPlan plan) {
    if (!(plan.decision() instanceof Update update)) {
      return;
    }
    TopicState topic = plan.observed().topic();
    Growth growth = update.growth();
    if (growth != null && topic != null) {
      state.snapshot.grown(topic, growth.to());
      events.normal(
          plan.tracked().resource(),
          "Updated",
          "Changed topic %s: raise the partitions from %d to %d."
              .formatted(topic.name(), growth.from(), growth.to()));
    }
    update.warnings().forEach(text -> events.warning(plan.tracked().resource(), "Caution", text));
  }

  private static Optional<String> describe(Update update, boolean drift) {
    return update.settings().stream()
        .filter(change -> change.drift() == drift)
        .map(SettingChange::describe)
        .reduce((a, b) -> a + "; " + b);
  }

  private static Map<String, List<SettingChange>> settings(
      List<TopicPlan> plans, BiFunction<TopicPlan, Update, List<SettingChange>> choice) {
    Map<String, List<SettingChange>> settings = new HashMap<>();
    for (TopicPlan plan : plans) {
      if (plan.decision() instanceof Update update) {
        settings.put(plan.tracked().topicName, choice.apply(plan, update));
      }
    }
    settings.values().removeIf(List::isEmpty);
    return settings;
  }

  private static Map<String, Growth> growths(List<TopicPlan> plans) {
    Map<String, Growth> growths = new HashMap<>();
    for (TopicPlan plan : plans) {
      if (plan.decision() instanceof Update update && update.growth() != null) {
        growths.put(plan.tracked().topicName, update.growth());
      }
    }
    return growths;
  }
}
