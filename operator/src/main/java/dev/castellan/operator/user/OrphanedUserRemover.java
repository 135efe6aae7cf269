package dev.castellan.operator.user;

import dev.castellan.core.access.ExternalUserPlanner;
import dev.castellan.core.access.OrphanedUserPlanner;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserOwnership;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the users whose KafkaUser went without its finalizer doing so: while the cluster or the
 * operator was away, or because someone took the finalizer off. Only a principal with a marker, or
 * on an external cluster what Castellan made, is touched. Nothing is lost that a restored KafkaUser
 * and its Secret would not put back.
 */
record OrphanedUserRemover(
    KubernetesClient client,
    OperatorSettings settings,
    NamespaceCache namespaces,
    EventRecorder events,
    UserChangeQueue changes) {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedUserRemover.class);

  /** The marker is revoked last, so that a removal which is cut short is taken up again. */
  void remove(UserBatch batch, MarkerSet markers) {
    for (User marker : OrphanedUserPlanner.unclaimed(markers, batch.claimed, settings::watches)) {
      if (!isGone(batch, marker.namespace(), marker.name())) {
        continue;
      }
      Integer iterations = batch.held(marker.principal()).scramIterations();
      boolean othersPassword =
          !UserMarkerBuilder.hasCredentials(marker) && !UserState.isChosenByOperator(iterations);
      UserChange change =
          batch.changeTo(
              marker.principal(), UserState.NONE.withScram(othersPassword ? iterations : null));
      if (!change.isEmpty()) {
        changes.add(null, new Write(change, null), batch.cluster, "Deleted");
      } else if (!changes.mayBeStale(change)) {
        changes.retire(null, marker, () -> recordEvent(batch, marker));
      }
    }
  }

  /** For an external cluster. Here too, the record of what was made goes last. */
  void remove(UserBatch batch, ExternalUserPlanner planner, UserOwnershipStore ownerships) {
    for (UserOwnership orphan : planner.owned().values()) {
      if (batch.claimed.contains(orphan.principal())
          || !settings.watches(orphan.namespace())
          || !isGone(batch, orphan.namespace(), orphan.name())) {
        continue;
      }
      ExternalUserPlanner.Step step = planner.revoke(orphan.principal());
      if (!step.change().isEmpty()) {
        changes.add(null, new Write(step.change(), null), batch.cluster, "Deleted");
      } else if (step.problem() == null && !changes.mayBeStale(step.change())) {
        try {
          ownerships.write(planner.kafka().clusterId(), orphan.withEntries(Set.of()));
        } catch (KubernetesClientException failure) {
          LOG.warn(
              "Cannot remove the ConfigMap of the user {}, and will try again: {}",
              orphan.principal(),
              failure.getMessage());
        }
      }
    }
  }

  /** Asks the API server, since the cache may be behind. */
  private boolean isGone(UserBatch batch, String namespace, String name) {
    try {
      // An install for chosen namespaces may not read in one that was deleted.
      if (namespaces.fresh(namespace).isEmpty()) {
        return true;
      }
      KafkaUser live =
          client.resources(KafkaUser.class).inNamespace(namespace).withName(name).get();
      return live == null || !batch.hasMissed(live);
    } catch (KubernetesClientException unknown) {
      LOG.warn(
          "Cannot tell whether the KafkaUser {}/{} is gone, so its access stays for now: {}",
          namespace,
          name,
          unknown.getMessage());
      return false;
    }
  }

  private void recordEvent(UserBatch batch, User marker) {
    events.normal(
        batch.cluster,
        "Revoked",
        "User %s was removed%s, because its KafkaUser %s/%s is gone."
            .formatted(
                marker.principal(),
                UserMarkerBuilder.hasCredentials(marker) ? " and its credentials are refused" : "",
                marker.namespace(),
                marker.name()));
  }
}
