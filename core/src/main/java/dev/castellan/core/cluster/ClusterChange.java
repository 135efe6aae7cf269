package dev.castellan.core.cluster;

import dev.castellan.core.access.AccessChange;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.approval.Approval;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a spec changes for which a person may be needed. One approval covers it.
 *
 * @param inherited null while that cannot be told
 */
public record ClusterChange(
    KafkaCluster cluster,
    PersistedClusterState state,
    @Nullable InheritedSettingsChange inherited,
    AccessChange access) {

  /** Empty when the change can neither discard records nor lock out a client. */
  public Optional<Approval> approval() {
    List<RiskyChange> risks = new ArrayList<>(inherited == null ? List.of() : inherited.risks());
    risks.addAll(access.risks());
    return risks.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Approval.of(
                state.clusterId(),
                lastApproved(),
                risks,
                Annotations.get(cluster, Annotations.APPROVE_CHANGE)));
  }

  /**
   * The state to store once this change goes ahead. One write accepts it and uses up its approval.
   */
  public PersistedClusterState accepted(ClientAccess inForce) {
    String approved = approval().filter(Approval::given).map(Approval::id).orElse(lastApproved());
    return state.withAccepted(
        new PersistedClusterState.Accepted(
            inherited == null ? null : inherited.after().values(), approved, inForce));
  }

  private @Nullable String lastApproved() {
    return state.accepted() == null ? null : state.accepted().approvedChange();
  }
}
