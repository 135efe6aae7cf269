package dev.castellan.core.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Builds layouts, and plays Kafka's part in a move. */
public final class Layouts {
  private Layouts() {}

  /** Live brokers with endless room, dealt out over this many racks. */
  static List<Broker> brokers(int count, int racks) {
    return IntStream.range(0, count)
        .mapToObj(id -> new Broker(id, "rack" + id % racks, true, false, Long.MAX_VALUE))
        .toList();
  }

  /** A partition that is not moving, is wholly in sync and is led by its preferred leader. */
  public static Partition healthy(TopicPartition id, List<Integer> replicas, long bytes) {
    return new Partition(id, replicas, List.of(), List.of(), replicas, replicas.get(0), bytes);
  }

  static Partition partition(String topic, int index, Integer... replicas) {
    return healthy(new TopicPartition(topic, index), List.of(replicas), 10 * Wave.SMALL_BYTES);
  }

  /** A topic thrown at random on the first {@code brokers} brokers. */
  static List<Partition> scatter(
      Random random, String topic, int partitions, int factor, int brokers) {
    List<Partition> scattered = new ArrayList<>();
    for (int index = 0; index < partitions; index++) {
      List<Integer> replicas = random.ints(0, brokers).distinct().limit(factor).boxed().toList();
      scattered.add(
          healthy(
              new TopicPartition(topic, index), replicas, random.nextInt(4) * Wave.SMALL_BYTES));
    }
    return scattered;
  }

  /** The partition as it is once Kafka has accepted the move. */
  public static Partition start(Move move) {
    Partition before = move.partition();
    if (move.cancels() || move.copies().isEmpty()) {
      return settle(before, move.target());
    }
    List<Integer> removing =
        before.replicas().stream().filter(b -> !move.target().contains(b)).toList();
    List<Integer> replicas = Stream.concat(move.target().stream(), removing.stream()).toList();
    return new Partition(
        before.id(),
        replicas,
        move.copies(),
        removing,
        before.isr(),
        before.leader(),
        before.bytes());
  }

  /** The partition with no move under way and these replicas. */
  public static Partition settle(Partition before, List<Integer> replicas) {
    List<Integer> isr = replicas.stream().filter(before.isr()::contains).toList();
    int leader = isr.contains(before.leader()) ? before.leader() : isr.get(0);
    return new Partition(before.id(), replicas, List.of(), List.of(), isr, leader, before.bytes());
  }

  /** The layout once every move of the plan has ended and the preferred leaders lead. */
  static Layout after(Layout layout, Plan plan) {
    Map<TopicPartition, List<Integer>> targets =
        plan.moves().stream().collect(Collectors.toMap(m -> m.partition().id(), Move::target));
    return new Layout(
        layout.brokers(),
        layout.partitions().stream()
            .map(p -> healthy(p.id(), targets.getOrDefault(p.id(), p.target()), p.bytes()))
            .toList());
  }

  static List<Integer> replicaCounts(Layout layout) {
    return count(layout, Partition::replicas);
  }

  static List<Integer> leaderCounts(Layout layout) {
    return count(layout, partition -> partition.replicas().subList(0, 1));
  }

  static int spread(List<Integer> counts) {
    return Collections.max(counts) - Collections.min(counts);
  }

  static int copies(Plan plan) {
    return plan.moves().stream().mapToInt(move -> move.copies().size()).sum();
  }

  static long racks(Layout layout, List<Integer> replicas) {
    return replicas.stream().map(id -> layout.brokers().get(id).rack()).distinct().count();
  }

  private static List<Integer> count(Layout layout, Function<Partition, List<Integer>> counted) {
    int[] counts = new int[layout.brokers().size()];
    layout.partitions().forEach(partition -> counted.apply(partition).forEach(id -> counts[id]++));
    return Arrays.stream(counts).boxed().toList();
  }
}
