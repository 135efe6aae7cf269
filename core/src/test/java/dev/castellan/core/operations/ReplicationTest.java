package dev.castellan.core.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.cluster.InternalTopic;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.operations.OperationsPlanner.Decision;
import dev.castellan.core.placement.Layouts;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.workload.KubernetesNode;
import dev.castellan.crds.Reason;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** How the internal topics and the defaults follow the brokers, on three nodes with both roles. */
class ReplicationTest {
  private static final String OFFSETS = InternalTopic.OFFSETS.topic();
  private static final String TRANSACTIONS = InternalTopic.TRANSACTIONS.topic();
  private static final List<Integer> ALL = List.of(0, 1, 2);

  private final Map<String, PlacementPartition> partitions = new TreeMap<>();
  private final Map<String, Integer> minIsr = new HashMap<>();
  private final Set<String> ownMinIsr = new HashSet<>();
  private final Map<String, String> declared = new HashMap<>();
  private final Set<Integer> outdated = new HashSet<>();
  private final Set<Integer> down = new HashSet<>();
  private ReplicationDefaults defaults = new ReplicationDefaults(3, 1);
  private List<Integer> voters = ALL;
  private int wanted = 3;
  private int creationFactor = 3;
  private final Map<String, KubernetesNode> hosts = new HashMap<>();
  private String rackKey;

  @Test
  void growingCopiesTheInternalTopicsThenRollsThenRaisesTheMinimum() {
    put(OFFSETS, 1, List.of(0));
    put(TRANSACTIONS, 1, List.of(0));
    put("old", 1, List.of(0));
    outdated.add(0);
    assertThat(plan().internalFactors()).isEqualTo(Map.of(OFFSETS, 3, TRANSACTIONS, 3));
    assertThat(plan().step()).isInstanceOf(ClusterOperation.Wait.class);

    put(OFFSETS, 1, ALL);
    put(TRANSACTIONS, ALL, List.of(1, 2), List.of(0));
    assertThat(plan().internalFactors()).isEqualTo(Map.of(TRANSACTIONS, 3));
    assertThat(plan().step()).isInstanceOf(ClusterOperation.Wait.class);
    assertThat(plan().caughtUp()).as("the budget, with one replica in sync").isFalse();

    put(TRANSACTIONS, 1, ALL);
    assertThat(plan().step()).isEqualTo(new ClusterOperation.SetMinIsr(TRANSACTIONS, 2));
    minIsr.put(TRANSACTIONS, 2);
    assertThat(plan().step()).isInstanceOf(ClusterOperation.Restart.class);
    assertThat(plan().defaults().next()).isNull();

    outdated.clear();
    assertThat(plan().defaults().next()).isEqualTo(new ReplicationDefaults(3, 2));
  }

  @Test
  void aMinimumAboveTheReplicasFallsBeforeTheyAreCopied() {
    put(TRANSACTIONS, 2, List.of(0));

    assertThat(plan().step()).isEqualTo(new ClusterOperation.SetMinIsr(TRANSACTIONS, 1));
    assertThat(plan().internalFactors()).isEmpty();
  }

  @Test
  void theClustersMinimumWaitsForTopicsWithTwoReplicasThatInheritIt() {
    put("pair", 1, List.of(0, 1));
    assertThat(plan().defaults()).isEqualTo(new DefaultsPlanner.Change(null, Set.of("pair")));

    ownMinIsr.add("pair");
    assertThat(plan().defaults().next()).isEqualTo(new ReplicationDefaults(3, 2));

    declared.put("default.replication.factor", "2");
    assertThat(plan().defaults().next()).isNull();
  }

  @Test
  void aDeclaredFactorIsReachedButNeverTakesReplicasAway() {
    declared.put("offsets.topic.replication.factor", "2");
    put(OFFSETS, 1, List.of(0));
    assertThat(plan().internalFactors()).isEqualTo(Map.of(OFFSETS, 2));

    put(OFFSETS, 1, ALL);
    assertThat(plan().internalFactors()).isEmpty();
  }

  @Test
  void aRefusedScaleInLowersNothing() {
    grown();
    put("wide", 2, ALL);
    wanted = 1;

    assertThat(plan().step().reason()).isEqualTo(Reason.SCALE_IN_REFUSED);
    assertThat(plan().step().message()).contains("wide").doesNotContain(OFFSETS);
    assertThat(plan().internalFactors()).isEmpty();
    assertThat(plan().defaults().next()).isNull();
  }

  @Test
  void scalingInLowersTheDefaultsThenRollsThenLowersTheInternalTopics() {
    grown();
    wanted = 2;
    assertThat(plan().defaults().next()).isEqualTo(new ReplicationDefaults(2, 1));
    assertThat(plan().acts()).isFalse();

    defaults = plan().defaults().next();
    outdated.addAll(ALL);
    assertThat(plan().step()).isInstanceOf(ClusterOperation.Restart.class);
    assertThat(plan().draining()).isEmpty();
    assertThat(plan().internalFactors()).isEmpty();

    outdated.retainAll(Set.of(2));
    assertThat(plan().step()).isEqualTo(new ClusterOperation.SetMinIsr(TRANSACTIONS, 1));
    minIsr.put(TRANSACTIONS, 1);
    assertThat(plan().step()).isEqualTo(new ClusterOperation.Cordon(2, true));
    assertThat(plan().internalFactors()).isEqualTo(Map.of(OFFSETS, 2, TRANSACTIONS, 2));
  }

