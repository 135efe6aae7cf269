package dev.castellan.broker.guard;

import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * The caller of one request. The principal is all that a broker passes on to the controller, so it
 * also carries whether the request is an auto-creation. Equality stays that of type and name, which
 * SASL re-authentication relies on.
 */
final class GuardPrincipal extends KafkaPrincipal {
  /** The order is part of the format that nodes exchange. */
  enum Role {
    CLIENT,
    NODE,
    OPERATOR
  }

  private final Role role;
  private boolean autoCreating;

  GuardPrincipal(String name, Role role) {
    super(USER_TYPE, name);
    this.role = role;
  }

  /** A name alone proves nothing: only the guard's own builder hands out a role. */
  static Role roleOf(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours ? ours.role : Role.CLIENT;
  }

  static boolean isAutoCreating(KafkaPrincipal principal) {
    return principal instanceof GuardPrincipal ours && ours.autoCreating;
  }

  static void markAutoCreating(KafkaPrincipal principal) {
    if (principal instanceof GuardPrincipal ours) {
      ours.autoCreating = true;
    }
  }
}
