package dev.castellan.core.placement;

import static dev.castellan.core.placement.Layouts.NOTHING_TO_DO;
import static dev.castellan.core.placement.Layouts.after;
import static dev.castellan.core.placement.Layouts.brokers;
import static dev.castellan.core.placement.Layouts.copies;
import static dev.castellan.core.placement.Layouts.forEachSeed;
import static dev.castellan.core.placement.Layouts.healthy;
import static dev.castellan.core.placement.Layouts.racks;
import static dev.castellan.core.placement.Layouts.replicaCounts;
import static dev.castellan.core.placement.Layouts.spread;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/**
 * Disk use and leaders' traffic. A seeded layout is cut from a perfectly even one and then skewed,
 * so its sizes are known to allow a balance.
 */
class PlacementLoadTest {
  private static final int SEEDS = Integer.getInteger("seeds", 200);
  private static final long MIB = 1L << 20;
  private static final long GIB = 1L << 30;
  private static final PlacementRequest REBALANCE = PlacementRequest.rebalance(Set.of());

  @Test
  void everyDiskEndsWithinATenthOfTheMeanWithRacksApart() {
    forEachSeed(
        SEEDS,
        random -> {
          int racks = 1 + random.nextInt(3);
          int factor = racks > 1 ? racks : 1 + random.nextInt(3);
          List<PlacementBroker> brokers = brokers(factor * (2 + random.nextInt(3)), racks);
          ReplicaLayout layout = skewed(random, brokers, factor, 2 + random.nextInt(12));

          ReplicaLayout balanced = rebalanced(layout);

          assertWithinATenth(disks(balanced));
          for (PlacementPartition partition : balanced.partitions()) {
            assertThat(partition.replicas()).hasSize(factor).doesNotHaveDuplicates();
            assertThat(racks(balanced, partition.replicas())).isEqualTo(racks);
          }
          assertThat(PlacementPlanner.plan(balanced, REBALANCE)).isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void disksOfUnequalSizeEndEquallyFull() {
    forEachSeed(
        SEEDS,
        random -> {
          List<PlacementBroker> brokers = new ArrayList<>();
          List<PlacementPartition> partitions = new ArrayList<>();
          int count = 3 + random.nextInt(4);
          for (int id = 0; id < count; id++) {
            long capacity = (1 + random.nextInt(4)) * 100 * GIB;
            brokers.add(
                new PlacementBroker(
                    brokers(count, 1).get(id).state(), false, Long.MAX_VALUE, capacity));
            for (long bytes : cut(random, capacity / 2, 8)) {
              partitions.add(partition(partitions.size(), List.of(random.nextInt(count)), bytes));
            }
          }

          long[] disks = disks(rebalanced(new ReplicaLayout(brokers, partitions)));

          for (PlacementBroker broker : brokers) {
            assertThat((double) disks[broker.id()] / broker.capacity()).isBetween(0.45, 0.55);
          }
        });
  }

  @Test
  void itCopiesLittleMoreThanAnEvenLayoutTakes() {
    forEachSeed(
        SEEDS,
        random -> {
          ReplicaLayout layout = skewed(random, brokers(6, 1), 1 + random.nextInt(3), 40);
          long[] disks = disks(layout);
          double mean = Arrays.stream(disks).average().orElseThrow();
          // No plan can make the disks even by copying less.
          double surplus = Arrays.stream(disks).mapToDouble(b -> Math.max(0, b - mean)).sum();

          long copied =
              PlacementPlanner.plan(layout, REBALANCE).moves().stream()
                  .mapToLong(move -> move.copies().size() * move.partition().bytes())
                  .sum();

          assertThat((double) copied).isLessThanOrEqualTo(surplus + 0.05 * mean * disks.length);
        });
  }

  @Test
  void aFewLargePartitionsAreSpreadThoughTheCountsWereEven() {
    List<PlacementPartition> partitions =
        IntStream.range(0, 30)
            .mapToObj(i -> partition(i, List.of(i / 10), i < 3 ? 100 * GIB : MIB))
            .toList();
    ReplicaLayout layout = new ReplicaLayout(brokers(3, 1), partitions);

    PlacementPlan plan = PlacementPlanner.plan(layout, REBALANCE);

    assertThat(plan.moves())
        .extracting(move -> move.partition().bytes())
        .containsExactlyInAnyOrder(100 * GIB, 100 * GIB, MIB, MIB);
    assertThat(spread(replicaCounts(after(layout, plan)))).isZero();
  }

  @Test
  void aPartitionLargerThanAShareStaysAndTheOthersAreEvenedOut() {
    List<PlacementPartition> partitions =
        new ArrayList<>(List.of(partition(0, List.of(0), 100 * GIB)));
    IntStream.rangeClosed(1, 20).forEach(i -> partitions.add(partition(i, List.of(i % 2), GIB)));

    ReplicaLayout balanced = rebalanced(new ReplicaLayout(brokers(3, 1), partitions));

    assertThat(balanced.partitions().get(0).replicas()).containsExactly(0);
    assertThat(disks(balanced)).containsExactly(100 * GIB, 10 * GIB, 10 * GIB);
  }

  @Test
  void trafficIsEvenedOutWithoutACopyWhereEveryBrokerHasAReplica() {
    forEachSeed(
        SEEDS,
        random -> {
          List<PlacementPartition> partitions = new ArrayList<>();
          for (int share = 0; share < 3; share++) {
            for (long traffic : cut(random, 50 * MIB, 2 + random.nextInt(10))) {
              int leader = random.nextInt(2);
              partitions.add(
                  partition(partitions.size(), List.of(leader, 1 - leader, 2), GIB)
                      .withTraffic(traffic));
            }
          }
          ReplicaLayout layout = new ReplicaLayout(brokers(3, 3), partitions);

          PlacementPlan plan = PlacementPlanner.plan(layout, REBALANCE);

          assertThat(copies(plan)).isZero();
          assertWithinATenth(traffic(after(layout, plan)));
          assertThat(PlacementPlanner.plan(after(layout, plan), REBALANCE))
              .isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void busyPartitionsOfOneReplicaChangePlacesWithQuietOnes() {
    List<PlacementPartition> partitions =
        IntStream.range(0, 8)
            .mapToObj(i -> partition(i, List.of(i / 4), GIB).withTraffic(i < 4 ? MIB : 0))
            .toList();

    ReplicaLayout balanced = rebalanced(new ReplicaLayout(brokers(2, 1), partitions));

    assertThat(traffic(balanced)).containsExactly(2 * MIB, 2 * MIB);
    assertThat(disks(balanced)).containsExactly(4 * GIB, 4 * GIB);
  }

  @Test
  void disksAndTrafficEndEvenTogetherAndDriftGivesASecondRunNothingToDo() {
    forEachSeed(
        SEEDS,
        random -> {
          ReplicaLayout layout = busy(random, skewed(random, brokers(6, 3), 3, 40));

          ReplicaLayout balanced = rebalanced(layout);

          assertWithinATenth(disks(balanced));
          assertWithinATenth(traffic(balanced));
          List<PlacementPartition> later =
              balanced.partitions().stream().map(p -> drifted(random, p, 0.02)).toList();
          assertThat(PlacementPlanner.plan(new ReplicaLayout(layout.brokers(), later), REBALANCE))
              .isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void aRebalanceEndsAndFillsNoDiskHoweverTheSizesChange() {
    forEachSeed(
        SEEDS / 4,
        random -> {
          ReplicaLayout start = busy(random, skewed(random, brokers(6, 1), 2, 20));
          long capacity = Arrays.stream(disks(start)).max().orElseThrow();
          List<PlacementPartition> partitions = new ArrayList<>(start.partitions());
          OngoingRebalance rebalance = new OngoingRebalance();

          for (int batches = 0; ; batches++) {
            assertThat(batches).isLessThan(200);
            ReplicaLayout layout = onDisksOf(capacity, start.brokers(), partitions);
            PlacementPlan plan = rebalance.next(layout, REBALANCE);
            if (plan.moves().isEmpty()
                && partitions.stream().noneMatch(PlacementPartition::moving)) {
              return;
            }
            List<PartitionMove> batch = MoveBatch.next(layout, plan);
            batch.forEach(
                move ->
                    partitions.set(
                        move.partition().id().partition(),
                        Layouts.start(move).withTraffic(move.partition().traffic())));
            long[] disks = disks(new ReplicaLayout(start.brokers(), partitions));
            batch.stream()
                .flatMap(move -> move.copies().stream())
                .forEach(to -> assertThat(disks[to]).isLessThanOrEqualTo(capacity * 9 / 10 + 1));
            partitions.replaceAll(
                p ->
                    drifted(
                        random,
                        random.nextBoolean()
                            ? healthy(p.id(), p.state().target(), p.bytes())
                                .withTraffic(p.traffic())
                            : p,
                        0.3));
          }
        });
  }

  @Test
  void aBrokerThatStillListsAMovesOldReplicaCausesNoNewPlan() {
    List<PlacementPartition> partitions = new ArrayList<>();
    for (int id = 0; id < 6; id++) {
      partitions.add(partition(id, List.of(0), GIB));
    }
    OngoingRebalance rebalance = new OngoingRebalance();
    List<PartitionMove> moves =
        rebalance.next(new ReplicaLayout(brokers(2, 1), partitions), REBALANCE).moves();
    assertThat(moves).hasSize(3);

    for (PartitionMove move : moves) {
      TopicPartition id = move.partition().id();
      partitions.set(id.partition(), healthy(id, List.of(1, 0), GIB));
    }

    assertThat(rebalance.next(new ReplicaLayout(brokers(2, 1), partitions), REBALANCE).moves())
        .isEmpty();
  }

  @Test
  void aWithdrawnGoalIsNotCarriedOnByTheRebalance() {
    ReplicaLayout layout = new ReplicaLayout(brokers(2, 1), List.of(partition(0, List.of(0), GIB)));
    OngoingRebalance rebalance = new OngoingRebalance();
    var goal = Map.<String, PlacementGoal>of("t0", new PlacementGoal.Factor(2));

    assertThat(rebalance.next(layout, new PlacementRequest(goal, Set.of(), Set.of(), true)).moves())
        .hasSize(1);
    assertThat(rebalance.next(layout, REBALANCE)).isEqualTo(NOTHING_TO_DO);
  }

  @Test
  void tenThousandTopicsWithSkewedSizesAndTraffic() {
    Random random = new Random(1);
    List<PlacementPartition> partitions = new ArrayList<>();
    for (int topic = 0; topic < 10_000; topic++) {
      long bytes = (long) (MIB * Math.exp(2.5 * random.nextGaussian()));
      Layouts.scatter(random, "t" + topic, 3, 3, 3)
          .forEach(p -> partitions.add(p.withBytes(bytes).withTraffic(bytes / 10_000)));
    }

    ReplicaLayout balanced = rebalanced(new ReplicaLayout(brokers(6, 3), partitions));

    assertWithinATenth(disks(balanced));
    assertWithinATenth(traffic(balanced));
    assertThat(spread(replicaCounts(balanced))).isLessThanOrEqualTo(1);
  }

  /**
   * Each group of {@code factor} brokers gets 100 GiB in so many pieces. Then the replicas are
   * thrown anew, mostly on the first brokers and with no regard for racks.
   */
  private static ReplicaLayout skewed(
      Random random, List<PlacementBroker> brokers, int factor, int pieces) {
    List<PlacementPartition> partitions = new ArrayList<>();
    for (int group = 0; group < brokers.size() / factor; group++) {
      for (long bytes : cut(random, 100 * GIB, pieces)) {
        List<Integer> replicas =
            random
                .doubles()
                .mapToInt(x -> (int) (x * x * brokers.size()))
                .distinct()
                .limit(factor)
                .boxed()
                .toList();
        partitions.add(partition(partitions.size(), replicas, bytes));
      }
    }
    return new ReplicaLayout(brokers, partitions);
  }

  /** Pieces of a total, of which a few are much larger than the rest. */
  private static long[] cut(Random random, long total, int pieces) {
    double[] weights = random.doubles(pieces).map(x -> Math.exp(4 * x)).toArray();
    double sum = Arrays.stream(weights).sum();
    return Arrays.stream(weights).mapToLong(weight -> (long) (total * weight / sum)).toArray();
  }

  private static ReplicaLayout busy(Random random, ReplicaLayout layout) {
    long[] traffic = cut(random, 300 * MIB, layout.partitions().size());
    return new ReplicaLayout(
        layout.brokers(),
        layout.partitions().stream().map(p -> p.withTraffic(traffic[p.id().partition()])).toList());
  }

  private static PlacementPartition drifted(
      Random random, PlacementPartition partition, double by) {
    return partition
        .withBytes((long) (partition.bytes() * random.nextDouble(1 - by, 1 + by)))
        .withTraffic((long) (partition.traffic() * random.nextDouble(1 - by, 1 + by)));
  }

  /** A replica that is being filled has taken no room yet. */
  private static ReplicaLayout onDisksOf(
      long capacity, List<PlacementBroker> brokers, List<PlacementPartition> partitions) {
    long[] used =
        sums(
            new ReplicaLayout(brokers, partitions),
            (p, id) -> p.origin().contains(id) ? p.bytes() : 0);
    return new ReplicaLayout(
        brokers.stream()
            .map(
                b ->
                    new PlacementBroker(
                        b.state(), false, capacity * 9 / 10 - used[b.id()], capacity))
            .toList(),
        List.copyOf(partitions));
  }

  private static PlacementPartition partition(int index, List<Integer> replicas, long bytes) {
    return healthy(new TopicPartition("t" + index / 4, index), replicas, bytes);
  }

  private static ReplicaLayout rebalanced(ReplicaLayout layout) {
    return after(layout, PlacementPlanner.plan(layout, REBALANCE));
  }

  private static long[] disks(ReplicaLayout layout) {
    return sums(layout, (p, id) -> p.replicas().contains(id) ? p.bytes() : 0);
  }

  private static long[] traffic(ReplicaLayout layout) {
    return sums(layout, (p, id) -> p.replicas().get(0).equals(id) ? p.traffic() : 0);
  }

  private static long[] sums(
      ReplicaLayout layout, ToLongBiFunction<PlacementPartition, Integer> part) {
    return IntStream.range(0, layout.brokers().size())
        .mapToLong(id -> layout.partitions().stream().mapToLong(p -> part.applyAsLong(p, id)).sum())
        .toArray();
  }

  private static void assertWithinATenth(long[] loads) {
    double mean = LongStream.of(loads).average().orElseThrow();
    assertThat(LongStream.of(loads).mapToDouble(load -> load / mean).boxed())
        .allMatch(share -> share >= 0.9 && share <= 1.1);
  }
}
