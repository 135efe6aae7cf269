package dev.castellan.core.access;

import dev.castellan.crds.Reason;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclBinding;

/** What to do about one KafkaUser. */
public sealed interface UserDecision {
  /**
   * Make Kafka and the Secret match.
   *
   * @param wanted its ACLs and quotas
   * @param listener the one that its Secret points to
   */
  record Apply(String principal, UserState wanted, ClientListener listener)
      implements UserDecision {}

  /** Change nothing, and say why. */
  record Refuse(Reason reason, String message) implements UserDecision {}

  /**
   * The spec reaches outside the tenant's prefix: add nothing, and take away what it holds out
   * there.
   */
  record Confine(String principal, Predicate<AclBinding> keep, String message)
      implements UserDecision {}

  /**
   * Take everything away: the resource is being deleted, or its namespace is no longer admitted.
   */
  record Revoke(String principal, String message) implements UserDecision {}

  /** The resource is being deleted and holds nothing in Kafka. */
  record Release() implements UserDecision {}
}
