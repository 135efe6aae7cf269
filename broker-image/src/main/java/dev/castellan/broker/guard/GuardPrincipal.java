package dev.castellan.broker.guard;

import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * The caller of a request. The principal is all that a broker passes on to the controller, so it
 * also carries whether the request is an auto-creation, and what the broker knows of the caller's
 * credential. Equality stays that of type and name, which SASL re-authentication relies on.
 */
final class GuardPrincipal extends KafkaPrincipal {
  /** The order is part of the format that nodes exchange. */
  enum Role {
    CLIENT,
    NODE,
    OPERATOR,
    /** Kafka's tools in a node's pod. The ACLs do not bind them; the guard's rules do. */
    ADMIN,
    /** A worker of the backup. */
    BACKUP,
    RESTORE
  }

  private final Role role;
  private final ClientCredential credential;
  private boolean autoCreating;

  GuardPrincipal(String name, Role role) {
    this(name, role, ClientCredential.NONE);
  }

  GuardPrincipal(String name, Role role, ClientCredential credential) {
    super(USER_TYPE, name);
    this.role = role;
    this.credential = credential;
  }

  /** A name alone proves nothing: only the guard's own builder hands out a role. */
  static Role roleOf(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours ? ours.role : Role.CLIENT;
  }

  /** Whether the certificate or password that the client logged in with is no longer valid. */
  static boolean isRevoked(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours && ours.credential.isRevoked();
  }

  static String whyRevoked(KafkaPrincipal principal) {
    return (principal instanceof GuardPrincipal ours ? ours.credential : ClientCredential.NONE)
        .whyRevoked();
  }

  /** Whether this is a client whose certificate is not from Castellan's clients CA. */
  static boolean hasForeignCertificate(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours && ours.credential.isForeignCertificate();
  }

  static boolean isAutoCreating(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours && ours.autoCreating;
  }

  /**
   * Clears the mark, which is for one forwarded request. A SASL connection keeps its principal, and
   * a broker forwards CreateTopics without asking the guard, so nothing later could clear it.
   */
  static boolean takeAutoCreating(KafkaPrincipal principal) {
    if (principal instanceof GuardPrincipal ours && ours.autoCreating) {
      ours.autoCreating = false;
      return true;
    }
    return false;
  }

  static void markAutoCreating(KafkaPrincipal principal) {
    if (principal instanceof GuardPrincipal ours) {
      ours.autoCreating = true;
    }
  }
}
