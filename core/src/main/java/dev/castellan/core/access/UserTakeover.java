package dev.castellan.core.access;

import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import java.util.Optional;

/** Keeps tenants off the principals that were set up by hand on a cluster that Castellan runs. */
public final class UserTakeover {
  private UserTakeover() {}

  /**
   * Why a KafkaUser that holds no principal yet may not have this one.
   *
   * @param held what Kafka has for the principal
   * @param home the KafkaCluster's namespace
   */
  public static Optional<Refuse> refusal(
      KafkaUser user, String principal, UserState held, MarkerSet markers, String home) {
    Marker.User marker = markers.user(principal);
    if (user.getMetadata().getNamespace().equals(home)
        || (marker != null && !marker.isRevoked())
        || held.decidedBy(user).equals(UserState.NONE)) {
      return Optional.empty();
    }
    return Optional.of(
        new Refuse(
            Reason.NAME_CONFLICT,
            "Kafka holds a password, ACLs or quotas for the principal %s that no KafkaUser made, and a tenant may not take them over. Give this resource another name, or ask the cluster's owner to remove them."
                .formatted(principal)));
  }
}
