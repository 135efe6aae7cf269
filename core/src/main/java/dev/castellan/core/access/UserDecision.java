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
   * Take away what a tenant holds outside its prefix, whatever its spec says, and go on once
   * nothing is left there.
   */
  record Confine(String principal, Predicate<AclBinding> keep, UserDecision then)
      implements UserDecision {}

  /**
   * Take everything away: the resource is being deleted, or its namespace is no longer admitted.
   */
  record Revoke(String principal, String message) implements UserDecision {}

  /** The resource is being deleted and holds nothing in Kafka. */
  record Release() implements UserDecision {}
}
