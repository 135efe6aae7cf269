package dev.castellan.broker.metrics;

import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.RateAverage;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.core.traffic.TrafficReport;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.jspecify.annotations.Nullable;

/** Follows the end of one replica's log, and keeps its rates. */
final class ReplicaTraffic {
  final UnifiedLog log;

  private RateAverage in = new RateAverage();
  private RateAverage out = new RateAverage();
  private @Nullable LogSegment lastSegment;
  private long lastSegmentBytes;
  private boolean wasInSync;
  private boolean serves;

  /**
   * @param created whether the partition is new, so that all that the log holds was just written
   */
  ReplicaTraffic(UnifiedLog log, boolean created) {
    this.log = log;
    wasInSync = created;
  }

  /** Returns the bytes written since the last call. What it copies to catch up does not count. */
  long sampleWrites(boolean inSync, long millis) {
    long appended = appended();
    boolean counts = wasInSync && inSync;
    wasInSync = inSync;
    if (!counts) {
      in = new RateAverage();
      return 0;
    }
    in.add(appended, millis);
    return appended;
  }

  /** The log's size would not do: retention and compaction change that too. */
  private long appended() {
    LogSegment active = log.activeSegment();
    long activeBytes = active.size();
    long appended = activeBytes - lastSegmentBytes;
    if (!active.equals(lastSegment)) {
      // A segment keeps its size after it is deleted.
      appended += lastSegment == null ? 0 : lastSegment.size();
      long after = lastSegment == null ? -1 : lastSegment.baseOffset();
      for (LogSegment rolled : log.logSegments()) {
        if (rolled.baseOffset() > after && rolled.baseOffset() < active.baseOffset()) {
          appended += rolled.size();
        }
      }
    }
    lastSegment = active;
    lastSegmentBytes = activeBytes;
    // A follower may have truncated its log.
    return Math.max(0, appended);
  }

  /** The reads start anew with each change, or a former leader's would add to its successor's. */
  void serveConsumers(boolean now) {
    if (now != serves) {
      serves = now;
      out = new RateAverage();
    }
  }

  void addReads(long bytes, long millis) {
    out.add(bytes, millis);
  }

  long currentWrites() {
    return in.perSecond(RateWindow.CURRENT);
  }

  TrafficReport.Replica report(RateWindow window) {
    return new TrafficReport.Replica(
        log.topicPartition(),
        new ByteRates(in.perSecond(window), out.perSecond(window)),
        in.measuredSeconds());
  }
}
