package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Plans factor changes, assignments, drains and rebalances together: racks first, with as few
 * copies as each allows. It keeps nothing between calls, so planning again after any batch, restart
 * or change of mind continues from there.
 */
public final class PlacementPlanner {
  private static final int NO_BROKER = -1;

  private final LayoutBuilder builder;
  private final PlacementRequest request;
  private final Map<TopicPartition, String> blocked = new LinkedHashMap<>();

  private PlacementPlanner(ReplicaLayout layout, PlacementRequest request) {
    this.builder = new LayoutBuilder(layout, request.leaving());
    this.request = request;
  }

  public static PlacementPlan plan(ReplicaLayout layout, PlacementRequest request) {
    PlacementPlanner planner = new PlacementPlanner(layout, request);
    return planner.plan(() -> new RebalancePlanner(planner.builder).plan());
  }

  /** The same, with a rebalance that consists of those of these moves that are still possible. */
  static PlacementPlan resume(
      ReplicaLayout layout, PlacementRequest request, Map<TopicPartition, PartitionMove> planned) {
    PlacementPlanner planner = new PlacementPlanner(layout, request);
    return planner.plan(() -> planner.repeat(planned));
  }

  private PlacementPlan plan(Runnable rebalance) {
    builder.entries().forEach(this::keepOrCancel);
    meetGoals();
    builder.entries().forEach(e -> e.fixed |= request.pinned().contains(e.partition.topic()));
    drain();
    String rebalanceWait = request.rebalance() ? rebalanceWait() : null;
    if (request.rebalance() && rebalanceWait == null) {
      rebalance.run();
    }

    List<PartitionMove> moves = new ArrayList<>();
    List<TopicPartition> elections = new ArrayList<>();
    for (Entry entry : builder.entries()) {
      if (entry.changed()) {
        PartitionMove move = new PartitionMove(entry.partition, List.copyOf(entry.replicas));
        risk(move)
            .ifPresentOrElse(
                risk -> blocked.put(entry.partition.id(), risk), () -> moves.add(move));
      } else if (needsElection(entry.partition)) {
        elections.add(entry.partition.id());
      }
    }
    moves.sort(Comparator.comparingInt(this::urgency));
    return new PlacementPlan(moves, elections, blocked, rebalanceWait);
  }

  /**
   * A move under way either still serves the request or is cancelled; the next plan replaces it.
   */
  private void keepOrCancel(Entry entry) {
    PlacementPartition partition = entry.partition;
    if (!partition.moving()) {
      return;
    }
    entry.fixed = true;
    PlacementGoal goal = goalOf(partition);
    List<Integer> target = partition.state().target();
    if (partition.state().adding().stream().anyMatch(builder::isLeaving)
        || (goal instanceof PlacementGoal.Factor factor && target.size() != factor.replicas())
        || !assigned(partition).orElse(target).equals(target)) {
      builder.set(entry, partition.origin());
    }
  }

  /** Places new replicas as a drain does, but counts them by topic. */
  private void meetGoals() {
    List<Entry> entries = largestFirst(e -> !e.fixed && goalOf(e.partition) != null);
    DiskRoomSearch search = new DiskRoomSearch(builder, entries);
    for (Entry entry : entries) {
      PlacementGoal goal = goalOf(entry.partition);
      if (goal instanceof PlacementGoal.Factor factor) {
        changeFactor(entry, factor.replicas(), search);
      } else if (goal instanceof PlacementGoal.Assignment) {
        assigned(entry.partition).ifPresent(replicas -> assign(entry, replicas));
        entry.fixed = true;
      } else {
        throw new IllegalStateException("Unknown goal: " + goal);
      }
    }
    entries.stream()
        .filter(Entry::changed)
        .collect(Collectors.groupingBy(e -> e.partition.topic(), TreeMap::new, Collectors.toList()))
        .values()
        .forEach(this::evenOutTopic);
    evenOutDisks(entries.stream().filter(e -> !e.fixed && e.copies()).toList());
  }

  private void evenOutTopic(List<Entry> topic) {
    ReplicaBalancer.balance(
        builder.open(),
        topic,
        new ReplicaCounts(
            builder, broker -> builder.topicCount(topic.get(0), broker), MoveRule.NO_MORE_COPIES));
  }

