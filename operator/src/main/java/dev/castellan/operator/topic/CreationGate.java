package dev.castellan.operator.topic;

import dev.castellan.operator.kube.FairQueue;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Bounds the partitions that have been created but do not serve yet. The controller accepts
 * thousands in a moment, while brokers open their logs one by one and in order, so without a bound
 * a new topic would wait behind a whole burst.
 */
final class CreationGate {
  private static final int MAX_PARTITIONS = 600;

  /** A topic that cannot settle, say for a dead broker, must not keep others out. */
  private static final Duration MAX_STAY = Duration.ofSeconds(10);

  private record Applicant(Member member, int partitions) {}

  private record Stay(int partitions, Instant until) {}

  private final Clock clock;
  private final Map<Member, Stay> inside = new LinkedHashMap<>();
  private final FairQueue<Applicant> waiting = new FairQueue<>();
  private int load;

  CreationGate(Clock clock) {
    this.clock = clock;
  }

  /** Whether the topic may be created now. If not, {@link #admitWaiting} returns it in time. */
  boolean admits(Member member, int partitions) {
    if (!inside.containsKey(member)) {
      if (!waiting.isEmpty() || load >= MAX_PARTITIONS) {
        waiting.add(member.namespace(), member.arrival, new Applicant(member, partitions));
        return false;
      }
      enter(member, partitions);
    }
    return true;
  }

  /** The topic serves, or will not be created. */
  void leave(Member member) {
    waiting.remove(member.namespace(), member.arrival);
    Stay stay = inside.remove(member);
    load -= stay == null ? 0 : stay.partitions();
  }

  /** Lets in as many as there is room for. */
  List<Member> admitWaiting() {
    Instant now = clock.instant();
    inside.entrySet().stream()
        .takeWhile(stay -> stay.getValue().until().isBefore(now))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::leave);
    List<Member> admitted = new ArrayList<>();
    while (load < MAX_PARTITIONS && !waiting.isEmpty()) {
      Applicant next = waiting.take();
      enter(next.member(), next.partitions());
      admitted.add(next.member());
    }
    return admitted;
  }

  /** The partitions that the brokers are working on. */
  int load() {
    return load;
  }

  boolean hasRoomForWaiting() {
    return load < MAX_PARTITIONS && !waiting.isEmpty();
  }

  int waiting() {
    return waiting.size();
  }

  private void enter(Member member, int partitions) {
    inside.put(member, new Stay(partitions, clock.instant().plus(MAX_STAY)));
    load += partitions;
  }
}
