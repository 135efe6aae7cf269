package dev.castellan.operator.user;

import dev.castellan.core.access.OrphanedUserPlanner;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the users whose KafkaUser went without its finalizer doing so: while the cluster or the
 * operator was away, or because someone took the finalizer off. Only a principal with a marker is
 * touched. Nothing is lost that a restored KafkaUser and its Secret would not put back.
 */
record OrphanedUserRemover(
    KubernetesClient client,
    OperatorSettings settings,
    NamespaceCache namespaces,
    Clock clock,
    EventRecorder events,
    UserChangeQueue changes) {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedUserRemover.class);

  /** The marker is revoked last, so that a removal which is cut short is taken up again. */
  void remove(UserBatch batch, MarkerSet markers) {
    for (User marker : OrphanedUserPlanner.unclaimed(markers, batch.claimed, settings::watches)) {
      if (!isGone(batch, marker)) {
        continue;
      }
      UserChange change = batch.changeTo(marker.principal(), UserState.NONE);
      if (!change.isEmpty()) {
        changes.add(null, new Write(change, null), batch.cluster, "Deleted");
      } else if (!changes.mayBeStale(change)) {
        changes.mark(null, marker.revoked(clock.instant()), () -> recordEvent(batch, marker));
      }
    }
  }

  /** Asks the API server, since the cache may be behind. */
  private boolean isGone(UserBatch batch, User marker) {
    try {
      // An install for chosen namespaces may not read in one that was deleted.
      if (namespaces.fresh(marker.namespace()).isEmpty()) {
        return true;
      }
      KafkaUser live =
          client
              .resources(KafkaUser.class)
              .inNamespace(marker.namespace())
              .withName(marker.name())
              .get();
      return live == null || !batch.hasMissed(live);
    } catch (KubernetesClientException unknown) {
      LOG.warn(
          "Cannot tell whether the KafkaUser {}/{} is gone, so its access stays for now: {}",
          marker.namespace(),
          marker.name(),
          unknown.getMessage());
      return false;
    }
  }

  private void recordEvent(UserBatch batch, User marker) {
    events.normal(
        batch.cluster,
        "Revoked",
        "User %s was removed and its credentials are refused, because its KafkaUser %s/%s is gone."
            .formatted(marker.principal(), marker.namespace(), marker.name()));
  }
}
