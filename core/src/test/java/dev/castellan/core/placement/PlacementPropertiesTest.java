package dev.castellan.core.placement;

import static dev.castellan.core.placement.Layouts.NOTHING_TO_DO;
import static dev.castellan.core.placement.Layouts.after;
import static dev.castellan.core.placement.Layouts.brokers;
import static dev.castellan.core.placement.Layouts.copies;
import static dev.castellan.core.placement.Layouts.forEachSeed;
import static dev.castellan.core.placement.Layouts.leaderCounts;
import static dev.castellan.core.placement.Layouts.racks;
import static dev.castellan.core.placement.Layouts.replicaCounts;
import static dev.castellan.core.placement.Layouts.scatter;
import static dev.castellan.core.placement.Layouts.spread;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What holds for every layout, checked on seeded random ones. */
class PlacementPropertiesTest {
  private static final int SEEDS = 500;
  private static final PlacementRequest REBALANCE = PlacementRequest.rebalance(Set.of());

  @Test
  void aRebalanceEvensOutReplicasAndLeadersAndThenHasNothingToDo() {
    forEachSeed(
        SEEDS,
        random -> {
          int racks = 1 + random.nextInt(3);
          ReplicaLayout layout = mixed(random, brokers(racks * (3 + random.nextInt(2)), racks));

          ReplicaLayout balanced = after(layout, PlacementPlanner.plan(layout, REBALANCE));

          assertThat(spread(replicaCounts(balanced))).isLessThanOrEqualTo(1);
          assertThat(spread(leaderCounts(balanced)))
              .as("leaders of %s", balanced)
              .isLessThanOrEqualTo(1);
          assertThat(PlacementPlanner.plan(balanced, REBALANCE)).isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void aRebalanceKeepsRacksApartEvenWhenTheyDifferInSize() {
    forEachSeed(
        SEEDS,
        random -> {
          int racks = 2 + random.nextInt(3);
          ReplicaLayout layout = mixed(random, brokers(racks + 1 + random.nextInt(4), racks));

          ReplicaLayout balanced = after(layout, PlacementPlanner.plan(layout, REBALANCE));

          for (PlacementPartition partition : balanced.partitions()) {
            assertThat(racks(balanced, partition.replicas()))
                .isEqualTo(Math.min(racks, partition.replicas().size()));
          }
          List<Integer> counts = replicaCounts(balanced);
          assertThat(Math.abs(counts.get(0) - counts.get(racks)))
              .as("two brokers of one rack")
              .isLessThanOrEqualTo(1);
          assertThat(PlacementPlanner.plan(balanced, REBALANCE)).isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void aRebalanceCopiesNoMoreThanTheCountsDemand() {
    forEachSeed(
        SEEDS,
        random -> {
          int size = 4 + random.nextInt(4);
          ReplicaLayout layout =
              new ReplicaLayout(
                  brokers(size, 1),
                  scatter(
                      random,
                      "t",
                      1 + random.nextInt(60),
                      1 + random.nextInt(3),
                      3 + random.nextInt(size - 2)));
          List<Integer> counts =
              replicaCounts(layout).stream().sorted(Comparator.reverseOrder()).toList();
          int total = counts.stream().mapToInt(count -> count).sum();
          int surplus =
              IntStream.range(0, size)
                  .map(i -> Math.max(0, counts.get(i) - total / size - (i < total % size ? 1 : 0)))
                  .sum();

          assertThat(copies(PlacementPlanner.plan(layout, REBALANCE))).isEqualTo(surplus);
        });
  }

  @Test
  void aHigherFactorKeepsEveryReplicaAndLeaderAndFillsNewRacksFirst() {
    forEachSeed(
        SEEDS,
        random -> {
          int racks = 1 + random.nextInt(4);
          int size = racks * (1 + random.nextInt(3));
          int factor = 1 + random.nextInt(size);
          List<PlacementPartition> before =
              IntStream.range(0, size * (1 + random.nextInt(5)))
                  .mapToObj(i -> Layouts.partition("t", i, i % size))
                  .toList();
          ReplicaLayout layout = new ReplicaLayout(brokers(size, racks), before);

          ReplicaLayout grown = after(layout, PlacementPlanner.plan(layout, factor(factor)));

          for (int i = 0; i < before.size(); i++) {
            List<Integer> replicas = grown.partitions().get(i).replicas();
            assertThat(replicas).hasSize(factor).doesNotHaveDuplicates().startsWith(i % size);
            assertThat(racks(grown, replicas)).isEqualTo(Math.min(racks, factor));
          }
          assertThat(spread(replicaCounts(grown))).isZero();
          assertThat(PlacementPlanner.plan(grown, factor(factor))).isEqualTo(NOTHING_TO_DO);
        });
  }

  @Test
  void aLowerFactorCopiesNothingAndLeavesCountsEvenAndRacksApart() {
    forEachSeed(
        SEEDS,
        random -> {
          int racks = 1 + random.nextInt(3);
          int size = racks * 2;
          int factor = 1 + random.nextInt(size);
          ReplicaLayout layout =
              new ReplicaLayout(
                  brokers(size, racks), scatter(random, "t", 1 + random.nextInt(30), size, size));

          PlacementPlan plan = PlacementPlanner.plan(layout, factor(factor));

          ReplicaLayout shrunk = after(layout, plan);
          assertThat(copies(plan)).isZero();
          assertThat(spread(replicaCounts(shrunk))).isLessThanOrEqualTo(1);
          for (PlacementPartition partition : shrunk.partitions()) {
            assertThat(partition.replicas()).hasSize(factor);
            assertThat(racks(shrunk, partition.replicas())).isEqualTo(Math.min(racks, factor));
          }
        });
  }

  @Test
  void aDrainCopiesOnlyWhatTheLeavingBrokerHeldAndLosesNoRack() {
    forEachSeed(
        SEEDS,
        random -> {
          ReplicaLayout layout = mixed(random, brokers(6, 1 + random.nextInt(3)));
          int leaving = random.nextInt(6);

          PlacementPlan plan =
              PlacementPlanner.plan(
                  layout, new PlacementRequest(Map.of(), Set.of(), Set.of(leaving), false));

          assertThat(replicaCounts(after(layout, plan)).get(leaving)).isZero();
          assertThat(copies(plan)).isEqualTo(replicaCounts(layout).get(leaving));
          for (PartitionMove move : plan.moves()) {
            assertThat(move.target()).hasSameSizeAs(move.partition().replicas());
            assertThat(racks(layout, move.target()))
                .isGreaterThanOrEqualTo(racks(layout, move.partition().replicas()));
          }
        });
  }

  @Test
  void noPlanOverfillsADiskOrTouchesAPinnedTopic() {
    forEachSeed(
        SEEDS,
        random -> {
          List<PlacementBroker> tight =
              brokers(5, 2).stream()
                  .map(
                      b ->
                          Layouts.broker(
                              b.id(),
                              b.state().rack(),
                              true,
                              false,
                              random.nextInt(12) * Layouts.SLIGHT))
                  .toList();
          ReplicaLayout layout = mixed(random, tight);
          PlacementRequest wishes =
              new PlacementRequest(
                  Map.of("t1", new PlacementGoal.Factor(4)),
                  Set.of("t0"),
                  random.nextBoolean() ? Set.of(0) : Set.of(),
                  true);

          PlacementPlan plan = PlacementPlanner.plan(layout, wishes);

          assertThat(plan.moves()).noneMatch(move -> move.partition().topic().equals("t0"));
          for (PlacementBroker broker : tight) {
            assertThat(
                    plan.moves().stream()
                        .filter(m -> m.copies().contains(broker.id()))
                        .mapToLong(m -> m.partition().bytes())
                        .sum())
                .isLessThanOrEqualTo(broker.room());
          }
        });
  }

  @Test
  void planningAfreshForEachWaveEndsEvenAndNeverExceedsTheBound() {
    forEachSeed(
        SEEDS,
        random -> {
          List<PlacementPartition> partitions =
              new ArrayList<>(scatter(random, "t", 20 + random.nextInt(60), 2, 3));
          partitions.replaceAll(partition -> partition.withBytes(MoveBatch.SMALL_BYTES));
          ReplicaLayout layout = new ReplicaLayout(brokers(6, 1 + random.nextInt(2)), partitions);

          for (int waves = 0; !finished(layout); waves++) {
            assertThat(waves).isLessThan(100);
            PlacementPlan plan = PlacementPlanner.plan(layout, REBALANCE);
            plan.elections()
                .forEach(
                    id ->
                        partitions.set(
                            id.partition(),
                            Layouts.healthy(
                                id,
                                partitions.get(id.partition()).replicas(),
                                MoveBatch.SMALL_BYTES)));
            MoveBatch.next(layout, plan)
                .forEach(
                    move -> partitions.set(move.partition().id().partition(), Layouts.start(move)));
            for (PlacementBroker broker : layout.brokers()) {
              assertThat(
                      partitions.stream()
                          .filter(p -> p.state().adding().contains(broker.id()))
                          .count())
                  .isLessThanOrEqualTo(MoveBatch.COPIES_PER_BROKER);
            }
            partitions.replaceAll(
                p ->
                    p.moving() && random.nextBoolean()
                        ? Layouts.healthy(p.id(), p.state().target(), p.bytes())
                        : p);
          }

          assertThat(spread(replicaCounts(layout))).isLessThanOrEqualTo(1);
          assertThat(spread(leaderCounts(layout))).isLessThanOrEqualTo(1);
        });
  }

  @Test
  void tenThousandTopicsSpreadFromThreeBrokersToSix() {
    Random random = new Random(1);
    ReplicaLayout layout =
        new ReplicaLayout(
            brokers(6, 3),
            IntStream.range(0, 10_000)
                .boxed()
                .flatMap(t -> scatter(random, "t" + t, 3, 3, 3).stream())
                .toList());

    PlacementPlan plan = PlacementPlanner.plan(layout, REBALANCE);

    assertThat(copies(plan)).isEqualTo(45_000);
    assertThat(leaderCounts(after(layout, plan))).containsOnly(5_000);
    assertThat(MoveBatch.next(layout, plan)).hasSizeBetween(1, MoveBatch.PARTITIONS);
  }

  private static boolean finished(ReplicaLayout layout) {
    return layout.partitions().stream().noneMatch(PlacementPartition::moving)
        && PlacementPlanner.plan(layout, REBALANCE).equals(NOTHING_TO_DO);
  }

  private static PlacementRequest factor(int factor) {
    return new PlacementRequest(
        Map.of("t", new PlacementGoal.Factor(factor)), Set.of(), Set.of(), false);
  }

  /** Topics of factors 1 to 3, on some of the brokers, with no regard for racks. */
  private static ReplicaLayout mixed(Random random, List<PlacementBroker> brokers) {
    int used = 3 + random.nextInt(brokers.size() - 2);
    List<PlacementPartition> partitions = new ArrayList<>();
    for (int topic = random.nextInt(12); topic >= 0; topic--) {
      partitions.addAll(
          scatter(random, "t" + topic, 1 + random.nextInt(8), 1 + random.nextInt(3), used));
    }
    return new ReplicaLayout(brokers, partitions);
  }
}
