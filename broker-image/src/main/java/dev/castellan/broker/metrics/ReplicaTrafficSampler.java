package dev.castellan.broker.metrics;

import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.RateAverage;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.core.traffic.TrafficReport;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.jspecify.annotations.Nullable;

/** Follows the end of one replica's log, and keeps its rates. */
final class ReplicaTrafficSampler {
  final UnifiedLog log;

  private RateAverage in = new RateAverage();
  private RateAverage out = new RateAverage();
  private @Nullable LogSegment lastSegment;
  private long lastSegmentBytes;
  private boolean wasInSync;
  private boolean inSync;
  private boolean leads;
  private boolean servesConsumers;

  /**
   * @param created whether the partition is new, so that all that the log holds was just written
   */
  ReplicaTrafficSampler(UnifiedLog log, boolean created) {
    this.log = log;
    wasInSync = created;
  }

  /** Reads start anew with the role, or a former leader's would add to its successor's. */
  void setRole(boolean leads, boolean inSync, boolean servesConsumers) {
    this.leads = leads;
    this.inSync = inSync;
    if (this.servesConsumers != servesConsumers) {
      this.servesConsumers = servesConsumers;
      out = new RateAverage();
    }
  }

  /**
   * Measures the writes since the last call, but not what it copies to catch up.
   *
   * @return those that it took as the leader
   */
  long sampleWrites(long millis) {
    long appended = appended();
    boolean counts = wasInSync && inSync;
    wasInSync = inSync;
    if (!counts) {
      in = new RateAverage();
      return 0;
    }
    in.add(appended, millis);
    return leads ? appended : 0;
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
