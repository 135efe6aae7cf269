package dev.castellan.core.operations;

import dev.castellan.core.placement.Layouts;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.ReplicaLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * The truth about a simulated Kubernetes and Kafka, and the late view of it that the planners get.
 */
final class SimulatedCluster {
  final List<SimulatedPool> pools;
  final Map<Integer, SimulatedNode> nodes = new TreeMap<>();
  final Map<Integer, Uuid> voters = new TreeMap<>();
  final Set<Integer> brokers = new TreeSet<>();
  final Set<Integer> controllers = new TreeSet<>();
  final Set<Integer> cordoned = new TreeSet<>();
  final List<PlacementPartition> partitions = new ArrayList<>();
  final Map<String, Integer> minIsr = new HashMap<>();
  int template;

  private final Random random;
  private int leader;

  SimulatedCluster(Random random, List<SimulatedPool> pools) {
    this.random = random;
    this.pools = pools;
    for (SimulatedPool pool : pools) {
      for (int ordinal = 0; ordinal < SimulatedPool.LARGEST; ordinal++) {
        SimulatedNode node = new SimulatedNode(pool, ordinal);
        nodes.put(node.id, node);
        if (node.wanted()) {
          node.state = ObservedNode.State.READY;
          node.followsLog = true;
          if (pool.controller) {
            voters.put(node.id, node.directory);
          }
        }
      }
    }
    register();
  }

  /** Places a topic as Kafka would: on any registered broker that is not cordoned. */
  void createTopic() {
    List<Integer> open = new ArrayList<>(brokers);
    open.removeAll(cordoned);
    open.removeIf(id -> !serves(id));
    if (!open.isEmpty() && quorumUp()) {
      Collections.shuffle(open, random);
      String topic = "t" + partitions.size();
      partitions.add(
          Layouts.healthy(
              new TopicPartition(topic, 0),
              List.copyOf(open.subList(0, Math.min(open.size(), 1 + random.nextInt(4)))),
              0));
      minIsr.put(topic, 1 + random.nextInt(2));
    }
  }

  void tick() {
    boolean quorumUp = quorumUp();
    nodes.values().forEach(node -> node.tick(random, template, quorumUp));
    if (quorumUp()) {
      Set<Integer> sound = soundVoters();
      leader = sound.contains(leader) ? leader : sound.iterator().next();
      register();
      partitions.replaceAll(this::replicate);
    }
  }

  Set<Integer> soundVoters() {
    return voters.keySet().stream()
        .filter(id -> nodes.get(id).followsLog && nodes.get(id).directory.equals(voters.get(id)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  boolean quorumUp() {
    return soundVoters().size() > voters.size() / 2;
  }

  boolean serves(int id) {
    return nodes.get(id).state == ObservedNode.State.READY;
  }

  boolean servesUnreachably(int id) {
    return serves(id) && nodes.get(id).staleFor > 0;
  }

  boolean holds(int id) {
    return partitions.stream().anyMatch(partition -> partition.replicas().contains(id));
  }

  ObservedCluster observe(boolean reachable, boolean topicsRead) {
    List<ObservedNode> seen = new ArrayList<>();
    for (SimulatedNode node : nodes.values()) {
      boolean counted = node.ordinal < node.pool.replicas;
      boolean exists = node.state != ObservedNode.State.ABSENT;
      if (counted || exists) {
        seen.add(
            new ObservedNode(
                node.id,
                node.pool.name,
                node.ordinal,
                "pod-" + node.id,
                node.pool.controller,
                node.pool.broker,
                node.wanted(),
                counted,
                node.state,
                exists && node.revision != template));
      }
    }
    boolean answers = reachable && quorumUp();
    ObservedBrokers view =
        answers && brokers.stream().anyMatch(this::serves)
            ? new ObservedBrokers(
                brokers.stream().collect(Collectors.toMap(id -> id, this::unfenced)),
                cordoned,
                partitions,
                minIsr,
                Set.of(),
                Map.of())
            : null;
    return new ObservedCluster(
        seen,
        answers ? quorum() : null,
        view,
        topicsRead ? Map.of() : null,
        false,
        null,
        true,
        nodes.keySet().stream()
            .filter(this::servesUnreachably)
            .collect(Collectors.toMap(id -> id, id -> "stale")));
  }

  ReplicaLayout layout() {
    return new ReplicaLayout(
        brokers.stream()
            .map(id -> Layouts.broker(id, "", serves(id), cordoned.contains(id), Long.MAX_VALUE))
            .toList(),
        partitions);
  }

  private Quorum quorum() {
    Set<Integer> sound = soundVoters();
    return new Quorum(
        "cluster",
        leader,
        voters.keySet().stream()
            .map(
                id ->
                    new Quorum.Replica(
                        id, voters.get(id), sound.contains(id) || nodes.get(id).unnoticedFor > 0))
            .toList(),
        nodes.values().stream()
            .filter(node -> node.alive() && !node.directory.equals(voters.get(node.id)))
            .map(node -> new Quorum.Replica(node.id, node.directory, node.followsLog))
            .toList(),
        controllers);
  }

  private boolean unfenced(int id) {
    return serves(id) || nodes.get(id).unnoticedFor > 0;
  }

  private void register() {
    for (SimulatedNode node : nodes.values()) {
      if (node.followsLog && node.pool.broker) {
        brokers.add(node.id);
      }
      if (node.followsLog && node.pool.controller) {
        controllers.add(node.id);
      }
    }
  }

  /**
   * Replicas leave the ISR, bar the last, and rejoin it after a while; a move ends once in sync.
   */
  PlacementPartition replicate(PlacementPartition partition) {
    List<Integer> isr = new ArrayList<>(partition.state().isr());
    for (int id : partition.state().isr()) {
      if (isr.size() > 1 && (!unfenced(id) || nodes.get(id).lagsFor > 0)) {
        isr.remove((Integer) id);
      }
    }
    Integer partitionLeader = isr.stream().filter(this::serves).findFirst().orElse(null);
    for (int id : partition.replicas()) {
      if (partitionLeader != null
          && !isr.contains(id)
          && serves(id)
          && nodes.get(id).lagsFor == 0
          && random.nextInt(4) == 0) {
        isr.add(id);
      }
    }
    PlacementPartition next =
        Layouts.partition(
            partition.id(),
            partition.replicas(),
            partition.state().adding(),
            partition.state().removing(),
            isr,
            partitionLeader,
            0);
    return next.moving() && isr.containsAll(next.state().target())
        ? Layouts.settle(next, next.state().target())
        : next;
  }
}
