package dev.castellan.core.placement;

import static dev.castellan.core.placement.Layouts.after;
import static dev.castellan.core.placement.Layouts.brokers;
import static dev.castellan.core.placement.Layouts.forEachSeed;
import static dev.castellan.core.placement.Layouts.healthy;
import static dev.castellan.core.placement.Layouts.racks;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/**
 * Drains and higher factors of partitions that differ in size, onto disks that are sized for one
 * known placement.
 */
class PlacementDrainTest {
  private static final int SEEDS = Integer.getInteger("seeds", 200);
  private static final long MIB = 1 << 20;
  private static final PlacementRequest SECOND_REPLICA =
      new PlacementRequest(Map.of("t", new PlacementGoal.Factor(2)), Set.of(), Set.of(), false);

  /** A layout, and one way to empty its leaving brokers. */
  private record Drain(ReplicaLayout before, Set<Integer> leaving, ReplicaLayout known) {}

  @Test
  void aDrainEndsIfAPlacementFitsWithATwentiethOfItsCopiesToSpare() {
    forEachSeed(
        SEEDS,
        random -> {
          Drain drain = randomDrain(random);

          run(
              drain,
              b -> {
                long needed = bytes(drain.known(), b);
                return needed + (needed - bytes(drain.before(), b)) / 20;
              });
        });
  }

  @Test
  void aDrainLeavesEveryDiskAboutHalfFullIfAPlacementDoes() {
    forEachSeed(
        SEEDS,
        random -> {
          Drain drain = randomDrain(random);
          IntToLongFunction capacity = b -> 2 * bytes(drain.known(), b) + MIB;

          ReplicaLayout drained = run(drain, capacity);

          for (int b = 0; b < drained.brokers().size(); b++) {
            assertThat((double) bytes(drained, b) / capacity.applyAsLong(b)).isLessThan(0.56);
          }
        });
  }

  @Test
  void aSmallDiskGetsItsShareWhileAnotherBrokerIsDown() {
    ReplicaLayout live = withDisks(allOnTheFirstOfThree(100), b -> (b == 1 ? 1_000 : 9_000) * MIB);
    List<PlacementBroker> brokers = new ArrayList<>(live.brokers());
    brokers.add(Layouts.broker(3, "rack0", false, false, 0));
    ReplicaLayout layout = new ReplicaLayout(brokers, live.partitions());

    ReplicaLayout drained = after(layout, PlacementPlanner.plan(layout, leaving(Set.of(0))));

    assertThat(Layouts.replicaCounts(drained)).containsExactly(0, 10, 90, 0);
  }

  @Test
  void aPartitionThatFitsNowhereWaitsAndTheOthersMove() {
    ReplicaLayout layout = withDisks(allOnTheFirstOfThree(3_000), b -> 10_005 * MIB);

    PlacementPlan plan = PlacementPlanner.plan(layout, leaving(Set.of(0)));

    assertThat(Layouts.replicaCounts(after(layout, plan))).containsExactly(1_000, 1_000, 1_000);
    assertThat(plan.blockedMoves().values()).hasSize(1_000).allMatch(m -> m.contains("no room"));
  }

  @Test
  void aHigherFactorFillsDisksEvenlyForTheirSize() {
    ReplicaLayout layout =
        withDisks(allOnTheFirstOfThree(100), b -> (b == 1 ? 1_000 : 9_000) * MIB);

    ReplicaLayout grown = after(layout, PlacementPlanner.plan(layout, SECOND_REPLICA));

    assertThat(Layouts.replicaCounts(grown)).containsExactly(100, 10, 90);
  }

  /** By count, a 3 goes to each disk, and then the last 2 fits on neither. */
  @Test
  void aHigherFactorEndsIfOnlyOnePlacementFits() {
    List<Integer> sizes = List.of(2, 2, 2, 3, 3);
    List<PlacementPartition> partitions =
        IntStream.range(0, sizes.size())
            .mapToObj(i -> healthy(new TopicPartition("t", i), List.of(0), sizes.get(i) * MIB))
            .toList();
    ReplicaLayout layout =
        withDisks(new ReplicaLayout(brokers(3, 1), partitions), b -> (b == 0 ? 12 : 6) * MIB);

    PlacementPlan plan = PlacementPlanner.plan(layout, SECOND_REPLICA);

    assertThat(plan.blockedMoves()).isEmpty();
    ReplicaLayout grown = after(layout, plan);
    assertThat(grown.partitions()).allMatch(p -> p.replicas().get(0) == 0);
    assertThat(List.of(bytes(grown, 1), bytes(grown, 2))).containsOnly(6 * MIB);
  }

