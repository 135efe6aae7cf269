package dev.castellan.operator.topic.state;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a step leaves the controller to do for a topic.
 *
 * @param finished status has the final answer to the spec
 * @param requeueNow reconcile it again in the next batch
 * @param requeueAt reconcile it again by then
 */
public record ReconcileResult(
    TrackedTopic tracked, boolean finished, boolean requeueNow, @Nullable Instant requeueAt) {
  public static ReconcileResult finished(TrackedTopic tracked) {
    return new ReconcileResult(tracked, true, false, null);
  }

  public static ReconcileResult requeueNow(TrackedTopic tracked) {
    return new ReconcileResult(tracked, false, true, null);
  }

  /** Something else brings it back: an edit, a poll, a probe's answer or the creation throttle. */
  public static ReconcileResult waiting(TrackedTopic tracked) {
    return new ReconcileResult(tracked, false, false, null);
  }

  public static ReconcileResult requeueAt(TrackedTopic tracked, Instant time) {
    return new ReconcileResult(tracked, false, false, time);
  }

  /** The earlier of the two times counts. */
  public ReconcileResult orAt(@Nullable Instant time) {
    boolean sooner = time != null && (requeueAt == null || time.isBefore(requeueAt));
    return sooner ? new ReconcileResult(tracked, finished, requeueNow, time) : this;
  }
}
