package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.User;

/**
 * The OAuth login of one connection. A provider knows nothing of KafkaUsers, so its token does not
 * count for a name whose password or certificate the operator issues, such as that of Connect's
 * workers.
 */
record TokenLogin(String principal, MarkerAcls markers) implements ClientCredential {
  @Override
  public boolean isRevoked() {
    User user = markers.current().user(principal);
    return user != null
        && !user.isRevoked()
        && (user.password() != null || user.certificates() != null);
  }

  @Override
  public String whyRevoked() {
    return "it logged in with an OAuth token, but a KafkaUser with a password or certificate has that name. If both are one client, set that KafkaUser's authentication to none.";
  }

  @Override
  public boolean isForeignCertificate() {
    return false;
  }
}
