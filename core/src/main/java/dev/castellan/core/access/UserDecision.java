package dev.castellan.core.access;

import dev.castellan.crds.Reason;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclBinding;
import org.jspecify.annotations.Nullable;

/** What to do about one KafkaUser. */
public sealed interface UserDecision {
  /** Whether it can be carried out only once Kafka has been read. */
  default boolean needsKafka() {
    return !(this instanceof Refuse || this instanceof Release);
  }

  /**
   * Make Kafka and the Secret match.
   *
   * @param wanted its ACLs and quotas
   * @param listener the one that its Secret points to; null without a Secret, or on an external
   *     cluster
   * @param refusal why some topic in the spec is left out of the ACLs, if one is
   * @param exclusions tells of what the spec asks for in vain, such as topics that its ACLs cover
   *     and that are kept from it
   */
  record Apply(
      String principal,
      UserState wanted,
      @Nullable ClientListener listener,
      @Nullable String refusal,
      @Nullable String exclusions)
      implements UserDecision {}

  /** Change nothing, and say why. */
  record Refuse(Reason reason, String message) implements UserDecision {}

  /**
   * Take away what a tenant holds but may not, whatever its spec says, and go on once nothing of
   * that is left.
   *
   * @param prefix the tenant's
   */
  record Confine(String principal, String prefix, Predicate<AclBinding> keep, UserDecision then)
      implements UserDecision {}

  /**
   * Take everything away: the resource is being deleted, or its namespace is no longer admitted.
   */
  record Revoke(String principal, String message) implements UserDecision {}

  /** The resource is being deleted and holds nothing in Kafka. */
  record Release() implements UserDecision {}
}
