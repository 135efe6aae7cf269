package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.UserPassword;
import org.jspecify.annotations.Nullable;

/**
 * The SASL login of one connection. It is revoked with its password, and valid again if the user
 * comes back with that password, since a client that is denied does not reconnect by itself.
 */
final class PasswordLogin implements ClientCredential {
  private final String principal;
  private final long loginAt;
  private final MarkerAcls markers;

  /** Null while the principal is not known to have had a marker since the login. */
  private volatile @Nullable UserPassword password;

  private volatile boolean endedUnseen;

  /**
   * @param loginAt when Kafka looked the password up, by {@link System#nanoTime}
   */
  PasswordLogin(String principal, long loginAt, MarkerAcls markers) {
    this.principal = principal;
    this.loginAt = loginAt;
    this.markers = markers;
  }

  @Override
  public boolean isRevoked() {
    User user = markers.current().user(principal);
    UserPassword present = user == null ? null : user.password();
    UserPassword known = password;
    if (known == null && !endedUnseen && markers.passwords().endedAfter(principal, loginAt)) {
      endedUnseen = true;
    }
    boolean revoked = known == null ? endedUnseen : !known.isContinuedBy(present);
    // A connection that outlives a change of its password must not pass for one with the new.
    if (!revoked
        && (known == null || (present != null && known.digest().equals(present.digest())))) {
      password = present;
    }
    return revoked;
  }

  @Override
  public boolean isForeignCertificate() {
    return false;
  }
}
