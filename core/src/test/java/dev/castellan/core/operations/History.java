package dev.castellan.core.operations;

import dev.castellan.core.operations.OperationsPlanner.Decision;
import dev.castellan.core.placement.Layouts;
import dev.castellan.core.placement.MoveBatch;
import dev.castellan.core.placement.PartitionMove;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.crds.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One seeded life of a cluster: a time of failures and edits, then a calm. Every step that the
 * planners take is judged against the simulation's truth, never against what they were shown.
 */
final class History {
  private static final int TROUBLED_TICKS = 150;
  private static final int CALM_TICKS = 1500;

  /** The kinds of step that were taken. */
  final Set<Class<?>> taken = new HashSet<>();

  private final long seed;
  private final Set<RestartRule> rules;
  private final Random random;
  private final SimulatedCluster cluster;
  private int lastGoodTemplate;
  private int cutOffFor;
  private int restartingFor;

  History(long seed, Set<RestartRule> rules) {
    this.seed = seed;
    this.rules = rules;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    cluster =
        new SimulatedCluster(
            random,
            random.nextBoolean()
                ? List.of(
                    new SimulatedPool("nodes", 0, true, true, 1 + random.nextInt(5)),
                    new SimulatedPool("extra", 10, false, true, random.nextInt(2)))
                : List.of(
                    new SimulatedPool("controllers", 0, true, false, 1 + 2 * random.nextInt(2)),
                    new SimulatedPool("brokers", 10, false, true, 3 + random.nextInt(2))));
    IntStream.range(0, 4).forEach(topic -> cluster.createTopic());
  }

  /**
   * @throws AssertionError if a step is unsafe, or the cluster does not converge in the calm
   */
  void run() {
    for (int tick = 0; tick < TROUBLED_TICKS; tick++) {
      trouble();
      tick();
    }
    cluster.template = lastGoodTemplate;
    Decision decision = null;
    for (int tick = 0; tick < CALM_TICKS; tick++) {
      // As a person would, the test answers a refusal by putting a replica back.
      decision = tick();
      if (decision.step() != null && decision.step().reason() == Reason.SCALE_IN_REFUSED) {
        cluster.pools.stream()
            .filter(pool -> pool.broker && pool.wanted < pool.replicas)
            .findFirst()
            .ifPresent(pool -> pool.wanted++);
      } else if (decision.step() == null && decision.caughtUp() && matchesSpec()) {
        return;
      }
    }
    require(false, "no convergence; the last decision was " + decision);
  }

  private void trouble() {
    List<SimulatedNode> running =
        cluster.nodes.values().stream().filter(SimulatedNode::alive).toList();
    SimulatedNode victim = running.isEmpty() ? null : running.get(random.nextInt(running.size()));
    SimulatedPool pool = cluster.pools.get(random.nextInt(cluster.pools.size()));
    int fault = random.nextInt(100);
    switch (fault) {
      case 0, 1, 2 -> cluster.template = ++lastGoodTemplate;
      case 3 ->
          cluster.template = random.nextBoolean() ? SimulatedNode.CRASHES : SimulatedNode.HANGS;
      case 4, 5 -> cluster.template = lastGoodTemplate;
      case 6, 7, 8 ->
          pool.wanted =
              pool.name.equals("extra")
                  ? random.nextInt(3)
                  : 1 + random.nextInt(SimulatedPool.LARGEST);
      case 9 -> cutOffFor = random.nextInt(10);
      case 10, 11 -> restartingFor = 1 + random.nextInt(4);
      case 12 -> cluster.createTopic();
      default -> {
        if (victim != null) {
          hurt(victim, fault);
        }
      }
    }
  }

  private void hurt(SimulatedNode victim, int fault) {
    if (fault == 13 || fault == 14) {
      victim.stop(ObservedNode.State.STUCK, 1 + random.nextInt(3));
      victim.awayFor = random.nextInt(20);
    } else if (fault == 15 || fault == 16) {
      victim.lagsFor = 1 + random.nextInt(20);
    } else if (fault == 17 && canLoseVolume(victim)) {
      victim.stop(ObservedNode.State.TERMINATING, 0);
      victim.loseVolume();
    } else if (fault == 18 && random.nextInt(5) == 0) {
      cluster.nodes.values().stream()
          .filter(SimulatedNode::alive)
          .forEach(node -> node.stop(ObservedNode.State.TERMINATING, 2));
    }
  }

  /** No operator can bring back a quorum that has lost half its volumes. */
  private boolean canLoseVolume(SimulatedNode victim) {
    return !cluster.voters.containsKey(victim.id)
        || (cluster.voters.size() >= 3 && cluster.soundVoters().size() == cluster.voters.size());
  }

