package dev.castellan.core.placement;

import static dev.castellan.core.placement.Layouts.NOTHING_TO_DO;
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
    PlacementPartition growing =
        Layouts.start(new PartitionMove(partition("t", 0, 0), List.of(0, 1, 2)));

    assertThat(plan(brokers(3, 1), growing, new PlacementGoal.Factor(3))).isEqualTo(NOTHING_TO_DO);
    assertThat(plan(brokers(3, 1), growing, new PlacementGoal.Factor(1)).moves())
        .singleElement()
        .matches(PartitionMove::cancels);
  }

  @Test
  void aMoveOntoALeavingBrokerIsCancelled() {
    PlacementPartition moving = Layouts.start(new PartitionMove(partition("t", 0, 0), List.of(2)));

    PlacementPlan plan =
        PlacementPlanner.plan(
            new ReplicaLayout(brokers(3, 1), List.of(moving)),
            new PlacementRequest(Map.of(), Set.of(), Set.of(2), false));

    assertThat(plan.moves()).containsExactly(new PartitionMove(moving, List.of(0)));
  }

  @Test
  void aLowerFactorDropsTheReplicaThatIsOutOfSync() {
    assertThat(plan(brokers(3, 1), withIsr(1, 2), new PlacementGoal.Factor(2)).moves())
        .extracting(PartitionMove::target)
        .containsExactly(List.of(1, 2));
  }

  @Test
  void anAssignmentNeverTradesAReplicaInSyncForOneThatLags() {
    PlacementPlan plan =
        plan(brokers(3, 1), withIsr(1, 2), new PlacementGoal.Assignment(List.of(List.of(0, 1))));

    assertThat(plan.moves()).isEmpty();
    assertThat(plan.blockedMoves().get(ID)).contains("waits for brokers [0] to catch up");
  }

  @Test
  void anAssignmentInPlaceStillGetsItsPreferredLeader() {
    PlacementPartition ledByLast = withIsr(2, 1, 0);

    assertThat(
            plan(brokers(3, 1), ledByLast, new PlacementGoal.Assignment(List.of(List.of(0, 1, 2))))
                .elections())
        .containsExactly(ID);
  }

  @Test
  void aPartitionWaitsForTheRackItLacksInsteadOfCrowdingAnother() {
    List<PlacementBroker> brokers =
        List.of(
            Layouts.broker(0, "a", true, false, Long.MAX_VALUE),
            Layouts.broker(1, "a", true, false, Long.MAX_VALUE),
            Layouts.broker(2, "b", false, false, 0));

    PlacementPlan plan = plan(brokers, partition("t", 0, 0), new PlacementGoal.Factor(2));

    assertThat(plan.moves()).isEmpty();
    assertThat(plan.blockedMoves())
        .containsEntry(ID, "Partition t-0 needs a replica on broker 2, which is down.");
  }

  @Test
  void aFullDiskAndACordonAreNamed() {
    List<PlacementBroker> brokers =
        List.of(
            Layouts.broker(0, "", true, false, 0),
            Layouts.broker(1, "", true, false, 1),
            Layouts.broker(2, "", true, true, Long.MAX_VALUE));

    assertThat(
            plan(brokers, partition("t", 0, 0), new PlacementGoal.Factor(2)).blockedMoves().get(ID))
        .contains("broker 1, whose disk has no room");
    assertThat(
            plan(brokers, partition("t", 0, 0), new PlacementGoal.Assignment(List.of(List.of(2))))
                .blockedMoves()
                .get(ID))
        .contains("broker 2, which is cordoned");
  }

  @Test
  void aRebalanceWaitsForABrokerThatIsDown() {
    List<PlacementBroker> brokers =
        List.of(Layouts.broker(0, "", true, false, 0), Layouts.broker(1, "", false, false, 0));

    PlacementPlan plan =
        PlacementPlanner.plan(
            new ReplicaLayout(brokers, List.of(partition("t", 0, 0))),
            PlacementRequest.rebalance(Set.of()));

    assertThat(plan.rebalanceBlockedBy()).contains("broker 1");
  }

  private static PlacementPartition withIsr(Integer... isr) {
    return Layouts.partition(ID, List.of(0, 1, 2), List.of(), List.of(), List.of(isr), isr[0], 0);
  }

  private static PlacementPlan plan(
      List<PlacementBroker> brokers, PlacementPartition partition, PlacementGoal goal) {
    return PlacementPlanner.plan(
        new ReplicaLayout(brokers, List.of(partition)),
        new PlacementRequest(Map.of("t", goal), Set.of(), Set.of(), false));
  }
}
