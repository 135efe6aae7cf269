package dev.castellan.core.placement;

import dev.castellan.core.placement.Draft.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Plans factor changes, assignments, drains and rebalances together: racks first, then replica
 * counts, then preferred leaders, with as few copies as those allow. It keeps nothing between
 * calls, so planning again after any wave, restart or change of mind continues from there.
 */
public final class PlacementPlanner {
  private static final int NOBODY = -1;

  private final Draft draft;
  private final Wishes wishes;
  private final Map<TopicPartition, String> obstacles = new LinkedHashMap<>();

  private PlacementPlanner(Layout layout, Wishes wishes) {
    this.draft = new Draft(layout, wishes.leaving());
    this.wishes = wishes;
  }

  public static Plan plan(Layout layout, Wishes wishes) {
    return new PlacementPlanner(layout, wishes).plan();
  }

  private Plan plan() {
    draft.entries().forEach(this::holdOrTurnBack);
    draft.entries().stream()
        .filter(e -> wishes.goals().containsKey(e.partition.topic()))
        .collect(Collectors.groupingBy(e -> e.partition.topic(), TreeMap::new, Collectors.toList()))
        .values()
        .forEach(this::meetGoal);
    draft.entries().forEach(e -> e.fixed |= wishes.pinned().contains(e.partition.topic()));
    drain();
    String rebalanceObstacle = wishes.rebalance() ? rebalance() : null;

    List<Move> moves = new ArrayList<>();
    List<TopicPartition> elections = new ArrayList<>();
    for (Entry entry : draft.entries()) {
      if (entry.changed()) {
        Move move = new Move(entry.partition, List.copyOf(entry.replicas));
        risk(move)
            .ifPresentOrElse(
                risk -> obstacles.put(entry.partition.id(), risk), () -> moves.add(move));
      } else if (needsElection(entry.partition)) {
        elections.add(entry.partition.id());
      }
    }
    moves.sort(Comparator.comparingInt(this::urgency));
    return new Plan(moves, elections, obstacles, rebalanceObstacle);
  }

  /** A move under way either still serves the wishes or is cancelled; the next plan replaces it. */
  private void holdOrTurnBack(Entry entry) {
    Partition partition = entry.partition;
    if (!partition.moving()) {
      return;
    }
    entry.fixed = true;
    Goal goal = goalOf(partition);
    if (partition.adding().stream().anyMatch(draft::isLeaving)
        || (goal instanceof Goal.Factor factor && partition.target().size() != factor.replicas())
        || !assigned(partition).orElse(partition.target()).equals(partition.target())) {
      draft.set(entry, partition.origin());
    }
  }

  private void meetGoal(List<Entry> topic) {
    for (Entry entry : topic) {
      if (!entry.fixed && goalOf(entry.partition) instanceof Goal.Factor factor) {
        changeFactor(entry, factor.replicas());
      } else if (!entry.fixed) {
        assigned(entry.partition).ifPresent(replicas -> assign(entry, replicas));
        entry.fixed = true;
      }
    }
    Leveller.level(
        draft.open(),
        topic.stream().filter(Entry::changed).toList(),
        new ReplicaCounts(draft, broker -> draft.topicCount(topic.get(0), broker), false));
  }

  private void assign(Entry entry, List<Integer> replicas) {
    for (int broker : replicas) {
      if (entry.copiesFor(broker) == 1 && !(draft.isOpen(broker) && canCopy(entry, broker))) {
        block(entry, "needs a replica on " + unfit(broker));
        return;
      }
    }
    draft.set(entry, replicas);
  }

  private void changeFactor(Entry entry, int factor) {
    while (entry.replicas.size() > factor) {
      int dropped =
          Collections.max(
              entry.replicas,
              Comparator.comparing((Integer b) -> !entry.partition.isr().contains(b))
                  .thenComparing(draft::isLeaving)
                  .thenComparingInt(b -> draft.rackMates(entry, b, b))
                  .thenComparing(b -> !b.equals(entry.replicas.get(0)))
                  .thenComparingInt(b -> draft.topicCount(entry, b))
                  .thenComparingInt(draft::count));
      draft.set(entry, entry.replicas.stream().filter(b -> b != dropped).toList());
    }
    while (entry.replicas.size() < factor && !entry.fixed) {
      choose(entry, NOBODY, b -> draft.topicCount(entry, b))
          .ifPresent(
              b -> draft.set(entry, Stream.concat(entry.replicas.stream(), Stream.of(b)).toList()));
    }
  }

  private void drain() {
    List<Entry> drained = new ArrayList<>();
    for (Entry entry : draft.entries()) {
      List<Integer> leaving = entry.replicas.stream().filter(draft::isLeaving).toList();
      if (leaving.isEmpty() || entry.partition.moving()) {
        continue;
      }
      if (wishes.pinned().contains(entry.partition.topic())) {
        obstacles.putIfAbsent(
            entry.partition.id(),
            "Partition %s stays on broker %d until its KafkaTopic's spec.assignment moves it."
                .formatted(entry.partition.id(), leaving.get(0)));
      }
      for (int from : leaving) {
        if (!entry.fixed) {
          choose(entry, from, draft::count).ifPresent(to -> draft.replace(entry, from, to));
        }
      }
      drained.add(entry);
    }
    Leveller.level(draft.open(), drained, new ReplicaCounts(draft, draft::count, false));
    Leveller.level(draft.open(), drained, new LeaderCounts(draft));
  }

