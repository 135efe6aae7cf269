package dev.castellan.core.deletion;

import dev.castellan.crds.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What to do next about a KafkaTopic that is being deleted. */
public sealed interface Step {

  /** Release the resource and leave the topic as it is. The cause follows "because". */
  record Keep(String cause) implements Step {}

  record Wait(Reason reason, String message, @Nullable Instant notBefore) implements Step {}

  /** Wait, but too briefly to say so. */
  record Linger(Instant until) implements Step {}

  /** Close the topic to clients, and release the resource. */
  record Close(Instant purgeAt) implements Step {}

  /**
   * Write the tombstone, delete the topic, and release the resource.
   *
   * @param counted whether this counts towards the limit on mass deletion
   */
  record Delete(boolean counted) implements Step {}
}
