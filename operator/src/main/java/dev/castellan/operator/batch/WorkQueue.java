package dev.castellan.operator.batch;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** The keys that need reconciling, each at most once, so it cannot overflow. For one thread. */
public class WorkQueue {
  private record Requeue(Instant at, String key) {}

  private final Clock clock;
  private final Deque<String> inOrder = new ArrayDeque<>();
  protected final Set<String> waiting = new HashSet<>();
  private final Queue<Requeue> requeues = new PriorityQueue<>(Comparator.comparing(Requeue::at));
  private final Map<String, Instant> earliestRequeue = new HashMap<>();

  public WorkQueue(Clock clock) {
    this.clock = clock;
  }

  public void add(String key) {
    if (waiting.add(key)) {
      inOrder.addLast(key);
    }
  }

  /** Adds the key at that time, unless it is already set for an earlier one. */
  public void addAt(Instant time, String key) {
    Instant earlier = earliestRequeue.get(key);
    if (earlier == null || time.isBefore(earlier)) {
      earliestRequeue.put(key, time);
      requeues.add(new Requeue(time, key));
    }
  }

  /** Takes from both ends, so that one new resource can pass a burst without starving it. */
  public List<String> take(int most) {
    Instant now = clock.instant();
    while (!requeues.isEmpty() && !requeues.element().at().isAfter(now)) {
      Requeue due = requeues.remove();
      if (earliestRequeue.remove(due.key(), due.at())) {
        add(due.key());
      }
    }
    List<String> batch = new ArrayList<>();
    while (batch.size() < most && !inOrder.isEmpty()) {
      String key = batch.size() % 2 == 0 ? inOrder.removeFirst() : inOrder.removeLast();
      waiting.remove(key);
      batch.add(key);
    }
    return batch;
  }

  public int size() {
    return waiting.size();
  }

  /** How long there is nothing to do, at most the given time. */
  public Duration idleFor(Duration most) {
    if (size() > 0) {
      return Duration.ZERO;
    }
    Duration untilDue =
        requeues.isEmpty() ? most : Duration.between(clock.instant(), requeues.element().at());
    return untilDue.compareTo(most) < 0 ? untilDue : most;
  }
}
