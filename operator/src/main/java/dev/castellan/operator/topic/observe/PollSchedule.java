package dev.castellan.operator.topic.observe;

import java.time.Duration;
import java.time.Instant;

/**
 * Says when to read a cluster. Reading every partition costs in proportion to the cluster, so a
 * large one is read less often, and hardly at all while its guards count no change.
 */
final class PollSchedule {
  /** What to read now. */
  enum Due {
    NOTHING,
    BROKERS,
    EVERYTHING
  }

  /** This many changes take seconds to write to status, so they cannot wait for their turn. */
  private static final long MANY = 50;

  private static final Duration MOST_WHILE_CHANGING = Duration.ofSeconds(7);
  private static final Duration MOST_UNCOUNTED = Duration.ofSeconds(4);
  private static final Duration MOST_WHILE_CALM = Duration.ofMinutes(2);

  /** Namespaces' labels and brokers' presence are also looked at with each reading. */
  private static final Duration MOST_FOR_BROKERS = Duration.ofSeconds(12);

  private final boolean changesAreCounted;
  private Instant everythingAt = Instant.EPOCH;
  private Instant brokersAt = Instant.EPOCH;
  private long changesRead;
  private Instant changeReadAt = Instant.EPOCH;

  /** The only field that the thread which polls the guards touches. */
  private boolean manyAtLastPoll;

  PollSchedule(boolean changesAreCounted) {
    this.changesAreCounted = changesAreCounted;
  }

  /**
   * Takes it that the caller reads what is returned.
   *
   * @param changes the guards' count of changes
   * @param backlog whether so much work waits that a further reading would only hold it up
   */
  Due next(Instant now, int topics, long changes, boolean backlog) {
    long unread = changes - changesRead;
    boolean due;
    if (!changesAreCounted) {
      due = passed(everythingAt, now, topics / 2, MOST_UNCOUNTED);
    } else if (unread > 0) {
      due =
          backlog
              ? passed(everythingAt, now, topics * 8L, MOST_WHILE_CHANGING)
              : unread >= MANY || passed(everythingAt, now, topics, MOST_WHILE_CHANGING);
    } else {
      // The broker that was read may have lagged, so the pace slows step by step.
      long calm = Duration.between(changeReadAt, everythingAt).toMillis();
      long brief = MOST_WHILE_CHANGING.toMillis();
      long interval = Math.max(calm * (calm < brief ? 2 : 4), Math.min(topics, brief));
      due = passed(everythingAt, now, Math.min(interval, topics * 12L), MOST_WHILE_CALM);
    }
    if (due) {
      everythingAt = now;
      brokersAt = now;
      changesRead = changes;
      changeReadAt = unread > 0 ? now : changeReadAt;
      return Due.EVERYTHING;
    }
    if (passed(brokersAt, now, topics * 2L, MOST_FOR_BROKERS)) {
      brokersAt = now;
      return Due.BROKERS;
    }
    return Due.NOTHING;
  }

  /**
   * Whether a poll's count of new changes begins a run of many, which should not wait for the next
   * poll. Were that true all through the run, readings would follow each other without a pause.
   */
  boolean isSurge(long changes) {
    boolean before = manyAtLastPoll;
    manyAtLastPoll = changes >= MANY;
    return manyAtLastPoll && !before;
  }

  private static boolean passed(Instant since, Instant now, long millis, Duration most) {
    return now.isBefore(since)
        || Duration.between(since, now).toMillis() >= Math.min(millis, most.toMillis());
  }
}
