package dev.castellan.operator.topic.plan;

import dev.castellan.operator.kubernetes.FairQueue;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets new topics in as batches, each once most of the last one serves. The controller accepts
 * thousands in a moment, while brokers open their logs one by one and in order, so a new topic
 * would otherwise wait behind a whole burst.
 */
public final class CreationThrottle {
  /** Fewer topics than this, such as stragglers, do not hold up the next batch. */
  private static final int FEW = 4;

  /** Topics that never serve, say for a dead broker, must not keep others out. */
  private static final Duration MAX_IN_FLIGHT = Duration.ofSeconds(10);

  /** A topic that comes this long after the last of its namespace is no part of a burst. */
  private static final Duration APART = Duration.ofMillis(500);

  private record Pending(TrackedTopic tracked, int partitions) {}

  private record Admission(int partitions, Instant until) {}

  private final Clock clock;
  private final Map<TrackedTopic, Admission> inFlight = new LinkedHashMap<>();
  private final FairQueue<Pending> waiting = new FairQueue<>();
  private final Map<String, Instant> lastArrivals = new HashMap<>();

  /** Topics that came alone, and have not asked to be admitted yet. */
  private final Set<TrackedTopic> apart = new HashSet<>();

  /** The few of them that are in flight without having waited for a batch. */
  private final Set<TrackedTopic> lone = new HashSet<>();

  private final CreationBatchSize batchSize = new CreationBatchSize();
  private int load;
  private @Nullable Instant filledAt;
  private int servedSinceFilled;
  private boolean open = true;

  public CreationThrottle(Clock clock) {
    this.clock = clock;
  }

  /** Takes note of a new resource, before it asks to be admitted. */
  public void arrived(TrackedTopic tracked) {
    Instant now = clock.instant();
    lastArrivals.values().removeIf(at -> at.plus(APART).isBefore(now));
    if (lastArrivals.put(tracked.namespace(), now) == null) {
      apart.add(tracked);
    }
  }

  /** Whether the topic may be created now. If not, {@link #admitNextBatch} returns it in time. */
  public boolean admits(TrackedTopic tracked, int partitions) {
    if (!inFlight.containsKey(tracked)) {
      if (apart.remove(tracked) && lone.size() < FEW - 1) {
        lone.add(tracked);
      } else if (!open || !waiting.isEmpty() || load >= batchSize.partitions()) {
        waiting.add(tracked.namespace(), tracked.arrival, new Pending(tracked, partitions));
        return false;
      }
      admit(tracked, partitions);
    }
    return true;
  }

  /** The topic serves, or will not be created. */
  public void release(TrackedTopic tracked) {
    waiting.remove(tracked.namespace(), tracked.arrival);
    apart.remove(tracked);
    lone.remove(tracked);
    Admission admission = inFlight.remove(tracked);
    if (admission != null) {
      load -= admission.partitions();
      servedSinceFilled += tracked.servingPartitions() > 0 ? admission.partitions() : 0;
    }
  }

  /** Called before each batch. Returns the waiting topics that it lets in, if any. */
  public List<TrackedTopic> admitNextBatch() {
    Instant now = clock.instant();
    inFlight.entrySet().stream()
        .takeWhile(admission -> admission.getValue().until().isBefore(now))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::release);
    open = hasRoom();
    if (open && filledAt != null) {
      batchSize.opened(servedSinceFilled, Duration.between(filledAt, now));
      filledAt = null;
    }
    List<TrackedTopic> admitted = new ArrayList<>();
    while (open && load < batchSize.partitions() && !waiting.isEmpty()) {
      Pending next = waiting.take();
      admit(next.tracked(), next.partitions());
      admitted.add(next.tracked());
    }
    return admitted;
  }

  /** Whether the brokers are working on a batch. */
  public boolean isBusy() {
    return inFlight.size() >= FEW || load >= batchSize.partitions();
  }

  public boolean isOutsideBurst(TrackedTopic tracked) {
    return lone.contains(tracked);
  }

  public boolean isEmpty() {
    return inFlight.isEmpty();
  }

  public boolean hasRoomForWaiting() {
    return hasRoom() && !waiting.isEmpty();
  }

  public int waiting() {
    return waiting.size();
  }

  /** Batches overlap to keep the brokers busy, but only if the next is worth a request. */
  private boolean hasRoom() {
    return !isBusy() || (load <= batchSize.partitions() / 2 && waiting.size() >= inFlight.size());
  }

  private void admit(TrackedTopic tracked, int partitions) {
    inFlight.put(tracked, new Admission(partitions, clock.instant().plus(MAX_IN_FLIGHT)));
    load += partitions;
    if (filledAt == null && load >= batchSize.partitions()) {
      filledAt = clock.instant();
      servedSinceFilled = 0;
    }
  }
}
