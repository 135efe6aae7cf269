package dev.castellan.operator.topic;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/**
 * The topics that need a look, each at most once, so it cannot overflow. Those that someone waits
 * for go first.
 */
final class Agenda {
  private record Alarm(Instant at, String key) {}

  private final Clock clock;
  private final Deque<String> askedInOrder = new ArrayDeque<>();
  private final Set<String> asked = new HashSet<>();
  private final Set<String> routine = new LinkedHashSet<>();
  private final Queue<Alarm> alarms = new PriorityQueue<>(Comparator.comparing(Alarm::at));
  private final Map<String, Instant> earliestAlarm = new HashMap<>();

  Agenda(Clock clock) {
    this.clock = clock;
  }

  /** A person has changed the resource, or the work for such a change goes on. */
  void asked(String key) {
    routine.remove(key);
    if (asked.add(key)) {
      askedInOrder.addLast(key);
    }
  }

  /** Something around the resource has changed. */
  void routine(String key) {
    if (!asked.contains(key)) {
      routine.add(key);
    }
  }

  void after(Duration delay, String key) {
    at(clock.instant().plus(delay), key);
  }

  void at(Instant time, String key) {
    Instant earlier = earliestAlarm.get(key);
    if (earlier == null || time.isBefore(earlier)) {
      earliestAlarm.put(key, time);
      alarms.add(new Alarm(time, key));
    }
  }

  /**
   * Takes the next batch. Serving both ends lets one new resource pass a burst without starving it.
   */
  List<String> take(int most) {
    Instant now = clock.instant();
    while (!alarms.isEmpty() && !alarms.element().at().isAfter(now)) {
      Alarm alarm = alarms.remove();
      if (earliestAlarm.remove(alarm.key(), alarm.at())) {
        asked(alarm.key());
      }
    }
    List<String> batch = new ArrayList<>();
    while (batch.size() < most && !askedInOrder.isEmpty()) {
      String key = batch.size() % 2 == 0 ? askedInOrder.removeFirst() : askedInOrder.removeLast();
      asked.remove(key);
      batch.add(key);
    }
    for (Iterator<String> keys = routine.iterator();
        batch.size() < most && keys.hasNext();
        keys.remove()) {
      batch.add(keys.next());
    }
    return batch;
  }

  int size() {
    return asked.size() + routine.size();
  }

  /** How long there is nothing to do, at most the given time. */
  Duration idleFor(Duration most) {
    if (size() > 0) {
      return Duration.ZERO;
    }
    Duration untilAlarm =
        alarms.isEmpty() ? most : Duration.between(clock.instant(), alarms.element().at());
    return untilAlarm.compareTo(most) < 0 ? untilAlarm : most;
  }
}
