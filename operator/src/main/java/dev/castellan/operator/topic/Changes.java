package dev.castellan.operator.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Growth;
import dev.castellan.core.topic.TopicDecision.Takeover;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.topic.deletion.Deletions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Carries out a batch of plans in Kafka, records each change as an Event, and lays it over the
 * snapshot. One instance serves one batch.
 */
final class Changes {
  private final Kube kube;
  private final ClusterState state;
  private final Deletions deletions;
  private final TopicWriter writer;
  private final SuspendedEdits edits;
  private final Map<String, KafkaException> failures = new HashMap<>();

  private Changes(Kube kube, ClusterState state, Deletions deletions) {
    this.kube = kube;
    this.state = state;
    this.deletions = deletions;
    writer = new TopicWriter(state.admin());
    edits = new SuspendedEdits(state, kube.clock());
  }

  /**
   * @return the failures, by topic name
   */
  static Map<String, KafkaException> apply(
      Kube kube, ClusterState state, Deletions deletions, List<Plan> plans) {
    return plans.isEmpty() ? Map.of() : new Changes(kube, state, deletions).apply(plans);
  }

  private Map<String, KafkaException> apply(List<Plan> plans) {
    // One request is all or nothing for a topic. Where a plan takes more, Kafka sees all of it
    // before any is done.
    List<Plan> compound =
        plans.stream()
            .filter(
                plan ->
                    plan.decision() instanceof Update update
                        && (update.takeover() != Takeover.NONE
                            || edits.isSuspended(plan)
                            || (update.growth() != null && !update.settings().isEmpty())))
            .toList();
    failures.putAll(writer.alter(settings(compound, edits::eventual), true));
    failures.putAll(writer.grow(growths(compound), true));

    sound(plans).forEach(this::reserve);
    failures.putAll(state.ownership.claim(sound(plans)));
    create(sound(plans));
    takeOver(sound(plans));
    edits.record(sound(plans));
    failures.putAll(writer.alter(settings(sound(plans), edits::immediate), false));
    sound(plans).forEach(this::altered);
    failures.putAll(writer.grow(growths(sound(plans)), false));
    sound(plans).forEach(this::grown);
    return failures;
  }

  private List<Plan> sound(List<Plan> plans) {
    return plans.stream().filter(plan -> !failures.containsKey(plan.member().topicName)).toList();
  }

  /** The loop of another KafkaCluster may be adopting the same topic at this moment. */
  private void reserve(Plan plan) {
    TopicState topic = plan.observed().topic();
    if (topic != null && !state.owners.take(plan.member().resource(), state.key, topic.id())) {
      failures.put(
          topic.name(), new KafkaException("Another KafkaTopic has just taken the topic."));
    }
  }

  private void create(List<Plan> plans) {
    Map<String, Create> creates = new HashMap<>();
    Map<String, Member> members = new HashMap<>();
    for (Plan plan : plans) {
      if (plan.decision() instanceof Create create) {
        creates.put(plan.member().topicName, create);
        members.put(plan.member().topicName, plan.member());
      }
    }

    writer
        .create(creates, state.defaults.partitions())
        .forEach(
            (name, answer) -> {
              if (answer.failure() != null) {
                failures.put(name, answer.failure());
              } else {
                created(
                    Objects.requireNonNull(members.get(name)),
                    Objects.requireNonNull(creates.get(name)),
                    answer.orThrow());
              }
            });
    state.ownership.disclaim(creates.keySet().stream().filter(this::isRefused).toList());
  }

  private boolean isRefused(String topic) {
    KafkaException failure = failures.get(topic);
    return failure instanceof TopicExistsException
        || (failure != null && KafkaRefusals.of(failure) != null);
  }

