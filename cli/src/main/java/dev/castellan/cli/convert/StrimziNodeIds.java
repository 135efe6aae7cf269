package dev.castellan.cli.convert;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out which node ids Strimzi gave its brokers, since listeners name them by those. */
final class StrimziNodeIds {
  static final String ANNOTATION = "strimzi.io/next-node-ids";
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9}))?");

  /**
   * A pool, as far as its ids go.
   *
   * @param source its KafkaNodePool, or the Kafka if it has none
   */
  record Pool(StrimziResource source, int replicas, boolean brokers) {}

  private StrimziNodeIds() {}

  /**
   * Strimzi keeps the ids in a pool's status, then follows its annotation, then takes the lowest
   * that are free. That last step depends on the pools' history, so the listeners know better.
   *
   * @param named the ids for which listeners have addresses
   * @return the ids of each pool of brokers, in order
   */
  static Map<Pool, List<Integer>> of(List<Pool> pools, SortedSet<Integer> named) {
    Map<Pool, List<Integer>> ids = new LinkedHashMap<>();
    Set<Integer> taken = new HashSet<>();
    for (Pool pool : pools) {
      ids.put(
          pool,
          new ArrayList<>(
              stated(pool.source()).filter(taken::add).limit(pool.replicas()).toList()));
    }
    boolean guessed = taken.isEmpty();
    fill(
        ids,
        pools.stream().sorted(Comparator.comparing(pool -> pool.source().name())).toList(),
        Stream.iterate(0, id -> id + 1).filter(id -> !taken.contains(id)));
    ids.keySet().removeIf(pool -> !pool.brokers() || pool.replicas() == 0);
    if (guessed && !named.isEmpty() && !ids.values().stream().allMatch(named::containsAll)) {
      ids.values().forEach(List::clear);
      fill(
          ids,
          List.copyOf(ids.keySet()),
          Stream.concat(named.stream(), Stream.iterate(named.last() + 1, id -> id + 1)));
    }
    ids.values().forEach(own -> own.sort(Comparator.naturalOrder()));
    return ids;
  }

  private static void fill(Map<Pool, List<Integer>> ids, List<Pool> order, Stream<Integer> free) {
    Iterator<Integer> next = free.limit(order.stream().mapToLong(Pool::replicas).sum()).iterator();
    for (Pool pool : order) {
      List<Integer> own = ids.computeIfAbsent(pool, any -> new ArrayList<>());
      while (own.size() < pool.replicas()) {
        own.add(next.next());
      }
    }
  }

  private static Stream<Integer> stated(StrimziResource source) {
    if (source.is("Kafka")) {
      return IntStream.range(0, source.spec().get("kafka", "replicas").node().asInt()).boxed();
    }
    return Stream.concat(
        source.manifest.at("/status/nodeIds").valueStream().map(id -> id.asInt()),
        RANGE
            .matcher(source.annotation(ANNOTATION))
            .results()
            .flatMap(
                range ->
                    IntStream.rangeClosed(
                            Integer.parseInt(range.group(1)),
                            Integer.parseInt(range.group(range.group(2) == null ? 1 : 2)))
                        .boxed()));
  }
}
