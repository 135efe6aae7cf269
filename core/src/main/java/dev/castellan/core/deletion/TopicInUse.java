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
 */
public record TopicInUse(String evidence, @Nullable Instant until, boolean gracePeriod) {
  public TopicInUse(String evidence, @Nullable Instant until) {
    this(evidence, until, false);
  }
}
