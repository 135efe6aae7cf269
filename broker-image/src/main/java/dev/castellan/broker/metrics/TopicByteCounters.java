package dev.castellan.broker.metrics;

import dev.castellan.broker.metrics.TopicTrafficSampler.Sample;
import dev.castellan.core.traffic.RateAverage;
import dev.castellan.core.traffic.RateWindow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * Counts bytes under the names of the busiest topics, and those of all others under one name. Every
 * count only grows, as Prometheus expects.
 */
final class TopicByteCounters {
  /** No topic can have this name. */
  static final String OTHERS = "(other)";

  /**
   * A topic must be this many times as busy as the one it replaces, so that series seldom change.
   */
  private static final int REPLACEMENT_FACTOR = 2;

  private static final class Counter {
    final RateAverage rate = new RateAverage();
    boolean named;
    long in;
    long out;

    long load() {
      return rate.perSecond(RateWindow.SUSTAINED);
    }
  }

  private final int mostNamed;
  private final Map<String, Counter> topics = new HashMap<>();
  private final Counter others = new Counter();

  TopicByteCounters(int mostNamed) {
    this.mostNamed = mostNamed;
  }

  /** Frees the names of topics that the broker no longer holds. */
  void retainAll(Set<String> held) {
    topics.keySet().retainAll(held);
  }

  /**
   * @param samples of the topics that had traffic
   */
  void add(Map<String, Sample> samples, long millis) {
    samples.keySet().forEach(topic -> topics.computeIfAbsent(topic, first -> new Counter()));
    List<Counter> candidates = new ArrayList<>();
    topics.forEach(
        (topic, counter) -> {
          Sample sample = samples.get(topic);
          counter.rate.add(sample == null ? 0 : sample.in() + sample.out(), millis);
          if (sample != null && !counter.named) {
            candidates.add(counter);
          }
        });
    if (!candidates.isEmpty()) {
      nameBusiest(candidates);
    }
    samples.forEach(
        (topic, sample) -> {
          Counter own = topics.get(topic);
          Counter counter = own != null && own.named ? own : others;
          counter.in += sample.in();
          counter.out += sample.out();
        });
  }

  /** Also drops the names that it has. */
  void addWithoutNames(Collection<Sample> samples) {
    topics.clear();
    for (Sample sample : samples) {
      others.in += sample.in();
      others.out += sample.out();
    }
  }

  private void nameBusiest(List<Counter> candidates) {
    Comparator<Counter> byLoad = Comparator.comparingLong(Counter::load);
    List<Counter> named = topics.values().stream().filter(one -> one.named).sorted(byLoad).toList();
    candidates.sort(byLoad.reversed());
    int free = mostNamed - named.size();
    for (int i = 0; i < Math.min(candidates.size(), mostNamed); i++) {
      if (i >= free) {
        Counter quietest = named.get(i - free);
        if (candidates.get(i).load() <= REPLACEMENT_FACTOR * quietest.load()) {
          return;
        }
        quietest.named = false;
      }
      candidates.get(i).named = true;
    }
  }

  Map<String, Long> bytesIn() {
    return counts(counter -> counter.in);
  }

  Map<String, Long> bytesOut() {
    return counts(counter -> counter.out);
  }

  private Map<String, Long> counts(ToLongFunction<Counter> count) {
    Map<String, Long> counts = new TreeMap<>(Map.of(OTHERS, count.applyAsLong(others)));
    topics.forEach(
        (topic, counter) -> {
          if (counter.named) {
            counts.put(topic, count.applyAsLong(counter));
          }
        });
    return counts;
  }
}
