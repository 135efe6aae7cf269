package dev.castellan.operator.query;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicBatchPlanner;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicOwnership;
import dev.castellan.core.topic.TopicRequest;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.user.Grant;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts manifests that nobody has applied through the topic planner. One instance plans for one
 * cluster.
 */
final class TopicPlanQueryHandler {

  private record Risk(TopicState topic, Approval approval) {}

  private final QueryContext context;
  private final PlanningInputReader inputs;
  private final TopicBatchPlanner planner;

  /** By resource. Their records are counted together, once all are planned. */
  private final Map<String, Risk> risks = new HashMap<>();

  private TopicPlanQueryHandler(
      QueryContext context, List<KafkaTopic> topics, Collection<TopicOwnerSummary> existing) {
    this.context = context;
    inputs =
        new PlanningInputReader(
            context,
            topics.stream().map(KafkaTopic::topicName).collect(Collectors.toSet()),
            existing);
    planner = new TopicBatchPlanner(inputs);
  }

  /**
   * @param formerNames by name, the resource that a renamed one takes its topic from
   */
  static List<Step> plan(
      QueryContextFactory contexts,
      String namespace,
      List<KafkaTopic> proposed,
      List<TopicOwnerSummary> applied,
      Map<String, String> formerNames) {
    Map<String, TopicOwnerSummary> existing =
        applied.stream().collect(Collectors.toMap(TopicOwnerSummary::name, owner -> owner));
    formerNames.forEach((name, former) -> existing.put(name, existing.remove(former)));
    Map<Optional<ClusterRef>, List<KafkaTopic>> byCluster = new LinkedHashMap<>();
    for (KafkaTopic topic : proposed) {
      Optional<ClusterRef> cluster =
          Optional.ofNullable(existing.get(topic.getMetadata().getName()))
              .map(TopicOwnerSummary::cluster)
              .or(() -> contexts.find(namespace, topic.spec().cluster()))
              .map(ClusterKey::toRef);
      byCluster.computeIfAbsent(cluster, any -> new ArrayList<>()).add(topic);
    }
    List<Step> steps = new ArrayList<>();
    byCluster.forEach(
        (cluster, topics) -> {
          try {
            TopicPlanQueryHandler answer =
                new TopicPlanQueryHandler(
                    contexts.open(namespace, cluster.orElse(null)), topics, existing.values());
            steps.addAll(answer.steps(topics, existing));
          } catch (QueryFailedException noCluster) {
            topics.forEach(
                topic -> steps.add(Step.refused(topic, String.valueOf(noCluster.getMessage()))));
          }
        });
    return steps;
  }

  private List<Step> steps(List<KafkaTopic> topics, Map<String, TopicOwnerSummary> existing) {
    List<Step> steps =
        topics.stream()
            .map(topic -> step(topic, existing.get(topic.getMetadata().getName())))
            .toList();

    Map<TopicState, Approval> byTopic = new HashMap<>();
    risks.values().forEach(risk -> byTopic.put(risk.topic(), risk.approval()));
    Map<String, RecordCount> counts =
        new RecordCounter(context.admin()).count(byTopic, context.now());
    return steps.stream().map(step -> withApproval(step, counts)).toList();
  }

  private Step step(KafkaTopic resource, @Nullable TopicOwnerSummary existing) {
    String name = resource.topicName();
    if (existing != null && !existing.topic().equals(name)) {
      return Step.refused(
          resource,
          "spec.topicName cannot change from "
              + existing.topic()
              + ", because Kafka cannot rename a topic. Create another KafkaTopic.");
    }
    boolean renamed = existing != null && !existing.name().equals(resource.getMetadata().getName());
    if (existing != null && renamed) {
      assumeHandedOver(existing, resource);
    } else if (existing != null) {
      // Applying keeps the annotations that were set by hand, such as an approval.
      existing.annotations().forEach(resource.getMetadata().getAnnotations()::putIfAbsent);
    }
    DesiredTopic desired = TopicValidation.check(resource, inputs::takesUnknownSetting);
    TopicRequest request =
        new TopicRequest(
            resource,
            desired,
            existing == null ? TopicOwnership.NONE : existing.claimFor(resource.spec()),
            0);
    TopicBatchPlanner.Planned planned = planner.plan(List.of(request)).get(0);
    Step step = Step.of(resource, planned.decision());
    TopicState topic = planned.observed().topic();
    if (topic != null
        && planned.decision() instanceof TopicDecision.Update update
        && update.approval() != null) {
      risks.put(step.resource(), new Risk(topic, update.approval()));
    }
    if (step.refusal() == null) {
      step =
          step.withChanges(
              shareChanges(existing == null ? null : existing.spec(), resource.spec()));
    }
    if (existing != null && renamed && step.refusal() == null) {
      step =
          step.withChanges(List.of("take the topic over from the KafkaTopic " + existing.name()));
    }
    return step.pausedIf(
        Annotations.isTrue(resource, Annotations.PAUSED)
            || Annotations.isTrue(context.cluster, Annotations.PAUSED));
  }

  /** The markers are this question's own copy. */
  private void assumeHandedOver(TopicOwnerSummary former, KafkaTopic resource) {
    MarkerSet markers = context.markers();
    markers.add(markers.successor(former.markerFor(resource.getMetadata().getName())));
  }

  private static List<String> shareChanges(@Nullable KafkaTopicSpec before, KafkaTopicSpec after) {
    Set<String> was = before == null ? Set.of() : shares(before);
    Set<String> next = shares(after);
    return Stream.concat(
            next.stream().filter(share -> !was.contains(share)).map(share -> "share " + share),
            was.stream()
                .filter(share -> !next.contains(share))
                .map(share -> "stop sharing " + share))
        .sorted()
        .toList();
  }

  private static Set<String> shares(KafkaTopicSpec spec) {
    return TopicSharing.declared(spec).entrySet().stream()
        .flatMap(
            share ->
                share.getValue().stream()
                    .map(operation -> AclNames.camel(Grant.Operation.valueOf(operation)))
                    .map(operation -> operation + " with the namespace " + share.getKey()))
        .collect(Collectors.toSet());
  }

  private Step withApproval(Step step, Map<String, RecordCount> counts) {
    Risk risk = risks.get(step.resource());
    if (risk == null) {
      return step;
    }
    Approval approval = risk.approval();
    RecordCount count = counts.getOrDefault(risk.topic().name(), RecordCount.UNKNOWN);
    if (!count.mayHoldRecords()) {
      return approval.given()
          ? step
          : step.withWarning(
              "The topic is empty. If it has records by then, the change waits for the annotation %s=%s."
                  .formatted(Annotations.APPROVE_CHANGE, approval.id()));
    }
    return step.withApproval(
        approval.given() ? null : approval.pending(count),
        approval.changes().stream()
            .filter(RiskyChange::discards)
            .map(loss -> loss.describe(count))
            .toList());
  }
}
