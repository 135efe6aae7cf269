package dev.castellan.core.placement;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Builds layouts, and plays Kafka's part in a move. */
public final class Layouts {
  static final PlacementPlan NOTHING_TO_DO =
      new PlacementPlan(List.of(), List.of(), Map.of(), null);

  /** So small that only the counts matter to a rebalance. */
  static final long SLIGHT = 100;

  private Layouts() {}

  /** Live brokers with endless room, dealt out over this many racks. */
  static List<PlacementBroker> brokers(int count, int racks) {
    return IntStream.range(0, count)
        .mapToObj(id -> broker(id, "rack" + id % racks, true, false, Long.MAX_VALUE))
        .toList();
  }

  /** A partition that is not moving, is wholly in sync and is led by its preferred leader. */
  public static PlacementBroker broker(
      int id, @Nullable String rack, boolean alive, boolean cordoned, long room) {
    return new PlacementBroker(new Broker(id, "broker-" + id, rack, alive), cordoned, room, 0);
  }

  public static PlacementPartition healthy(TopicPartition id, List<Integer> replicas, long bytes) {
    return partition(id, replicas, List.of(), List.of(), replicas, replicas.get(0), bytes);
  }

  public static PlacementPartition partition(
      TopicPartition id,
      List<Integer> replicas,
      List<Integer> adding,
      List<Integer> removing,
      List<Integer> isr,
      @Nullable Integer leader,
      long bytes) {
    return new PlacementPartition(
        id.topic(),
        new Partition(id.partition(), leader, replicas, isr, null, adding, removing),
        bytes);
  }

  static PlacementPartition partition(String topic, int index, Integer... replicas) {
    return healthy(new TopicPartition(topic, index), List.of(replicas), 10 * MoveBatch.SMALL_BYTES);
  }

  /** A topic thrown at random on the first {@code brokers} brokers. */
  static List<PlacementPartition> scatter(
      Random random, String topic, int partitions, int factor, int brokers) {
    List<PlacementPartition> scattered = new ArrayList<>();
    for (int index = 0; index < partitions; index++) {
      List<Integer> replicas = random.ints(0, brokers).distinct().limit(factor).boxed().toList();
      scattered.add(
          healthy(new TopicPartition(topic, index), replicas, random.nextInt(4) * SLIGHT));
    }
    return scattered;
  }

  /** The partition as it is once Kafka has accepted the move. */
  public static PlacementPartition start(PartitionMove move) {
    PlacementPartition before = move.partition();
    if (move.cancels() || move.copies().isEmpty()) {
      return settle(before, move.target());
    }
    List<Integer> removing =
        before.replicas().stream().filter(b -> !move.target().contains(b)).toList();
    List<Integer> replicas = Stream.concat(move.target().stream(), removing.stream()).toList();
    return partition(
        before.id(),
        replicas,
        move.copies(),
        removing,
        before.state().isr(),
        before.leader(),
        before.bytes());
  }

  /** The partition with no move under way and these replicas. */
  public static PlacementPartition settle(PlacementPartition before, List<Integer> replicas) {
    List<Integer> isr = replicas.stream().filter(before.state().isr()::contains).toList();
    Integer leader =
        before.leader() != null && isr.contains(before.leader()) ? before.leader() : isr.get(0);
    return partition(before.id(), replicas, List.of(), List.of(), isr, leader, before.bytes());
  }

  /** The layout once every move of the plan has ended and the preferred leaders lead. */
  static ReplicaLayout after(ReplicaLayout layout, PlacementPlan plan) {
    Map<TopicPartition, List<Integer>> targets =
        plan.moves().stream()
            .collect(Collectors.toMap(m -> m.partition().id(), PartitionMove::target));
    return new ReplicaLayout(
        layout.brokers(),
        layout.partitions().stream()
            .map(
                p ->
                    healthy(p.id(), targets.getOrDefault(p.id(), p.state().target()), p.bytes())
                        .withTraffic(p.traffic()))
            .toList());
  }

  static List<Integer> replicaCounts(ReplicaLayout layout) {
    return count(layout, PlacementPartition::replicas);
  }

  static List<Integer> leaderCounts(ReplicaLayout layout) {
    return count(layout, partition -> partition.replicas().subList(0, 1));
  }

  static int spread(List<Integer> counts) {
    return Collections.max(counts) - Collections.min(counts);
  }

  static int copies(PlacementPlan plan) {
    return plan.moves().stream().mapToInt(move -> move.copies().size()).sum();
  }

  static long racks(ReplicaLayout layout, List<Integer> replicas) {
    return replicas.stream().map(id -> layout.brokers().get(id).state().rack()).distinct().count();
  }

  static void forEachSeed(int seeds, Consumer<Random> property) {
    for (long seed = 0; seed < seeds; seed++) {
      try {
        // Neighbouring seeds give Random the same first draws.
        property.accept(new Random(seed * 0x9E3779B97F4A7C15L));
      } catch (AssertionError failure) {
        throw new AssertionError("Seed " + seed + ": " + failure.getMessage(), failure);
      }
    }
  }

  private static List<Integer> count(
      ReplicaLayout layout, Function<PlacementPartition, List<Integer>> counted) {
    int[] counts = new int[layout.brokers().size()];
    layout.partitions().forEach(partition -> counted.apply(partition).forEach(id -> counts[id]++));
    return Arrays.stream(counts).boxed().toList();
  }
}
