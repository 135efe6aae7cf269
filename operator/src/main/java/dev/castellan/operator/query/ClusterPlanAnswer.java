package dev.castellan.operator.query;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.cluster.ClusterFacts;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.InheritedChange;
import dev.castellan.core.cluster.RefusedException;
import dev.castellan.core.cluster.SpecChanges;
import dev.castellan.core.report.ClusterProposal;
import dev.castellan.core.report.Packed;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.InheritedLossReader;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Says what applying KafkaClusters would change, and whether that would wait for approval. */
record ClusterPlanAnswer(Kube kube, KafkaConnections kafka) {
  private static final int MOST_CLUSTERS = 100;

  List<Step> plan(String namespace, String manifests) {
    return unpack(manifests, namespace).stream().map(this::step).toList();
  }

  /** A manifest's own namespace would be no proof of anything: the query's is. */
  private static List<KafkaCluster> unpack(String manifests, String namespace) {
    try {
      ClusterProposal[] proposals = Packed.unpack(manifests, ClusterProposal[].class);
      if (proposals.length > MOST_CLUSTERS) {
        throw new IllegalArgumentException(
            "it holds more than " + MOST_CLUSTERS + " KafkaClusters");
      }
      return Arrays.stream(proposals)
          .filter(Objects::nonNull)
          .map(proposal -> proposal.in(namespace))
          .toList();
    } catch (IllegalArgumentException e) {
      throw new UnanswerableException(
          "spec.clusterManifests cannot be read: " + e.getMessage() + ".");
    }
  }

  private Step step(KafkaCluster proposed) {
    KafkaCluster existing = kube.clusters().get(ClusterKey.of(proposed)).orElse(null);
    if (existing == null) {
      return Step.of(proposed, Step.CREATE, List.of("create the cluster"));
    }
    if ((existing.spec().external() == null) != (proposed.spec().external() == null)) {
      return Step.refused(
          proposed,
          "A cluster cannot change between spec.pools and spec.external. Create another KafkaCluster.");
    }
    // Applying keeps the annotations that were set by hand, such as an approval.
    existing
        .getMetadata()
        .getAnnotations()
        .forEach(proposed.getMetadata().getAnnotations()::putIfAbsent);

    List<String> changes = SpecChanges.between(existing.spec(), proposed.spec());
    Step step = Step.of(proposed, changes.isEmpty() ? Step.KEEP : Step.UPDATE, changes);
    try {
      ClusterFacts known =
          existing.spec().external() == null ? ClusterFacts.on(existing).orElse(null) : null;
      return known == null ? step : withApproval(step, proposed, known, existing);
    } catch (RefusedException refused) {
      return Step.refused(
          proposed, refused.outcome().reason().text() + ": " + refused.getMessage());
    }
  }

  private Step withApproval(
      Step step, KafkaCluster proposed, ClusterFacts known, KafkaCluster existing) {
    ClusterPlan plan =
        ClusterPlanner.plan(proposed, known, Map.of(), ClusterPlanner::randomClusterId);
    InheritedLossReader reader = new InheritedLossReader(() -> kafka.admin(existing));
    boolean edited = !Objects.equals(existing.spec().config(), proposed.spec().config());
    InheritedChange change =
        InheritedChange.of(proposed, plan, edited, reader::current).orElse(null);
    Approval approval = change == null ? null : change.approval();
    if (change == null || approval == null) {
      return step;
    }
    List<String> effects = reader.effects(change.before(), change.after(), kube.clock().instant());
    Step update = Step.of(proposed, Step.UPDATE, step.changes());
    if (effects.isEmpty()) {
      return approval.given()
          ? update
          : update.withWarning(
              "No topic with records inherits what this shortens. If one does by then, the change waits for the annotation %s=%s."
                  .formatted(Annotations.APPROVE_CHANGE, approval.id()));
    }
    return update.withApproval(
        approval.given() ? null : new PendingChange(approval.id(), effects), effects);
  }
}
