package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evens out a load to which partitions add unequal weights. That is bin packing, so it searches,
 * and tries what copies least first: moves from a broker above its share to one below, moves that
 * narrow the gap between any two, swaps, and last a bad move that lets good ones follow. Each step
 * but that last lowers the sum of the squared deviations, so the search ends.
 */
final class WeightBalancer {
  /** Moves go on until each broker is this close to its share. */
  static final double AIM = 0.05;

  /** Two brokers this close count as equal. */
  private static final double EQUAL = 0.02;

  private static final double LEAST_STEP = 0.005;
  private static final int BAD_MOVES_PER_PAIR = 8;

  /** How many partitions the search through bad moves may look at, which bounds its time. */
  private static final long SEARCH_LIMIT = 2_000_000;

  /** How a partition's weight goes from one broker to another. */
  interface Moves {
    /** The highest {@link #rank}. */
    int LAST_RANK = 2;

    boolean allows(Entry entry, int from, int to);

    /** Partitions of a lower rank go first, whatever their weight. 0 is for what copies nothing. */
    int rank(Entry entry, int from, int to);

    void move(Entry entry, int from, int to);
  }

  /**
   * One partition for another, or for none.
   *
   * @param miss how far it leaves the two brokers from equal
   */
  private record Swap(Entry out, @Nullable Entry back, double miss, long copiedBytes) {}

  private final LayoutBuilder builder;
  private final BrokerLoads loads;
  private final Moves moves;
  private long searchLeft = Long.MAX_VALUE;

  /** The partition of the bad move that is being tried, which must not just go back. */
  private @Nullable Entry held;

  private WeightBalancer(LayoutBuilder builder, BrokerLoads loads, Moves moves) {
    this.builder = builder;
    this.loads = loads;
    this.moves = moves;
  }

  static void balance(LayoutBuilder builder, BrokerLoads loads, Moves moves) {
    WeightBalancer balancer = new WeightBalancer(builder, loads, moves);
    balancer.improve();
    balancer.searchLeft = SEARCH_LIMIT;
    for (double limit : List.of(BrokerLoads.BALANCED, BrokerLoads.WELL_BALANCED)) {
      boolean improved = true;
      while (improved) {
        improved =
            balancer.forPairsBeyond(limit, (from, to) -> balancer.tryBadMoves(from, to, limit));
      }
    }
  }

  private void improve() {
    boolean improved = true;
    while (improved) {
      improved =
          forPairsBeyond(AIM, this::fill)
              || forPairsBeyond(AIM, this::narrow)
              // A swap copies much and changes little.
              || forPairsBeyond(BrokerLoads.WELL_BALANCED, this::swap);
    }
  }

  /** Takes a step for each fuller and emptier broker of which one is further off than this. */
  private boolean forPairsBeyond(double deviation, BiPredicate<Integer, Integer> step) {
    List<Integer> emptiestFirst =
        loads.brokers().stream().sorted(Comparator.comparingDouble(loads::deviation)).toList();
    boolean changed = false;
    for (int i = emptiestFirst.size() - 1; i > 0; i--) {
      int from = emptiestFirst.get(i);
      for (int to : emptiestFirst) {
        if (searchLeft > 0 && isUneven(from, to, deviation)) {
          changed |= step.test(from, to);
        }
      }
    }
    return changed;
  }

  private boolean isUneven(int from, int to, double beyond) {
    double fuller = loads.deviation(from);
    double emptier = loads.deviation(to);
    return fuller - emptier > EQUAL && (fuller > beyond || emptier < -beyond);
  }

  /** Moves only what the giver has too much and the receiver too little, so nothing moves twice. */
  private boolean fill(int from, int to) {
    return moveMany(
        from,
        to,
        () -> Math.min(beyondAim(from, to), Math.min(above(from, 0), -above(to, 0))),
        () -> Math.min(above(from, -AIM), -above(to, AIM)));
  }

  /** For where racks or large partitions keep some brokers from their shares. */
  private boolean narrow(int from, int to) {
    return moveMany(
        from,
        to,
        () -> Math.min(beyondAim(from, to), equalizing(from, to)),
        () -> equalizing(from, to));
  }

