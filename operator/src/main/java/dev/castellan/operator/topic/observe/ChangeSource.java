package dev.castellan.operator.topic.observe;

import dev.castellan.operator.topic.observe.PollSchedule.Due;
import java.time.Instant;
import java.util.Set;

/** Tells the poller what to read: all that may have changed, as far as the cluster can say. */
interface ChangeSource extends AutoCloseable {
  default void start() {}

  /** See {@link PollSchedule#next}. */
  Due next(Instant now, int topics, boolean backlog);

  /** Those of the managed topics whose settings the next full reading includes. */
  default Set<String> settingsToRead(Set<String> managed) {
    return managed;
  }

  /** Any topic's settings may have changed unseen. */
  default void invalidate() {}

  @Override
  default void close() {}

  /** For a cluster that reports no changes: everything is read, by the clock. */
  static ChangeSource byTheClock() {
    PollSchedule schedule = new PollSchedule(false);
    return (now, topics, backlog) -> schedule.next(now, topics, 0, backlog);
  }
}