  /** Chooses again among the copies that are planned for these partitions, and adds none. */
  private void evenOutDisks(List<Entry> copied) {
    if (!copied.isEmpty()) {
      WeightBalancer.balance(
          builder,
          BrokerLoads.ofDisks(builder, copied),
          new DiskMoves(builder, (entry, from, to) -> entry.copiesFor(from) == 1));
    }
  }

  private List<Entry> largestFirst(Predicate<Entry> wanted) {
    return builder.entries().stream()
        .filter(wanted)
        .sorted(Comparator.comparingLong(e -> -e.partition.bytes()))
        .toList();
  }

  private void assign(Entry entry, List<Integer> replicas) {
    for (int broker : replicas) {
      if (entry.copiesFor(broker) == 1 && !(builder.isOpen(broker) && canCopy(entry, broker))) {
        block(entry, "needs a replica on " + describeUnavailable(broker));
        return;
      }
    }
    builder.set(entry, replicas);
  }

  private void changeFactor(Entry entry, int factor, DiskRoomSearch search) {
    while (entry.replicas.size() > factor) {
      int dropped =
          Collections.max(
              entry.replicas,
              Comparator.comparing((Integer b) -> !entry.partition.state().isr().contains(b))
                  .thenComparing(builder::isLeaving)
                  .thenComparingInt(b -> builder.sameRackCount(entry, b, b))
                  .thenComparing(b -> !b.equals(entry.replicas.get(0)))
                  .thenComparingInt(b -> builder.topicCount(entry, b))
                  .thenComparingInt(builder::count));
      builder.set(entry, entry.replicas.stream().filter(b -> b != dropped).toList());
    }
    while (entry.replicas.size() < factor && !entry.fixed) {
      List<Integer> candidates = inBestRacks(entry, NO_BROKER);
      boolean fits = candidates.stream().anyMatch(b -> canCopy(entry, b));
      if (fits || !search.add(entry, candidates)) {
        choose(entry, candidates, b -> builder.topicCount(entry, b))
            .ifPresent(to -> builder.add(entry, to));
      }
    }
  }

  /** Places the largest first, by count, and then chooses again where that leaves disks uneven. */
  private void drain() {
    List<Entry> drained =
        largestFirst(
            e -> !e.partition.moving() && e.replicas.stream().anyMatch(builder::isLeaving));
    if (drained.isEmpty()) {
      return;
    }
    DiskRoomSearch search = new DiskRoomSearch(builder, drained);
    for (Entry entry : drained) {
      List<Integer> leaving = entry.replicas.stream().filter(builder::isLeaving).toList();
      if (request.pinned().contains(entry.partition.topic())) {
        blocked.putIfAbsent(
            entry.partition.id(),
            "Partition %s stays on broker %d until its KafkaTopic's spec.assignment moves it."
                .formatted(entry.partition.id(), leaving.get(0)));
      }
      for (int from : leaving) {
        List<Integer> candidates = inBestRacks(entry, from);
        boolean fits = candidates.stream().anyMatch(b -> canCopy(entry, b));
        if (!entry.fixed && (fits || !search.move(entry, from, candidates))) {
          choose(entry, candidates, builder::count)
              .ifPresent(to -> builder.replace(entry, from, to));
        }
      }
    }
    ReplicaBalancer.balance(
        builder.open(),
        drained,
        new ReplicaCounts(builder, builder::count, MoveRule.NO_MORE_COPIES));
    evenOutDisks(drained);
    ReplicaBalancer.balance(builder.open(), drained, new LeaderCounts(builder, MoveRule.ANY));
  }

  private @Nullable String rebalanceWait() {
    for (int broker : builder.staying()) {
      if (!builder.isLive(broker) || !builder.isOpen(broker)) {
        return "The rebalance waits for broker %d, which is %s."
            .formatted(broker, builder.isLive(broker) ? "cordoned" : "down");
      }
    }
    return null;
  }

  private void repeat(Map<TopicPartition, PartitionMove> planned) {
    for (Entry entry : builder.entries()) {
      PartitionMove move = planned.get(entry.partition.id());
      if (move != null
          && !entry.fixed
          && !entry.changed()
          && entry.replicas.equals(move.partition().replicas())
          && move.copies().stream().allMatch(b -> builder.isOpen(b) && canCopy(entry, b))) {
        builder.set(entry, move.target());
      }
    }
  }

