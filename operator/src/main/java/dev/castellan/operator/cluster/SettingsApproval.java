package dev.castellan.operator.cluster;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.InheritedChange;
import dev.castellan.core.cluster.RefusedException;
import dev.castellan.core.cluster.SpecDigests;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.InheritedLossReader;
import io.fabric8.kubernetes.api.model.Service;
import java.util.Optional;

/** Holds back a spec whose broker settings can discard records, until a person has approved it. */
record SettingsApproval(Collaborators with, KafkaCluster cluster, StatusReport status) {
  /**
   * Returns the plan with the facts of an accepted spec, or throws RefusedException while it must
   * wait.
   */
  ClusterPlan require(ClusterPlan plan, Observation seen) {
    if (plan.facts().founder() != null) {
      InheritedSettings first = plan.settings().inherited();
      return plan.withFacts(new InheritedChange(first, first, null).acceptedIn(plan.facts()));
    }
    InheritedLossReader reader = new InheritedLossReader(() -> with.kafka().admin(cluster));
    boolean edited = isConfigEdited(seen);
    InheritedChange change =
        InheritedChange.of(
                cluster,
                plan,
                edited,
                () -> seen.kafka() == null ? Optional.empty() : reader.current())
            .orElse(null);
    if (change == null) {
      if (edited || seen.kafka() != null) {
        throw new RefusedException(
            Reason.CLUSTER_UNAVAILABLE,
            "No broker shows its settings, so the operator cannot tell whether spec.config would discard records. This goes on when one does, or when spec.config is set back.");
      }
      return plan;
    }
    Approval approval = change.approval();
    if (approval != null && !approval.given()) {
      // Records are counted once for a change, or traffic would rewrite the status.
      PendingChange pending =
          status
              .lastPendingChange()
              .filter(last -> last.id().equals(approval.id()))
              .orElseGet(
                  () ->
                      new PendingChange(
                          approval.id(),
                          reader.effects(
                              change.before(), change.after(), with.kube().clock().instant())));
      if (!pending.effects().isEmpty()) {
        status.pending(pending);
        throw new RefusedException(
            Reason.CHANGE_NEEDS_APPROVAL, Approval.explain(pending, cluster));
      }
    }
    return plan.withFacts(change.acceptedIn(plan.facts()));
  }

  /** For the facts of release 0.1, which do not say what was accepted. */
  private boolean isConfigEdited(Observation seen) {
    Service headless = seen.objects().headless();
    String applied = headless == null ? null : Annotations.get(headless, SpecDigests.ANNOTATION);
    return applied != null
        && SpecDigests.of(cluster.spec())
            .changedSince(SpecDigests.parse(applied))
            .contains("spec.config");
  }
}