  /** Takes the lightest partition that is enough, or else the heaviest that fits, and again. */
  private boolean moveMany(int from, int to, DoubleSupplier enough, DoubleSupplier most) {
    if (enough.getAsDouble() <= 0) {
      return false;
    }
    List<Entry> movable = movable(from, to);
    boolean changed = false;
    for (int rank = 0; rank <= Moves.LAST_RANK; rank++) {
      int highest = rank;
      List<Entry> ranked =
          movable.stream().filter(e -> moves.rank(e, from, to) <= highest).toList();
      for (int i = 0; i < ranked.size(); i++) {
        double needed = enough.getAsDouble();
        if (needed <= 0 || !isUneven(from, to, AIM)) {
          return changed;
        }
        Entry entry = ranked.get(i);
        if (loads.weight(entry) <= most.getAsDouble()
            && loads.weight(entry) < 2 * equalizing(from, to)
            && (i == ranked.size() - 1 || loads.weight(ranked.get(i + 1)) < needed)
            && moves.allows(entry, from, to)
            && moves.rank(entry, from, to) <= rank) {
          moves.move(entry, from, to);
          changed = true;
        }
      }
    }
    return changed;
  }

  /** Makes the swap that leaves the two most equal; of those that are as good, the cheapest. */
  private boolean swap(int from, int to) {
    TreeMap<Long, Entry> returnable = new TreeMap<>();
    movable(to, from)
        .forEach(
            entry ->
                returnable.merge(
                    loads.weight(entry),
                    entry,
                    (one, other) ->
                        copied(one, to, from) <= copied(other, to, from) ? one : other));
    double wanted = equalizing(from, to);
    double scale = Math.min(loads.scale(from), loads.scale(to));
    List<Swap> swaps = new ArrayList<>();
    for (Entry out : movable(from, to)) {
      double surplus = loads.weight(out) - wanted;
      long copied = copied(out, from, to);
      swaps.add(new Swap(out, null, Math.abs(surplus), copied));
      Stream.of(returnable.floorEntry((long) surplus), returnable.higherEntry((long) surplus))
          .flatMap(Stream::ofNullable)
          .map(Map.Entry::getValue)
          .map(
              back ->
                  new Swap(
                      out,
                      back,
                      Math.abs(surplus - loads.weight(back)),
                      copied + copied(back, to, from)))
          .forEach(swaps::add);
    }
    Swap best =
        swaps.stream()
            .filter(swap -> swap.miss() < wanted - LEAST_STEP * scale)
            .min(
                Comparator.comparingDouble((Swap swap) -> Math.max(swap.miss(), AIM * scale))
                    .thenComparingLong(Swap::copiedBytes))
            .orElse(null);
    if (best == null) {
      return false;
    }
    moves.move(best.out(), from, to);
    if (best.back() != null) {
      moves.move(best.back(), to, from);
    }
    return true;
  }

  /** Finds what takes more than two partitions or brokers, such as one large for several small. */
  private boolean tryBadMoves(int from, int to, double limit) {
    double before = loads.beyond(limit);
    for (Entry entry : movable(from, to).stream().limit(BAD_MOVES_PER_PAIR).toList()) {
      if (searchLeft <= 0) {
        break;
      }
      int checkpoint = builder.checkpoint();
      moves.move(entry, from, to);
      held = entry;
      improve();
      held = null;
      improve();
      if (loads.beyond(limit) <= Math.max(0, before - BrokerLoads.LEAST_GAIN)) {
        return true;
      }
      builder.rollBack(checkpoint);
    }
    return false;
  }

  private List<Entry> movable(int from, int to) {
    searchLeft -= loads.heaviestFirst().size();
    return loads.heaviestFirst().stream()
        .filter(entry -> !entry.equals(held) && moves.allows(entry, from, to))
        .toList();
  }

  private long copied(Entry entry, int from, int to) {
    return moves.rank(entry, from, to) == 0 ? 0 : entry.partition.bytes();
  }

  /** The weight that brings both within the aim. */
  private double beyondAim(int from, int to) {
    return Math.max(above(from, AIM), -above(to, -AIM));
  }

  /** The weight that gives both the same deviation. */
  private double equalizing(int from, int to) {
    return (loads.deviation(from) - loads.deviation(to))
        / (1 / loads.scale(from) + 1 / loads.scale(to));
  }

  /** How much more a broker has than it would at this deviation. */
  private double above(int broker, double deviation) {
    return (loads.deviation(broker) - deviation) * loads.scale(broker);
  }
}