  /**
   * The broker for one more replica. If the racks that the partition lacks cannot take it now, it
   * waits for them: a replica put elsewhere would stay there.
   */
  private Optional<Integer> choose(
      Entry entry, List<Integer> inBestRacks, ToIntFunction<Integer> load) {
    Optional<Integer> chosen =
        inBestRacks.stream()
            .filter(b -> canCopy(entry, b))
            .min(
                Comparator.comparingInt(entry::copiesFor)
                    .thenComparingInt(load)
                    .thenComparingInt(builder::count)
                    .thenComparingInt(b -> builder.topicCount(entry, b)));
    if (chosen.isEmpty()) {
      block(
          entry,
          inBestRacks.isEmpty()
              ? "needs one more broker than the "
                  + builder.open().size()
                  + " that take replicas. Add a broker, or lower the replication factor"
              : "needs a replica on " + describeUnavailable(inBestRacks.get(0)));
    }
    return chosen;
  }

  private List<Integer> inBestRacks(Entry entry, int replaced) {
    List<Integer> others =
        builder.open().stream().filter(b -> !entry.replicas.contains(b)).toList();
    int fewestInRack =
        others.stream().mapToInt(b -> builder.sameRackCount(entry, b, replaced)).min().orElse(0);
    return others.stream()
        .filter(b -> builder.sameRackCount(entry, b, replaced) == fewestInRack)
        .toList();
  }

  private boolean canCopy(Entry entry, int broker) {
    return builder.isLive(broker) && builder.hasRoom(entry, broker);
  }

  private String describeUnavailable(int broker) {
    if (!builder.isOpen(broker)) {
      return "broker "
          + broker
          + ", which is cordoned, being removed or not registered. Choose another broker";
    }
    return builder.isLive(broker)
        ? "broker " + broker + ", whose disk has no room for it. Grow the storage, or add a broker"
        : "broker " + broker + ", which is down";
  }

  private void block(Entry entry, String need) {
    builder.set(entry, entry.partition.state().target());
    entry.fixed = true;
    blocked.put(entry.partition.id(), "Partition " + entry.partition.id() + " " + need + ".");
  }

  /** Kafka itself would let a move drop replicas that are in sync in favour of ones that lag. */
  private static Optional<String> risk(PartitionMove move) {
    PlacementPartition partition = move.partition();
    if (partition.state().offline()) {
      return Optional.of(
          "Partition %s has no leader to copy from. Bring back one of brokers %s."
              .formatted(partition.id(), partition.origin()));
    }
    List<Integer> lagging =
        move.target().stream()
            .filter(b -> partition.replicas().contains(b) && !partition.state().isr().contains(b))
            .toList();
    return move.target().size() - lagging.size()
            >= Math.min(partition.state().isr().size(), move.target().size())
        ? Optional.empty()
        : Optional.of(
            "Partition %s waits for brokers %s to catch up, so that it keeps enough replicas in sync."
                .formatted(partition.id(), lagging));
  }

  private boolean needsElection(PlacementPartition partition) {
    int preferred = partition.replicas().get(0);
    return !partition.moving()
        && !partition.state().isLedBy(preferred)
        && partition.state().isr().contains(preferred)
        && builder.isLive(preferred)
        && !blocked.containsKey(partition.id())
        && (assigned(partition).isPresent()
            || (request.rebalance() && !request.pinned().contains(partition.topic())));
  }

  private int urgency(PartitionMove move) {
    if (move.cancels()) {
      return 0;
    }
    if (goalOf(move.partition()) != null) {
      return 1;
    }
    return move.partition().replicas().stream().anyMatch(builder::isLeaving) ? 2 : 3;
  }

  private @Nullable PlacementGoal goalOf(PlacementPartition partition) {
    return request.goals().get(partition.topic());
  }

  private Optional<List<Integer>> assigned(PlacementPartition partition) {
    int index = partition.id().partition();
    return goalOf(partition) instanceof PlacementGoal.Assignment assignment
            && index < assignment.replicas().size()
        ? Optional.of(assignment.replicas().get(index))
        : Optional.empty();
  }
}
