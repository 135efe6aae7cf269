package dev.castellan.operator.topic.deletion;

import dev.castellan.crds.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What becomes of a resource that is being deleted. */
public sealed interface Verdict {
  /** All is done, and the finalizer may go. */
  record Release() implements Verdict {}

  /** Ask again at this time; the wait is too short to deserve a status. */
  record Linger(Instant until) implements Verdict {}

  /** Say why in status, and ask again every few seconds. */
  record Wait(Reason reason, String message, @Nullable Instant notBefore) implements Verdict {}
}
