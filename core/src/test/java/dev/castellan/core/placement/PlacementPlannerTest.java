package dev.castellan.core.placement;

import static dev.castellan.core.placement.Layouts.brokers;
import static dev.castellan.core.placement.Layouts.partition;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PlacementPlannerTest {
  private static final TopicPartition ID = new TopicPartition("t", 0);

  @Test
  void revertingTheFactorCancelsTheMoveUnderWay() {
    Partition growing = Layouts.start(new Move(partition("t", 0, 0), List.of(0, 1, 2)));

    assertThat(plan(brokers(3, 1), growing, new Goal.Factor(3)).isEmpty()).isTrue();
    assertThat(plan(brokers(3, 1), growing, new Goal.Factor(1)).moves())
        .singleElement()
        .matches(Move::cancels);
  }

  @Test
  void aMoveOntoALeavingBrokerIsCancelled() {
    Partition moving = Layouts.start(new Move(partition("t", 0, 0), List.of(2)));

    Plan plan =
        PlacementPlanner.plan(
            new Layout(brokers(3, 1), List.of(moving)),
            new Wishes(Map.of(), Set.of(), Set.of(2), false));

    assertThat(plan.moves()).containsExactly(new Move(moving, List.of(0)));
  }

  @Test
  void aLowerFactorDropsTheReplicaThatIsOutOfSync() {
    assertThat(plan(brokers(3, 1), withIsr(1, 2), new Goal.Factor(2)).moves())
        .extracting(Move::target)
        .containsExactly(List.of(1, 2));
  }

  @Test
  void anAssignmentNeverTradesAReplicaInSyncForOneThatLags() {
    Plan plan = plan(brokers(3, 1), withIsr(1, 2), new Goal.Assignment(List.of(List.of(0, 1))));

    assertThat(plan.moves()).isEmpty();
    assertThat(plan.obstacles().get(ID)).contains("waits for brokers [0] to catch up");
  }

  @Test
  void anAssignmentInPlaceStillGetsItsPreferredLeader() {
    Partition ledByLast = withIsr(2, 1, 0);

    assertThat(
            plan(brokers(3, 1), ledByLast, new Goal.Assignment(List.of(List.of(0, 1, 2))))
                .elections())
        .containsExactly(ID);
  }

  @Test
  void aPartitionWaitsForTheRackItLacksInsteadOfCrowdingAnother() {
    List<Broker> brokers =
        List.of(
            new Broker(0, "a", true, false, Long.MAX_VALUE),
            new Broker(1, "a", true, false, Long.MAX_VALUE),
            new Broker(2, "b", false, false, 0));

    Plan plan = plan(brokers, partition("t", 0, 0), new Goal.Factor(2));

    assertThat(plan.moves()).isEmpty();
    assertThat(plan.obstacles())
        .containsEntry(ID, "Partition t-0 needs a replica on broker 2, which is down.");
  }

  @Test
  void aFullDiskAndACordonAreNamed() {
    List<Broker> brokers =
        List.of(
            new Broker(0, "", true, false, 0),
            new Broker(1, "", true, false, 1),
            new Broker(2, "", true, true, Long.MAX_VALUE));

    assertThat(plan(brokers, partition("t", 0, 0), new Goal.Factor(2)).obstacles().get(ID))
        .contains("broker 1, whose disk has no room");
    assertThat(
            plan(brokers, partition("t", 0, 0), new Goal.Assignment(List.of(List.of(2))))
                .obstacles()
                .get(ID))
        .contains("broker 2, which is cordoned");
  }

  @Test
  void aRebalanceWaitsForABrokerThatIsDown() {
    List<Broker> brokers =
        List.of(new Broker(0, "", true, false, 0), new Broker(1, "", false, false, 0));

    Plan plan =
        PlacementPlanner.plan(
            new Layout(brokers, List.of(partition("t", 0, 0))), Wishes.rebalance(Set.of()));

    assertThat(plan.rebalanceObstacle()).contains("broker 1");
  }

  private static Partition withIsr(Integer... isr) {
    return new Partition(ID, List.of(0, 1, 2), List.of(), List.of(), List.of(isr), isr[0], 0);
  }

  private static Plan plan(List<Broker> brokers, Partition partition, Goal goal) {
    return PlacementPlanner.plan(
        new Layout(brokers, List.of(partition)),
        new Wishes(Map.of("t", goal), Set.of(), Set.of(), false));
  }
}
