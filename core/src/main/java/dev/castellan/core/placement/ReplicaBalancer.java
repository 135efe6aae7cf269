package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evens out a count over brokers by moving units from the fuller to the emptier. Where no partition
 * can go directly, it finds a chain of moves; when no chain is left either, no arrangement that the
 * rules allow is more even.
 */
final class ReplicaBalancer {
  /** What is counted, and how a partition moves one unit of it from one broker to another. */
  interface Measure {
    int count(int broker);

    boolean allows(Entry entry, int from, int to);

    /** Of the partitions allowed, the one with the lowest cost goes. */
    long cost(Entry entry, int from, int to);

    void move(Entry entry, int from, int to);
  }

  private record Hop(int from, int to) {}

  private record Candidate(Entry entry, long cost) {}

  private final List<Integer> brokers;
  private final List<Entry> entries;
  private final Measure measure;

  // Kept between moves and checked when used: a fresh search for each would be quadratic.
  private final Map<Hop, Queue<Candidate>> candidates = new HashMap<>();
  private final Map<Integer, List<Entry>> byBroker = new HashMap<>();

  private ReplicaBalancer(List<Integer> brokers, List<Entry> entries, Measure measure) {
    this.brokers = new ArrayList<>(brokers);
    this.entries = entries;
    this.measure = measure;
  }

  /** Returns whether anything moved. */
  static boolean balance(List<Integer> brokers, List<Entry> entries, Measure measure) {
    ReplicaBalancer balancer = new ReplicaBalancer(brokers, entries, measure);
    boolean moved = false;
    boolean improved = true;
    while (improved) {
      balancer.candidates.clear();
      balancer.byBroker.clear();
      improved = false;
      while (balancer.improve(1) || balancer.improve(brokers.size())) {
        improved = true;
        moved = true;
      }
    }
    return moved;
  }

  private boolean improve(int longestChain) {
    brokers.sort(Comparator.comparingInt(measure::count).thenComparingInt(b -> b));
    for (int i = brokers.size() - 1; i > 0; i--) {
      int from = brokers.get(i);
      if (measure.count(from) - measure.count(brokers.get(0)) < 2) {
        return false;
      }
      List<Hop> chain = chainFrom(from, longestChain);
      if (!chain.isEmpty() && follow(chain)) {
        return true;
      }
    }
    return false;
  }

  /** The shortest chain to a broker with at least two units fewer, its last hop first. */
  private List<Hop> chainFrom(int source, int longest) {
    Map<Integer, Hop> reachedBy = new HashMap<>();
    List<Integer> frontier = List.of(source);
    for (int length = 0; length < longest && !frontier.isEmpty(); length++) {
      List<Integer> next = new ArrayList<>();
      for (int to : brokers) {
        boolean emptier = measure.count(source) - measure.count(to) >= 2;
        if (to == source || reachedBy.containsKey(to) || (!emptier && length == longest - 1)) {
          continue;
        }
        frontier.stream()
            .map(from -> new Hop(from, to))
            .filter(hop -> best(hop) != null)
            .findFirst()
            .ifPresent(hop -> reachedBy.put(to, hop));
        if (reachedBy.containsKey(to)) {
          if (emptier) {
            return Stream.iterate(
                    reachedBy.get(to), Objects::nonNull, hop -> reachedBy.get(hop.from()))
                .toList();
          }
          next.add(to);
        }
      }
      frontier = next;
    }
    return List.of();
  }

  /** Makes every move of a chain, or none: one hop can use up what the next one needed. */
  private boolean follow(List<Hop> chain) {
    Deque<Runnable> undo = new ArrayDeque<>();
    for (Hop hop : chain) {
      Entry entry = best(hop);
      if (entry == null) {
        undo.forEach(Runnable::run);
        return false;
      }
      measure.move(entry, hop.from(), hop.to());
      undo.push(() -> measure.move(entry, hop.to(), hop.from()));
    }
    return true;
  }

  private @Nullable Entry best(Hop hop) {
    Queue<Candidate> queue = candidates.computeIfAbsent(hop, this::collect);
    for (Candidate candidate = queue.peek(); candidate != null; candidate = queue.peek()) {
      Entry entry = candidate.entry();
      if (!measure.allows(entry, hop.from(), hop.to())) {
        queue.remove();
        continue;
      }
      long cost = measure.cost(entry, hop.from(), hop.to());
      if (cost <= candidate.cost()) {
        return entry;
      }
      queue.remove();
      queue.add(new Candidate(entry, cost));
    }
    return null;
  }

  private Queue<Candidate> collect(Hop hop) {
    Queue<Candidate> queue =
        new PriorityQueue<>(
            Comparator.comparingLong(Candidate::cost)
                .thenComparingLong(o -> o.entry().partition.bytes()));
    List<Entry> held =
        byBroker.computeIfAbsent(
            hop.from(), from -> entries.stream().filter(e -> e.replicas.contains(from)).toList());
    for (Entry entry : held) {
      if (measure.allows(entry, hop.from(), hop.to())) {
        queue.add(new Candidate(entry, measure.cost(entry, hop.from(), hop.to())));
      }
    }
    return queue;
  }
}