  @Test
  void aDeadBrokerIsDrainedWithoutWaitingForTheRollThatItHoldsUp() {
    grown();
    wanted = 2;
    defaults = new ReplicationDefaults(2, 1);
    outdated.addAll(Set.of(0, 1));
    down.add(2);

    assertThat(plan().draining()).containsExactly(2);
  }

  @Test
  void highAvailabilityEndsWithEachCause() {
    grown();
    assertThat(availability().high()).isTrue();

    put(OFFSETS, ALL, List.of(1, 2), List.of(0));
    assertLow("TooFewReplicas", OFFSETS + " has 1 replica");
    put(OFFSETS, 2, List.of(0, 1));
    assertLow("TooFewReplicas", "has 2 replicas, and a minimum ISR of 2");
    put(OFFSETS, ALL, List.of(), List.of(0, 1));
    assertLow("NodesBehind", "consumer groups");

    grown();
    creationFactor = 1;
    assertLow("TooFewReplicas", "__share_group_state would get 1 replica");
    down.add(2);
    assertLow("NodesBehind", "only voters [0, 1] of 3");
    voters = List.of(0, 1);
    assertLow("TooFewVoters", "2 voters");
  }

  @Test
  void highAvailabilityEndsWhereAHostOrZoneHoldsTheQuorumOrAPartition() {
    grown();
    place("a/1", "b/2", "c/3");
    assertThat(availability().high()).isTrue();
    place("a/", "b/", "c/");
    assertThat(availability().high()).as("with no zones").isTrue();

    place("a/1", "a/1", "c/3");
    assertLow(
        "SharedHost",
        "Losing Kubernetes Node a would stop the quorum: it holds voters [0, 1] of 3.");
    place("a/1", "b/2", "c/2");
    assertLow(
        "SharedZone",
        "Losing zone 2 would stop the quorum: it holds voters [1, 2] of 3. Set spec.rack");

    put("pair", 1, List.of(1, 2));
    put("single", 1, List.of(1));
    assertLow("SharedZone", "would take every replica of pair-0 (brokers [1, 2]).");

    rackKey = "kubernetes.io/hostname";
    assertLow("SharedZone", "Losing zone 2 would stop the quorum");
  }

  /** Each pod's place, as "host/zone". */
  private void place(String... places) {
    for (int id = 0; id < places.length; id++) {
      String[] place = places[id].split("/", -1);
      var labels =
          Map.of("kubernetes.io/hostname", place[0], "topology.kubernetes.io/zone", place[1]);
      hosts.put("pod-" + id, new KubernetesNode(place[0], KubernetesNode.State.READY, labels));
    }
  }

  private HighAvailability availability() {
    return HighAvailability.of(state(), new PodSpread(hosts, rackKey));
  }

  private void assertLow(String reason, String words) {
    HighAvailability availability = availability();
    assertThat(availability.high()).isFalse();
    assertThat(availability.reason()).isEqualTo(reason);
    assertThat(availability.message()).contains(words);
  }

  private void grown() {
    defaults = new ReplicationDefaults(3, 2);
    put(OFFSETS, 2, ALL);
    put(TRANSACTIONS, 2, ALL);
  }

  private void put(String topic, int minimum, List<Integer> replicas) {
    minIsr.put(topic, minimum);
    put(topic, replicas, List.of(), replicas);
  }

  private void put(String topic, List<Integer> replicas, List<Integer> adding, List<Integer> isr) {
    partitions.put(
        topic,
        Layouts.partition(new TopicPartition(topic, 0), replicas, adding, List.of(), isr, 0, 0));
  }

  private Decision plan() {
    return OperationsPlanner.plan(state());
  }

  private ObservedCluster state() {
    return new ObservedCluster(
        IntStream.range(0, 3)
            .mapToObj(
                id ->
                    new ObservedNode(
                        id,
                        "nodes",
                        id,
                        "pod-" + id,
                        true,
                        true,
                        id < wanted,
                        true,
                        down.contains(id) ? ObservedNode.State.STUCK : ObservedNode.State.READY,
                        outdated.contains(id)))
            .toList(),
        new Quorum(
            "cluster",
            0,
            voters.stream().map(id -> new Quorum.Replica(id, new Uuid(id, id), true)).toList(),
            List.of(),
            Set.copyOf(ALL)),
        new ObservedBrokers(
            ALL.stream().collect(Collectors.toMap(id -> id, id -> !down.contains(id))),
            Set.of(),
            List.copyOf(partitions.values()),
            minIsr,
            ownMinIsr,
            Stream.of(InternalTopic.values())
                .collect(Collectors.toMap(topic -> topic, topic -> creationFactor))),
        Map.of(),
        false,
        new ReplicationSettings(defaults, declared),
        true,
        Map.of());
  }
}