  private void created(Member member, Create create, TopicWriter.Created topic) {
    state.snapshot.created(member.topicName, topic);
    member.topicId = topic.id().intern();
    state.owners.set(member.resource(), state.key, member.topicId);
    member.keys = create.config().keySet();
    member.serving = 0;
    kube.events()
        .normal(
            member.resource(),
            "Created",
            "Created topic %s with id %s, %d partitions and replication factor %d."
                .formatted(
                    member.topicName, topic.id(), topic.partitions(), topic.replicationFactor()));
    create
        .warnings()
        .forEach(warning -> kube.events().warning(member.resource(), "Caution", warning));
  }

  private void takeOver(List<Plan> plans) {
    List<Marker.Closed> closed =
        plans.stream().map(plan -> plan.observed().closed()).filter(Objects::nonNull).toList();
    if (!closed.isEmpty()) {
      deletions.restore(closed, state);
    }
    for (Plan plan : plans) {
      TopicState topic = plan.observed().topic();
      if (plan.decision() instanceof Update update
          && update.takeover() != Takeover.NONE
          && topic != null) {
        plan.member().topicId = topic.id();
        plan.member().keys = update.keys();
        plan.member().serving = 0;
        boolean adopted = update.takeover() == Takeover.ADOPT;
        kube.events()
            .normal(
                plan.member().resource(),
                adopted ? "Adopted" : "Restored",
                "%s topic %s with id %s, and the records that it holds."
                    .formatted(adopted ? "Adopted" : "Restored", topic.name(), topic.id()));
      }
    }
  }

  private void altered(Plan plan) {
    if (!(plan.decision() instanceof Update update) || update.settings().isEmpty()) {
      return;
    }
    Member member = plan.member();
    TopicConfig before =
        Objects.requireNonNullElse(
            state.snapshot.config(member.topicName), plan.observed().config());
    state.snapshot.altered(
        member.topicName, before.with(edits.immediate(plan, update), state.defaults.settings()));
    member.keys = update.keys();
    describe(update, false)
        .ifPresent(
            changes ->
                kube.events()
                    .normal(
                        member.resource(),
                        "Updated",
                        "Changed topic %s: %s.".formatted(member.topicName, changes)));
    describe(update, true)
        .ifPresent(
            changes ->
                kube.events()
                    .warning(
                        member.resource(),
                        "DriftCorrected",
                        "Topic %s was changed outside its spec, and is put back: %s."
                            .formatted(member.topicName, changes)));
    update.losses().forEach(loss -> kube.events().warning(member.resource(), "Caution", loss));
  }

  private void grown(Plan plan) {
    if (!(plan.decision() instanceof Update update)) {
      return;
    }
    TopicState topic = plan.observed().topic();
    Growth growth = update.growth();
    if (growth != null && topic != null) {
      state.snapshot.grown(topic, growth.to());
      kube.events()
          .normal(
              plan.member().resource(),
              "Updated",
              "Changed topic %s: raise the partitions from %d to %d."
                  .formatted(topic.name(), growth.from(), growth.to()));
    }
    update
        .warnings()
        .forEach(warning -> kube.events().warning(plan.member().resource(), "Caution", warning));
  }

  private static Optional<String> describe(Update update, boolean drift) {
    return update.settings().stream()
        .filter(change -> change.drift() == drift)
        .map(SettingChange::describe)
        .reduce((a, b) -> a + "; " + b);
  }

  private static Map<String, List<SettingChange>> settings(
      List<Plan> plans, BiFunction<Plan, Update, List<SettingChange>> choice) {
    return parts(
        plans,
        (plan, update) ->
            Optional.of(choice.apply(plan, update)).filter(changes -> !changes.isEmpty()));
  }

  private static Map<String, Growth> growths(List<Plan> plans) {
    return parts(plans, (plan, update) -> Optional.ofNullable(update.growth()));
  }

  private static <T> Map<String, T> parts(
      List<Plan> plans, BiFunction<Plan, Update, Optional<T>> part) {
    Map<String, T> parts = new HashMap<>();
    for (Plan plan : plans) {
      if (plan.decision() instanceof Update update) {
        part.apply(plan, update).ifPresent(found -> parts.put(plan.member().topicName, found));
      }
    }
    return parts;
  }
}
