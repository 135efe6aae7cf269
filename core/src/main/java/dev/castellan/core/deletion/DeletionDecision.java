package dev.castellan.core.deletion;

import dev.castellan.crds.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What to do next about a KafkaTopic that is being deleted. Carrying out {@link Keep}, {@link
 * Close} or {@link Delete} leads to {@link Release}, or to a wait.
 */
public sealed interface DeletionDecision {
  /** Say why in status, and decide again every few seconds. */
  record Wait(Reason reason, String message, @Nullable Instant notBefore)
      implements DeletionDecision {}

  /** Decide again at this time; the wait is too short to deserve a status. */
  record Recheck(Instant at) implements DeletionDecision {}

  /** Leave the topic as it is. The cause follows "because". */
  record Keep(String cause) implements DeletionDecision {}

  /** Close the topic to clients for its grace period. */
  record Close(Instant purgeAt) implements DeletionDecision {}

  /** Write the tombstone and delete the topic. A counted one adds to a mass deletion. */
  record Delete(boolean counted) implements DeletionDecision {}

  /** All is done, and the finalizer may go. */
  record Release() implements DeletionDecision {}
}
