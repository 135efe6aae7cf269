package dev.castellan.core.deletion;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A topic is in use, or may be.
 *
 * @param evidence whole sentences
 * @param until when it will count as idle if nothing more happens; null while the use goes on
 * @param gracePeriod whether the topic is idle now, and waits only because a use started its grace
 *     period again
 * @param despiteForce whether it holds up a forced deletion too
 */
public record TopicInUse(
    String evidence, @Nullable Instant until, boolean gracePeriod, boolean despiteForce) {
  public TopicInUse(String evidence, @Nullable Instant until, boolean gracePeriod) {
    this(evidence, until, gracePeriod, false);
  }

  public TopicInUse(String evidence, @Nullable Instant until) {
    this(evidence, until, false);
  }

  /** A use that would bring the topic back. The evidence also gives the way out. */
  public static TopicInUse evenIfForced(String evidence) {
    return new TopicInUse(evidence, null, false, true);
  }
}