  /** Plans afresh for each batch, as the operator does, until the leaving brokers are empty. */
  private static ReplicaLayout run(Drain drain, IntToLongFunction capacity) {
    ReplicaLayout layout = withDisks(drain.before(), capacity);
    while (true) {
      PlacementPlan plan = PlacementPlanner.plan(layout, leaving(drain.leaving()));
      List<PartitionMove> batch = MoveBatch.next(layout, plan);
      if (batch.isEmpty()) {
        assertThat(plan.blockedMoves()).isEmpty();
        assertThat(layout.partitions())
            .allMatch(p -> Collections.disjoint(p.replicas(), drain.leaving()));
        return layout;
      }
      for (PartitionMove move : batch) {
        List<Integer> before = move.partition().replicas();
        assertThat(move.target())
            .hasSameSizeAs(before)
            .doesNotHaveDuplicates()
            .doesNotContainAnyElementsOf(drain.leaving())
            .matches(
                target ->
                    before.stream()
                        .allMatch(b -> target.contains(b) || drain.leaving().contains(b)));
        assertThat(racks(layout, move.target())).isGreaterThanOrEqualTo(racks(layout, before));
      }
      layout =
          withDisks(after(layout, new PlacementPlan(batch, List.of(), Map.of(), null)), capacity);
      assertThat(layout.brokers()).allMatch(b -> b.room() >= 0 || drain.leaving().contains(b.id()));
    }
  }

  private static Drain randomDrain(Random random) {
    int racks = 1 + random.nextInt(3);
    int size = Math.max(5, 2 * racks) + random.nextInt(4);
    Set<Integer> leaving = racks == 1 && random.nextBoolean() ? Set.of(0, 1) : Set.of(0);
    ReplicaLayout empty = new ReplicaLayout(brokers(size, racks), List.of());
    List<PlacementPartition> before = new ArrayList<>();
    List<PlacementPartition> known = new ArrayList<>();
    for (PlacementPartition partition :
        IntStream.rangeClosed(1, 3)
            .boxed()
            .flatMap(
                f -> Layouts.scatter(random, "t" + f, 1 + random.nextInt(60), f, size).stream())
            .toList()) {
      long bytes = (long) (100 * MIB * Math.pow(1_000, random.nextDouble()));
      List<Integer> replicas = new ArrayList<>(partition.replicas());
      for (int from : leaving.stream().sorted().filter(replicas::contains).toList()) {
        List<Integer> others = replicas.stream().filter(b -> b != from).toList();
        List<Integer> candidates =
            new ArrayList<>(IntStream.range(leaving.size(), size).boxed().toList());
        candidates.removeAll(others);
        Collections.shuffle(candidates, random);
        candidates.sort(
            Comparator.comparingLong(
                to -> others.stream().filter(b -> b % racks == to % racks).count()));
        replicas.set(replicas.indexOf(from), candidates.get(0));
      }
      before.add(partition.withBytes(bytes));
      known.add(healthy(partition.id(), replicas, bytes));
    }
    return new Drain(
        new ReplicaLayout(empty.brokers(), before),
        leaving,
        new ReplicaLayout(empty.brokers(), known));
  }

  private static ReplicaLayout allOnTheFirstOfThree(int partitions) {
    return new ReplicaLayout(
        brokers(3, 1),
        IntStream.range(0, partitions)
            .mapToObj(i -> healthy(new TopicPartition("t", i), List.of(0), 10 * MIB))
            .toList());
  }

  private static ReplicaLayout withDisks(ReplicaLayout layout, IntToLongFunction capacity) {
    return new ReplicaLayout(
        layout.brokers().stream()
            .map(
                b -> {
                  long size = capacity.applyAsLong(b.id());
                  return new PlacementBroker(b.state(), false, size - bytes(layout, b.id()), size);
                })
            .toList(),
        layout.partitions());
  }

  private static long bytes(ReplicaLayout layout, int broker) {
    return layout.partitions().stream()
        .filter(partition -> partition.replicas().contains(broker))
        .mapToLong(PlacementPartition::bytes)
        .sum();
  }

  private static PlacementRequest leaving(Set<Integer> brokers) {
    return new PlacementRequest(Map.of(), Set.of(), brokers, false);
  }
}
