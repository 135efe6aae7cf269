package dev.castellan.core.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.placement.Layouts;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.crds.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** The order of steps and the words of waits; {@link SimulationTest} covers their safety. */
class OperationsPlannerTest {
  private static final int LEADER = 0;

  /** Nodes 0 to 2 are controllers and brokers, 3 and 4 brokers only. */
  private final Map<Integer, ObservedNode.State> states = new HashMap<>();

  private final Set<Integer> outdated = new HashSet<>();
  private final Set<Integer> voters = new TreeSet<>(Set.of(0, 1, 2));
  private final List<PlacementPartition> partitions = new ArrayList<>();
  private Map<String, List<List<Integer>>> assignments = Map.of();
  private final Map<Integer, Boolean> registered =
      new HashMap<>(Map.of(0, true, 1, true, 2, true, 3, true, 4, true));
  private final Map<Integer, String> staleNames = new HashMap<>();
  private int wanted = 5;

  private boolean founding;

  @Test
  void aRollTakesStuckPodsThenControllersWithTheActiveOneLastThenBrokers() {
    outdated.addAll(Set.of(0, 1, 2, 3, 4));
    states.put(4, ObservedNode.State.STUCK);
    List<Integer> order = new ArrayList<>();

    while (step() instanceof ClusterOperation.Restart restart) {
      order.add(restart.node().id());
      outdated.remove(restart.node().id());
      states.remove(restart.node().id());
    }

    assertThat(order).containsExactly(4, 1, 2, LEADER, 3);
  }

  @Test
  void aRollThatWaitsNamesThePartition() {
    outdated.add(3);
    add("orders", List.of(2, 3, 4), List.of(2, 3));

    assertThat(step().message())
        .isEqualTo(
            "Waiting to restart pod pod-3: partition orders-0 has only [2, 3] of its replicas [2, 3, 4] in sync, and min.insync.replicas is 2.");
  }

  @Test
  void aPartitionWithNoReplicaToSpareNeverBlocksARoll() {
    outdated.add(3);
    add("single", List.of(3), List.of(3));
    add("pair", List.of(3, 4), List.of(3, 4));

    assertThat(step()).isInstanceOf(ClusterOperation.Restart.class);
  }

  @Test
  void aRollWaitsForThePartitionWhoseOnlyInSyncReplicaItWouldTake() {
    outdated.add(3);
    add("pair", List.of(3, 4), List.of(3));

    assertThat(step().message())
        .isEqualTo(
            "Waiting to restart pod pod-3: it has the only in-sync replica of partition pair-0, whose replicas are [3, 4].");
  }

  @Test
  void aScaleInThatCannotFitIsRefusedByNameAndDrainsNothing() {
    wanted = 3;

    add("wide", List.of(0, 1, 2, 3), List.of(0, 1, 2, 3));
    assignments = Map.of("pinned", List.of(List.of(4)), "harmless", List.of(List.of(0)));

    assertThat(step().reason()).isEqualTo(Reason.SCALE_IN_REFUSED);
    assertThat(step().message()).contains("factor of wide", "spec.assignment of pinned names");
    assertThat(OperationsPlanner.plan(state()).draining()).isEmpty();
  }

  @Test
  void nothingIsDrainedBeforeTheAssignmentsAreKnown() {
    wanted = 4;
    assignments = null;

    assertThat(step()).isInstanceOf(ClusterOperation.Wait.class);
    assignments = Map.of();
    assertThat(step()).isEqualTo(new ClusterOperation.Cordon(4, true));
  }

  @Test
  void noBrokerIsCordonedBeforeTheNewOnesHaveJoined() {
    wanted = 4;
    registered.remove(3);

    assertThat(step().message())
        .isEqualTo("Waiting for the new brokers [3] to join before draining brokers [4].");
    assertThat(OperationsPlanner.plan(state()).draining()).isEmpty();
  }

  @Test
  void noVoterIsAddedWhileANodeMayStillFoundTheQuorum() {
    voters.retainAll(Set.of(LEADER));
    founding = true;

    assertThat(step()).isInstanceOf(ClusterOperation.Wait.class);
    founding = false;
    assertThat(step())
        .isEqualTo(new ClusterOperation.AddVoter(new Quorum.Replica(1, new Uuid(1, 1), true)));
  }

  @Test
  void aClusterIsNotCaughtUpWhileAReplicaLags() {
    assertThat(OperationsPlanner.plan(state()).caughtUp()).isTrue();
    add("orders", List.of(2, 3, 4), List.of(2, 3));
    assertThat(OperationsPlanner.plan(state()).caughtUp()).isFalse();
  }

  @Test
  void onlyAnotherNodesStaleNameHoldsARestartAndOnlyThatOfAReadyPod() {
    outdated.add(3);
    staleNames.put(3, "pod-3 is new");
    assertThat(step()).isInstanceOf(ClusterOperation.Restart.class);
    assertThat(state().staleNameForEviction()).contains("pod-3 is new");

    staleNames.put(1, "pod-1 is new");
    assertThat(step().message()).isEqualTo("Waiting to restart pod pod-3: pod-1 is new.");

    states.put(3, ObservedNode.State.STARTING);
    assertThat(step()).isInstanceOf(ClusterOperation.Restart.class);
  }

  @Test
  void aScaleInWaitsForTheNamesOfTheNodesThatStay() {
    wanted = 2;
    List.of(2, 3, 4).forEach(id -> registered.put(id, false));
    staleNames.put(1, "pod-1 is new");
    assertThat(step().message()).isEqualTo("Waiting to remove voter 2: pod-1 is new.");

    voters.remove(2);
    assertThat(step().message()).isEqualTo("Waiting to shrink pool nodes: pod-1 is new.");

    staleNames.clear();
    staleNames.put(4, "pod-4 is new");
    assertThat(step()).isEqualTo(new ClusterOperation.Shrink("nodes", 2));
  }

  private void add(String topic, List<Integer> replicas, List<Integer> isr) {
    partitions.add(
        Layouts.partition(
            new TopicPartition(topic, 0), replicas, List.of(), List.of(), isr, isr.get(0), 0));
  }

  private ClusterOperation step() {
    return OperationsPlanner.plan(state()).step();
  }

  private ObservedCluster state() {
    IntFunction<Quorum.Replica> replica = id -> new Quorum.Replica(id, new Uuid(id, id), true);
    return new ObservedCluster(
        IntStream.range(0, 5)
            .mapToObj(
                id ->
                    new ObservedNode(
                        id,
                        "nodes",
                        id,
                        "pod-" + id,
                        id < 3,
                        true,
                        id < wanted,
                        true,
                        states.getOrDefault(id, ObservedNode.State.READY),
                        outdated.contains(id)))
            .toList(),
        new Quorum(
            "cluster",
            LEADER,
            voters.stream().map(replica::apply).toList(),
            IntStream.range(0, 5).filter(id -> !voters.contains(id)).mapToObj(replica).toList(),
            Set.of(0, 1, 2)),
        new ObservedBrokers(
            registered,
            Set.of(),
            partitions,
            partitions.stream()
                .collect(Collectors.toMap(PlacementPartition::topic, partition -> 2)),
            Set.of(),
            Map.of()),
        assignments,
        founding,
        null,
        true,
        staleNames);
  }
}
