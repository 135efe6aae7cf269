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
 * The topics that need reconciling, each at most once, so it cannot overflow. Those that someone
 * waits for go first.
 */
final class TopicWorkQueue {
  private record Alarm(Instant at, String key) {}

  private final Clock clock;
  private final Deque<String> urgentInOrder = new ArrayDeque<>();
  private final Set<String> urgent = new HashSet<>();
  private final Set<String> routine = new LinkedHashSet<>();
  private final Queue<Alarm> alarms = new PriorityQueue<>(Comparator.comparing(Alarm::at));
  private final Map<String, Instant> earliestAlarm = new HashMap<>();

  TopicWorkQueue(Clock clock) {
    this.clock = clock;
  }

  /** A person has changed the resource, or the work for such a change goes on. */
  void addUrgent(String key) {
    routine.remove(key);
    if (urgent.add(key)) {
      urgentInOrder.addLast(key);
    }
  }

  /** Something around the resource has changed. */
  void addRoutine(String key) {
    if (!urgent.contains(key)) {
      routine.add(key);
    }
  }

  void addAt(Instant time, String key) {
    Instant earlier = earliestAlarm.get(key);
    if (earlier == null || time.isBefore(earlier)) {
      earliestAlarm.put(key, time);
      alarms.add(new Alarm(time, key));
    }
  }

  /** Takes from both ends, so that one new resource can pass a burst without starving it. */
  List<String> take(int most) {
    Instant now = clock.instant();
    while (!alarms.isEmpty() && !alarms.element().at().isAfter(now)) {
      Alarm alarm = alarms.remove();
      if (earliestAlarm.remove(alarm.key(), alarm.at())) {
        addUrgent(alarm.key());
      }
    }
    List<String> batch = new ArrayList<>();
    while (batch.size() < most && !urgentInOrder.isEmpty()) {
      String key = batch.size() % 2 == 0 ? urgentInOrder.removeFirst() : urgentInOrder.removeLast();
      urgent.remove(key);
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
    return urgent.size() + routine.size();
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
