package dev.castellan.operator.query;

import dev.castellan.core.access.AccessChange;
import dev.castellan.core.approval.Approval;
import dev.castellan.core.backup.AcceptedBackup;
import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.cluster.ClusterChange;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.InheritedSettingsChange;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecChanges;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.BrokerDefaultsImpactReader;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import dev.castellan.operator.kubernetes.AcceptedBackups;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what applying KafkaClusters would change, and whether that would wait for approval. */
record ClusterPlanQueryHandler(
    ClusterCache clusters,
    KafkaConnections kafka,
    RecentClientReader clients,
    AcceptedBackups backups,
    Clock clock) {
  Step step(KafkaCluster proposed) {
    KafkaCluster existing = clusters.get(ClusterKey.of(proposed)).orElse(null);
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
      PersistedClusterState known =
          existing.spec().external() == null
              ? PersistedClusterState.on(existing).orElse(null)
              : null;
      return withBackup(
          known == null ? step : withApproval(step, proposed, known, existing), proposed, existing);
    } catch (SpecRefusedException refused) {
      return Step.refused(
          proposed, refused.outcome().reason().text() + ": " + refused.getMessage());
    }
  }

  private Step withBackup(Step step, KafkaCluster proposed, KafkaCluster existing) {
    Approval approval =
        DesiredBackup.of(proposed)
            .flatMap(
                desired -> backups.read(existing).flatMap(last -> last.approval(desired, proposed)))
            .orElse(null);
    if (approval == null) {
      return step;
    }
    PendingChange pending = AcceptedBackup.pending(approval);
    List<String> losses =
        Stream.concat(step.losses().stream(), pending.effects().stream()).toList();
    if (approval.given()) {
      return step.withApproval(step.approval(), losses);
    }
    return step.approval() == null
        ? step.withApproval(pending, losses)
        : step.withApproval(step.approval(), losses)
            .withWarning(
                "After that, spec.backup.retention waits for the annotation %s=%s."
                    .formatted(Annotations.APPROVE_CHANGE, approval.id()));
  }

  private Step withApproval(
      Step step, KafkaCluster proposed, PersistedClusterState known, KafkaCluster existing) {
    ClusterPlan plan =
        ClusterPlanner.plan(proposed, known, Map.of(), ClusterPlanner::randomClusterId);
    BrokerDefaultsImpactReader reader = new BrokerDefaultsImpactReader(() -> kafka.admin(existing));
    boolean edited = !Objects.equals(existing.spec().config(), proposed.spec().config());
    InheritedSettingsChange inherited =
        InheritedSettingsChange.of(plan, edited, reader::current).orElse(null);
    AccessChange access = AccessChange.of(proposed, known.clientAccess().orElse(null));
    Approval approval =
        new ClusterChange(proposed, plan.persisted(), inherited, access).approval().orElse(null);
    if (approval == null) {
      return step;
    }
    List<String> losses =
        inherited == null || inherited.risks().isEmpty()
            ? List.of()
            : reader.effects(inherited.before(), inherited.after(), clock.instant());
    AccessChange.Decision decision =
        access.decide(() -> clients.read(existing, readyNodes(existing, known)));
    List<String> lockouts =
        losses.isEmpty() || !decision.effects().isEmpty()
            ? decision.effects()
            : decision.unchecked();
    Step update = Step.of(proposed, Step.UPDATE, step.changes());
    List<String> effects = Stream.concat(losses.stream(), lockouts.stream()).toList();
    if (approval.given()) {
      return lockouts.stream()
          .reduce(update, Step::withWarning, (first, last) -> last)
          .withApproval(null, losses);
    }
    if (!effects.isEmpty()) {
      return update.withApproval(new PendingChange(approval.id(), effects), losses);
    }
    return update.withWarning(
        (access.risks().isEmpty()
                ? "No topic with records inherits what this shortens. If one does by then"
                : "This locks out no client that is known, and discards no record. If it does by then")
            + ", the change waits for the annotation %s=%s."
                .formatted(Annotations.APPROVE_CHANGE, approval.id()));
  }

  private static List<ClusterNode> readyNodes(
      KafkaCluster cluster, PersistedClusterState persisted) {
    Set<Integer> ready =
        Stream.ofNullable(cluster.status().nodes())
            .flatMap(List::stream)
            .filter(KafkaClusterStatus.Node::ready)
            .map(KafkaClusterStatus.Node::id)
            .collect(Collectors.toSet());
    return persisted.nodes(ClusterNames.of(cluster)).stream()
        .filter(node -> ready.contains(node.id()))
        .toList();
  }
}
