package dev.castellan.operator.cluster;

import dev.castellan.core.access.AccessChange;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientAccessMigration;
import dev.castellan.core.approval.Approval;
import dev.castellan.core.cluster.ClusterChange;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.InheritedSettingsChange;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecDigests;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.pools.ClusterResources;
import dev.castellan.operator.kafka.BrokerDefaultsImpactReader;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds back a spec that can discard records or lock out a client, until a person approves it. */
record SpecApproval(
    KubernetesClient client,
    KafkaConnections kafka,
    RecentClientReader clients,
    BackupWait backup,
    Clock clock) {

  /**
   * Returns the plan with its spec recorded as accepted.
   *
   * @throws SpecRefusedException while it must wait
   */
  ClusterPlan require(ClusterPlan plan, ClusterObservation seen, ClusterStatusBuilder status) {
    KafkaCluster cluster = seen.cluster();
    BrokerDefaultsImpactReader losses = new BrokerDefaultsImpactReader(() -> kafka.admin(cluster));
    AccessChange access = AccessChange.of(cluster, accessInForce(plan, seen));
    InheritedSettingsChange inherited = inheritedChange(plan, seen, losses);
    ClusterChange change = new ClusterChange(cluster, plan.persisted(), inherited, access);
    Approval approval = change.approval().orElse(null);
    if (approval == null || approval.given()) {
      if (inherited != null) {
        backup.require(cluster, inherited);
      }
      return plan.withPersisted(change.accepted(access.after()));
    }
    List<String> discarded = discarded(approval, inherited, losses, status.last().pendingChange());
    List<ClusterNode> ready =
        seen.nodes().stream().filter(NodeState::ready).map(NodeState::node).toList();
    AccessChange.Decision decision = access.decide(() -> clients.read(cluster, ready));
    // An approval lets all of the change through, so it must show what could not be checked too.
    List<String> unchecked = discarded.isEmpty() ? List.of() : decision.unchecked();
    PendingChange pending =
        new PendingChange(
            approval.id(),
            Stream.of(discarded, decision.effects(), unchecked).flatMap(List::stream).toList());
    ClientAccess inForce = decision.access();
    if (inForce == null || !discarded.isEmpty()) {
      status.pending(pending);
      throw new SpecRefusedException(
          Reason.CHANGE_NEEDS_APPROVAL, Approval.explain(pending, cluster));
    }
    if (!pending.effects().isEmpty()) {
      status.pending(pending);
      status
          .findings()
          .add(Reason.CHANGE_NEEDS_APPROVAL, Approval.explainDefault(pending, cluster));
    }
    if (!decision.unchecked().isEmpty()) {
      status
          .findings()
          .note(
              "The stricter defaults of this release follow once the nodes have recorded their clients for inUseWindow.");
    }
    ClientAccess allowed =
        status.deferred().windowIsOpen() ? inForce : access.outsideWindow(inForce);
    if (!allowed.equals(inForce)) {
      status
          .findings()
          .note("The stricter defaults of this release follow in the maintenance window.");
    }
    return plan.withPersisted(change.accepted(allowed));
  }

  /** Null when the cluster serves nobody: it is new, or was applied again over its volumes. */
  private @Nullable ClientAccess accessInForce(ClusterPlan plan, ClusterObservation seen) {
    PersistedClusterState persisted = plan.persisted();
    ClusterResources objects = seen.objects();
    if (persisted.founder() != null
        || (objects.statefulSets().isEmpty() && objects.pods().isEmpty())) {
      return null;
    }
    if (persisted.clientAccess().isPresent()) {
      return persisted.clientAccess().get();
    }
    return objects
        .brokerSettings(persisted.nodes(plan.names()))
        .map(settings -> migrate(seen.cluster(), settings))
        .orElse(null);
  }

  private ClientAccess migrate(KafkaCluster cluster, Map<String, String> brokerSettings) {
    ClusterNames names = ClusterNames.of(cluster);
    var policies = client.resources(NetworkPolicy.class).inNamespace(names.namespace());
    NetworkPolicy policy = policies.withName(names.networkPolicy()).get();
    Map<String, Service> services = new HashMap<>();
    client
        .services()
        .inNamespace(names.namespace())
        .withLabel(Labels.CLUSTER, names.cluster())
        .list()
        .getItems()
        .forEach(service -> services.put(service.getMetadata().getName(), service));
    return new ClientAccessMigration(cluster, brokerSettings, policy, services).inForce();
  }

  /** Null for an unedited cluster of release 0.1 whose brokers are down, so that they can start. */
  private static @Nullable InheritedSettingsChange inheritedChange(
      ClusterPlan plan, ClusterObservation seen, BrokerDefaultsImpactReader losses) {
    if (plan.persisted().founder() != null) {
      return new InheritedSettingsChange(plan.settings().inherited(), plan.settings().inherited());
    }
    boolean edited = isConfigEdited(seen);
    Optional<InheritedSettingsChange> change =
        InheritedSettingsChange.of(
            plan, edited, () -> seen.kafka() == null ? Optional.empty() : losses.current());
    if (change.isEmpty() && (edited || seen.kafka() != null)) {
      throw new SpecRefusedException(
          Reason.CLUSTER_UNAVAILABLE,
          "No broker shows its settings, so the operator cannot tell whether spec.config would discard records. This goes on when one does, or when spec.config is set back.");
    }
    return change.orElse(null);
  }

  /** Records are counted once for a change, or traffic would rewrite the status. */
  private List<String> discarded(
      Approval approval,
      @Nullable InheritedSettingsChange change,
      BrokerDefaultsImpactReader losses,
      @Nullable PendingChange reported) {
    if (change == null || change.risks().isEmpty()) {
      return List.of();
    }
    return Optional.ofNullable(reported)
        .filter(last -> last.id().equals(approval.id()))
        .map(last -> last.effects().stream().filter(one -> !AccessChange.isEffect(one)).toList())
        .filter(counted -> !counted.isEmpty())
        .orElseGet(() -> losses.effects(change.before(), change.after(), clock.instant()));
  }

  /** Release 0.1 did not record what was accepted. */
  private static boolean isConfigEdited(ClusterObservation seen) {
    Service headless = seen.objects().headless();
    String applied = headless == null ? null : Annotations.get(headless, SpecDigests.ANNOTATION);
    return applied != null
        && SpecDigests.of(seen.cluster().spec())
            .changedSince(SpecDigests.parse(applied))
            .contains("spec.config");
  }
}