  private Decision tick() {
    cluster.pools.forEach(pool -> pool.replicas = Math.max(pool.replicas, pool.wanted));
    cluster.tick();
    cutOffFor = Math.max(0, cutOffFor - 1);
    restartingFor = Math.max(0, restartingFor - 1);
    ObservedCluster observed = cluster.observe(cutOffFor == 0, restartingFor == 0);
    Decision decision = OperationsPlanner.plan(observed, rules);
    // An operator that is killed between planning and acting does neither step nor wave.
    if (restartingFor == 0 || random.nextBoolean()) {
      if (decision.step() != null) {
        take(decision.step());
      } else if (decision.caughtUp()
          && observed.staleNameForEviction().isEmpty()
          && random.nextInt(20) == 0) {
        List<SimulatedNode> pods =
            cluster.nodes.values().stream().filter(SimulatedNode::alive).toList();
        disrupt(pods.get(random.nextInt(pods.size())), "an eviction");
      }
      if (decision.draining() != null && !decision.draining().isEmpty()) {
        ReplicaLayout layout = cluster.layout();
        for (PartitionMove move :
            MoveBatch.next(
                layout,
                PlacementPlanner.plan(
                    layout,
                    new PlacementRequest(Map.of(), Set.of(), decision.draining(), false)))) {
          cluster.partitions.set(cluster.partitions.indexOf(move.partition()), Layouts.start(move));
        }
      }
    }
    return decision;
  }

  private void take(ClusterOperation step) {
    taken.add(step.getClass());
    if (step instanceof ClusterOperation.Restart restart) {
      SimulatedNode node = cluster.nodes.get(restart.node().id());
      require(
          cluster.template >= 0
              || node.state != ObservedNode.State.READY
              || cluster.nodes.values().stream()
                  .noneMatch(
                      other ->
                          other.state != ObservedNode.State.ABSENT
                              && other.revision == cluster.template),
          "a bad change reached a second pod, " + node.id);
      disrupt(node, "a restart");
    } else if (step instanceof ClusterOperation.AddVoter add) {
      require(
          cluster.voters.put(add.replica().id(), add.replica().directory()) == null,
          "two directories for one voter");
      require(cluster.quorumUp(), "adding a voter cost the quorum");
    } else if (step instanceof ClusterOperation.RemoveVoter remove) {
      cluster.voters.remove(remove.replica().id());
      require(cluster.quorumUp(), "removing a voter cost the quorum");
    } else if (step instanceof ClusterOperation.Cordon cordon && cordon.on()) {
      cluster.cordoned.add(cordon.broker());
    } else if (step instanceof ClusterOperation.Cordon cordon) {
      cluster.cordoned.remove(cordon.broker());
    } else if (step instanceof ClusterOperation.Shrink shrink) {
      shrink(shrink);
    } else if (step instanceof ClusterOperation.Unregister gone) {
      require(
          cluster.nodes.get(gone.id()).state == ObservedNode.State.ABSENT
              && (gone.controller() || !cluster.holds(gone.id())),
          "unregistered node " + gone.id() + ", which is in use");
      (gone.controller() ? cluster.controllers : cluster.brokers).remove(gone.id());
    }
  }

  private void shrink(ClusterOperation.Shrink shrink) {
    for (SimulatedNode node : cluster.nodes.values()) {
      if (node.pool.name.equals(shrink.pool()) && node.ordinal >= shrink.replicas()) {
        require(
            !node.wanted() && !cluster.holds(node.id) && !cluster.voters.containsKey(node.id),
            "removed node " + node.id + ", which is in use");
        node.pool.replicas = shrink.replicas();
      }
    }
  }

  private void disrupt(SimulatedNode node, String how) {
    for (PlacementPartition partition : cluster.partitions) {
      List<Integer> inSync = partition.state().isr().stream().filter(cluster::serves).toList();
      int minimum = cluster.minIsr.get(partition.topic());
      require(
          !inSync.contains(node.id)
              || partition.state().target().size() <= minimum
              || inSync.size() > minimum,
          how + " of " + node.id + " took " + partition + " under its minimum ISR");
      require(
          partition.replicas().size() == 1 || !inSync.equals(List.of(node.id)),
          how
              + " of "
              + node.id
              + " took the last in-sync replica of "
              + partition
              + ", and so put it under its minimum ISR");
      require(
          !inSync.contains(node.id)
              || inSync.stream()
                  .filter(id -> id != node.id)
                  .limit(1)
                  .noneMatch(cluster::servesUnreachably),
          how + " of " + node.id + " gave " + partition + " a leader that cannot be reached");
    }
    // With Kafka out of reach, a pod that is starting looks like one that hangs, and may be
    // restarted.
    boolean hadQuorum =
        cluster.quorumUp() && (cutOffFor == 0 || node.state == ObservedNode.State.READY);
    node.stop(ObservedNode.State.TERMINATING, random.nextInt(2));
    require(
        !hadQuorum || cluster.voters.size() < 3 || cluster.quorumUp(),
        how + " of " + node.id + " cost the quorum");
  }

  private boolean matchesSpec() {
    return cluster.cordoned.stream().noneMatch(id -> cluster.nodes.get(id).wanted())
        && cluster.nodes.values().stream()
            .allMatch(
                node ->
                    (node.wanted()
                            ? node.state == ObservedNode.State.READY
                                && node.revision == cluster.template
                            : node.state == ObservedNode.State.ABSENT)
                        && node.directory.equals(cluster.voters.get(node.id))
                            == (node.wanted() && node.pool.controller)
                        && cluster.controllers.contains(node.id)
                            == (node.wanted() && node.pool.controller)
                        && cluster.brokers.contains(node.id)
                            == (node.wanted() && node.pool.broker));
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError("Seed " + seed + ": " + otherwise);
    }
  }
}
