package dev.castellan.operator.topic;

import dev.castellan.operator.kube.FairQueue;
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
 * Lets new topics in as waves, each once most of the last one serves. The controller accepts
 * thousands in a moment, while brokers open their logs one by one and in order, so a new topic
 * would otherwise wait behind a whole burst.
 */
final class CreationGate {
  /** Fewer topics than this, such as stragglers, do not hold up the next wave. */
  private static final int FEW = 4;

  /** Topics that cannot settle, say for a dead broker, must not keep others out. */
  private static final Duration MAX_STAY = Duration.ofSeconds(10);

  /** A topic that comes this long after the last of its namespace is no part of a burst. */
  private static final Duration APART = Duration.ofMillis(500);

  private record Applicant(Member member, int partitions) {}

  private record Stay(int partitions, Instant until) {}

  private final Clock clock;
  private final Map<Member, Stay> inside = new LinkedHashMap<>();
  private final FairQueue<Applicant> waiting = new FairQueue<>();
  private final Map<String, Instant> lastArrivals = new HashMap<>();

  /** Topics that came alone, and have not asked to be admitted yet. */
  private final Set<Member> apart = new HashSet<>();

  /** The few of them that are inside without having waited for a wave. */
  private final Set<Member> lone = new HashSet<>();

  private final WaveSize wave = new WaveSize();
  private int load;
  private @Nullable Instant filledAt;
  private int servedSinceFilled;
  private boolean open = true;

  CreationGate(Clock clock) {
    this.clock = clock;
  }

  /** Takes note of a new resource, before it asks to be admitted. */
  void arrived(Member member) {
    Instant now = clock.instant();
    lastArrivals.values().removeIf(at -> at.plus(APART).isBefore(now));
    if (lastArrivals.put(member.namespace(), now) == null) {
      apart.add(member);
    }
  }

  /** Whether the topic may be created now. If not, {@link #nextWave} returns it in time. */
  boolean admits(Member member, int partitions) {
    if (!inside.containsKey(member)) {
      if (apart.remove(member) && lone.size() < FEW - 1) {
        lone.add(member);
      } else if (!open || !waiting.isEmpty() || load >= wave.partitions()) {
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
    apart.remove(member);
    lone.remove(member);
    Stay stay = inside.remove(member);
    if (stay != null) {
      load -= stay.partitions();
      servedSinceFilled += member.serving > 0 ? stay.partitions() : 0;
    }
  }

  /** Called before each pass. Returns the waiting topics that it lets in, if any. */
  List<Member> nextWave() {
    Instant now = clock.instant();
    inside.entrySet().stream()
        .takeWhile(stay -> stay.getValue().until().isBefore(now))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::leave);
    open = hasRoom();
    if (open && filledAt != null) {
      wave.opened(servedSinceFilled, Duration.between(filledAt, now));
      filledAt = null;
    }
    List<Member> admitted = new ArrayList<>();
    while (open && load < wave.partitions() && !waiting.isEmpty()) {
      Applicant next = waiting.take();
      enter(next.member(), next.partitions());
      admitted.add(next.member());
    }
    return admitted;
  }

  /** Whether the brokers are working on a wave. */
  boolean isBusy() {
    return inside.size() >= FEW || load >= wave.partitions();
  }

  boolean cameAlone(Member member) {
    return lone.contains(member);
  }

  boolean isEmpty() {
    return inside.isEmpty();
  }

  boolean hasRoomForWaiting() {
    return hasRoom() && !waiting.isEmpty();
  }

  int waiting() {
    return waiting.size();
  }

  /**
   * Waves overlap, so that the brokers do not stand idle, but only for one that is worth a request.
   */
  private boolean hasRoom() {
    return !isBusy() || (load <= wave.partitions() / 2 && waiting.size() >= inside.size());
  }

  private void enter(Member member, int partitions) {
    inside.put(member, new Stay(partitions, clock.instant().plus(MAX_STAY)));
    load += partitions;
    if (filledAt == null && load >= wave.partitions()) {
      filledAt = clock.instant();
      servedSinceFilled = 0;
    }
  }
}
