package dev.castellan.operator.user;

import dev.castellan.core.access.OrphanedUserPlanner;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the users whose KafkaUser went without its finalizer doing so: while the cluster or the
 * operator was away, or because someone took the finalizer off. Only a principal with a marker is
 * touched. Nothing is lost that a restored KafkaUser and its Secret would not put back.
 *
 * @param overlooked whether a resource is this cluster's, and yet was not among those planned
 */
record OrphanedUserRemover(
    Kube kube, KafkaCluster cluster, UserChangeQueue outbox, Predicate<KafkaUser> overlooked) {
  private static final Logger LOG = LoggerFactory.getLogger(OrphanedUserRemover.class);

  /**
   * The marker is revoked last, so that a removal which is cut short is taken up again.
   *
   * @param claimed the principals that a KafkaUser holds or is being given
   */
  void remove(MarkerSet markers, Set<String> claimed, Map<String, UserState> held) {
    for (User marker : OrphanedUserPlanner.unclaimed(markers, claimed, kube.settings()::watches)) {
      if (!isGone(marker)) {
        continue;
      }
      String principal = marker.principal();
      UserChange change =
          new UserChange(principal, held.getOrDefault(principal, UserState.NONE), UserState.NONE);
      if (!change.isEmpty()) {
        outbox.add(null, new Write(change, null), cluster, "Deleted");
      } else if (!outbox.overtook(change)) {
        outbox.mark(null, marker.revoked(kube.clock().instant()), () -> announce(marker));
      }
    }
  }

  /** Asks the API server, since the cache may be behind. */
  private boolean isGone(User marker) {
    try {
      // An install for chosen namespaces may not read in one that was deleted.
      if (kube.namespaces().fresh(marker.namespace()).isEmpty()) {
        return true;
      }
      KafkaUser live =
          kube.client()
              .resources(KafkaUser.class)
              .inNamespace(marker.namespace())
              .withName(marker.name())
              .get();
      return live == null || !overlooked.test(live);
    } catch (KubernetesClientException unknown) {
      LOG.warn(
          "Cannot tell whether the KafkaUser {}/{} is gone, so its access stays for now: {}",
          marker.namespace(),
          marker.name(),
          unknown.getMessage());
      return false;
    }
  }

  private void announce(User marker) {
    kube.events()
        .normal(
            cluster,
            "Revoked",
            "User %s was removed and its credentials are refused, because its KafkaUser %s/%s is gone."
                .formatted(marker.principal(), marker.namespace(), marker.name()));
  }
}