  private @Nullable String rebalance() {
    List<Integer> brokers = draft.open();
    for (int broker : draft.staying()) {
      if (!draft.isLive(broker) || !draft.isOpen(broker)) {
        return "The rebalance waits for broker %d, which is %s."
            .formatted(broker, draft.isLive(broker) ? "cordoned" : "down");
      }
    }
    // Room that a later choice frees can let a crowded rack be relieved after all.
    do {
      spreadOverRacks(brokers);
      Leveller.level(brokers, draft.entries(), new ReplicaCounts(draft, draft::count, true));
    } while (spreadOverRacks(brokers));
    LeaderCounts leaders = new LeaderCounts(draft);
    do {
      Leveller.level(brokers, draft.entries(), leaders);
    } while (leaders.trade(brokers));
    return null;
  }

  /** Takes replicas out of racks that hold more of a partition than they must. */
  private boolean spreadOverRacks(List<Integer> brokers) {
    boolean changed = false;
    for (Entry entry : draft.entries()) {
      for (int from :
          entry.replicas.stream().sorted(Comparator.comparingInt(b -> -draft.count(b))).toList()) {
        int mates = draft.rackMates(entry, from, from);
        Optional<Integer> better =
            brokers.stream()
                .filter(
                    to ->
                        mates > 0
                            && draft.rackMates(entry, to, from) < mates
                            && draft.canReplace(entry, from, to))
                .min(
                    Comparator.comparingInt((Integer to) -> draft.rackMates(entry, to, from))
                        .thenComparingInt(draft::count));
        better.ifPresent(to -> draft.replace(entry, from, to));
        changed |= better.isPresent();
      }
    }
    return changed;
  }

  /**
   * The broker for one more replica. If the racks that the partition lacks cannot take it now, it
   * waits for them: a replica put elsewhere would stay there.
   */
  private Optional<Integer> choose(Entry entry, int replaced, ToIntFunction<Integer> load) {
    List<Integer> others = draft.open().stream().filter(b -> !entry.replicas.contains(b)).toList();
    int fewestMates =
        others.stream().mapToInt(b -> draft.rackMates(entry, b, replaced)).min().orElse(0);
    List<Integer> inBestRacks =
        others.stream().filter(b -> draft.rackMates(entry, b, replaced) == fewestMates).toList();
    Optional<Integer> chosen =
        inBestRacks.stream()
            .filter(b -> canCopy(entry, b))
            .min(
                Comparator.comparingInt(entry::copiesFor)
                    .thenComparingInt(load)
                    .thenComparingInt(draft::count)
                    .thenComparingInt(b -> draft.topicCount(entry, b)));
    if (chosen.isEmpty()) {
      block(
          entry,
          others.isEmpty()
              ? "needs one more broker than the "
                  + draft.open().size()
                  + " that take replicas. Add a broker, or lower the replication factor"
              : "needs a replica on " + unfit(inBestRacks.get(0)));
    }
    return chosen;
  }

  private boolean canCopy(Entry entry, int broker) {
    return draft.isLive(broker) && draft.hasRoom(entry, broker);
  }

  private String unfit(int broker) {
    if (!draft.isOpen(broker)) {
      return "broker "
          + broker
          + ", which is cordoned, being removed or not registered. Choose another broker";
    }
    return draft.isLive(broker)
        ? "broker " + broker + ", whose disk has no room for it. Grow the storage, or add a broker"
        : "broker " + broker + ", which is down";
  }

  private void block(Entry entry, String need) {
    draft.set(entry, entry.partition.target());
    entry.fixed = true;
    obstacles.put(entry.partition.id(), "Partition " + entry.partition.id() + " " + need + ".");
  }

  /** Kafka itself would let a move drop replicas that are in sync in favour of ones that lag. */
  private static Optional<String> risk(Move move) {
    Partition partition = move.partition();
    if (partition.leader() == Partition.NO_LEADER) {
      return Optional.of(
          "Partition %s has no leader to copy from. Bring back one of brokers %s."
              .formatted(partition.id(), partition.origin()));
    }
    List<Integer> lagging =
        move.target().stream()
            .filter(b -> partition.replicas().contains(b) && !partition.isr().contains(b))
            .toList();
    return move.target().size() - lagging.size()
            >= Math.min(partition.isr().size(), move.target().size())
        ? Optional.empty()
        : Optional.of(
            "Partition %s waits for brokers %s to catch up, so that it keeps enough replicas in sync."
                .formatted(partition.id(), lagging));
  }

  private boolean needsElection(Partition partition) {
    int preferred = partition.replicas().get(0);
    return !partition.moving()
        && partition.leader() != preferred
        && partition.isr().contains(preferred)
        && draft.isLive(preferred)
        && !obstacles.containsKey(partition.id())
        && (assigned(partition).isPresent()
            || (wishes.rebalance() && !wishes.pinned().contains(partition.topic())));
  }

  private int urgency(Move move) {
    if (move.cancels()) {
      return 0;
    }
    if (goalOf(move.partition()) != null) {
      return 1;
    }
    return move.partition().replicas().stream().anyMatch(draft::isLeaving) ? 2 : 3;
  }

  private @Nullable Goal goalOf(Partition partition) {
    return wishes.goals().get(partition.topic());
  }

  private Optional<List<Integer>> assigned(Partition partition) {
    int index = partition.id().partition();
    return goalOf(partition) instanceof Goal.Assignment assignment
            && index < assignment.replicas().size()
        ? Optional.of(assignment.replicas().get(index))
        : Optional.empty();
  }
}
