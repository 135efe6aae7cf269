package dev.castellan.core.placement;

import dev.castellan.core.placement.BrokerLoads.Tolerance;
import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Plans a rebalance: racks, then disk use, leaders' traffic, replica counts and leader counts. No
 * step undoes an earlier one.
 */
final class RebalancePlanner {
  /** A step can make room for an earlier one, so they are repeated. */
  private static final int MOST_PASSES = 4;

  private final LayoutBuilder builder;
  private final List<Integer> brokers;
  private final BrokerLoads disks;
  private final BrokerLoads traffic;

  RebalancePlanner(LayoutBuilder builder) {
    this.builder = builder;
    brokers = builder.open();
    disks = BrokerLoads.ofDisks(builder, builder.entries());
    traffic = BrokerLoads.ofTraffic(builder);
  }

  void plan() {
    boolean changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
      changed = spreadOverRacks();
      changed |=
          balance(
              disks,
              builder.entries().stream().anyMatch(Entry::copies),
              () -> moveBytes(MoveRule.ANY));
      changed |= balance(traffic, changed || pass > 0, this::changeLeaders);
      changed |= balance(traffic, false, this::copyLeaders);
      changed |= evenOut(changed, this::evenReplicaCounts);
      changed |= evenOut(changed, this::evenLeaderCounts);
    }
  }

  /** Takes replicas out of racks that hold more of a partition than they must. */
  private boolean spreadOverRacks() {
    boolean changed = false;
    for (Entry entry : builder.entries()) {
      if (!builder.sharesARack(entry)) {
        continue;
      }
      for (int from :
          entry.replicas.stream()
              .sorted(Comparator.comparingInt(b -> -builder.count(b)))
              .toList()) {
        int sameRack = builder.sameRackCount(entry, from, from);
        Optional<Integer> better =
            brokers.stream()
                .filter(
                    to ->
                        builder.sameRackCount(entry, to, from) < sameRack
                            && builder.canReplace(entry, from, to))
                .min(
                    Comparator.comparingInt((Integer to) -> builder.sameRackCount(entry, to, from))
                        .thenComparingInt(builder::count));
        better.ifPresent(to -> builder.replace(entry, from, to));
        changed |= better.isPresent();
      }
    }
    return changed;
  }

  /**
   * Tries to balance a load that is not, and keeps the result if it is worth its moves.
   *
   * @param begun whether there are such moves anyway, so that it should leave room to spare
   * @param attempt returns false to have its moves taken back
   */
  private boolean balance(BrokerLoads loads, boolean begun, BooleanSupplier attempt) {
    double limit = begun ? BrokerLoads.WELL_BALANCED : BrokerLoads.BALANCED;
    if (loads.beyond(limit) == 0) {
      return false;
    }
    double[] before = loads.deviations();
    int checkpoint = builder.checkpoint();
    boolean unbalanced = loads.beyond(BrokerLoads.BALANCED) > 0;
    if (attempt.getAsBoolean()
        && (loads.gainedOn(before, limit)
            || (unbalanced && loads.beyond(BrokerLoads.BALANCED) == 0))) {
      return true;
    }
    builder.rollBack(checkpoint);
    return false;
  }

  private boolean moveBytes(MoveRule rule) {
    DiskMoves moves = new DiskMoves(builder, rule);
    WeightBalancer.balance(builder, disks, moves);
    disks.heaviestFirst().forEach(entry -> dropNeedlessCopies(entry, moves));
    return true;
  }

  /** Later moves of the search can do the work of earlier ones. */
  private void dropNeedlessCopies(Entry entry, DiskMoves moves) {
    long bytes = entry.partition.bytes();
    for (int copy : List.copyOf(entry.replicas)) {
      for (int original : entry.partition.replicas()) {
        if (entry.copiesFor(copy) == 1
            && moves.allows(entry, copy, original)
            && disks.deviation(copy, -bytes) >= -WeightBalancer.AIM
            && disks.deviation(original, bytes) <= WeightBalancer.AIM) {
          moves.move(entry, copy, original);
        }
      }
    }
  }

  private boolean changeLeaders() {
    WeightBalancer.balance(builder, traffic, new TrafficMoves(builder, disks, false));
    return true;
  }

  /**
   * For busy partitions with no replica on the quiet brokers; quiet partitions make room for them.
   * It is only worth the copies if it balances the traffic, or relieves the busiest broker.
   */
  private boolean copyLeaders() {
    double busiest = traffic.highest();
    double before = disks.beyond(BrokerLoads.WELL_BALANCED);
    WeightBalancer.balance(builder, traffic, new TrafficMoves(builder, disks, true));
    if (traffic.beyond(BrokerLoads.BALANCED) > 0
        && busiest - traffic.highest() < BrokerLoads.BALANCED) {
      return false;
    }
    if (disks.beyond(BrokerLoads.WELL_BALANCED) > before) {
      moveBytes(keepingTraffic(Tolerance.LOOSE));
    }
    return disks.beyond(BrokerLoads.WELL_BALANCED) <= before;
  }

  /**
   * @param begun whether this pass has changed something already
   */
  private static boolean evenOut(boolean begun, Predicate<Tolerance> counts) {
    boolean begins = !begun && counts.test(Tolerance.STRICT);
    return ((begun || begins) && counts.test(Tolerance.LOOSE)) || begins;
  }

  private boolean evenReplicaCounts(Tolerance tolerance) {
    return ReplicaBalancer.balance(
        brokers,
        builder.entries(),
        new ReplicaCounts(builder, builder::count, keepingLoads(tolerance)));
  }

  private boolean evenLeaderCounts(Tolerance tolerance) {
    LeaderCounts leaders =
        new LeaderCounts(
            builder, (entry, from, to) -> traffic.tolerates(entry, from, to, tolerance));
    boolean changed = ReplicaBalancer.balance(brokers, builder.entries(), leaders);
    // Where traffic tells the leaders' load, their number is not worth a copy.
    while (traffic.isSlight() && leaders.swapLeader(brokers, keepingLoads(tolerance))) {
      ReplicaBalancer.balance(brokers, builder.entries(), leaders);
      changed = true;
    }
    return changed;
  }

  private MoveRule keepingLoads(Tolerance tolerance) {
    MoveRule keepingTraffic = keepingTraffic(tolerance);
    return (entry, from, to) ->
        disks.tolerates(entry, from, to, tolerance) && keepingTraffic.allows(entry, from, to);
  }

  private MoveRule keepingTraffic(Tolerance tolerance) {
    return (entry, from, to) ->
        !entry.isLedBy(from) || traffic.tolerates(entry, from, to, tolerance);
  }
}
