package dev.castellan.operator.cluster;

import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.cluster.ClusterFacts;
import dev.castellan.core.cluster.ClusterPlan;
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
  /** Throws RefusedException while the change must wait. */
  void require(ClusterPlan plan, Observation seen) {
    ClusterFacts known = seen.facts();
    if (known == null || known.founder() != null) {
      return;
    }
    InheritedLossReader reader = new InheritedLossReader(() -> with.kafka().admin(cluster));
    InheritedSettings before =
        known
            .inheritedSettings()
            .or(() -> isConfigEdited(seen) ? reader.current() : Optional.empty())
            .orElse(null);
    InheritedSettings after = plan.settings().inherited();
    Approval approval =
        before == null
            ? null
            : before.approvalOfGoingTo(after, known.clusterId(), cluster).orElse(null);
    if (before == null || approval == null) {
      return;
    }
    if (approval.given()) {
      // The facts come first: with only the status written, the same change would ask again under a
      // new id.
      new Chronicle(with.kube(), cluster).record(plan.facts());
      status.approved(approval.id());
      return;
    }
    // Records are counted once for a change, or traffic would rewrite the status.
    PendingChange pending =
        status
            .lastPendingChange()
            .filter(last -> last.id().equals(approval.id()))
            .orElseGet(
                () ->
                    new PendingChange(
                        approval.id(),
                        reader.effects(before, after, with.kube().clock().instant())));
    if (!pending.effects().isEmpty()) {
      status.pending(pending);
      throw new RefusedException(Reason.CHANGE_NEEDS_APPROVAL, Approval.explain(pending, cluster));
    }
  }

  /** For the facts of release 0.1, which do not say what was accepted. */
  private boolean isConfigEdited(Observation seen) {
    Service headless = seen.objects().headless();
    String applied = headless == null ? null : Annotations.get(headless, SpecDigests.ANNOTATION);
    return applied == null
        || SpecDigests.of(cluster.spec())
            .changedSince(SpecDigests.parse(applied))
            .contains("spec.config");
  }
}
