package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Disk use or leaders' traffic: how much each broker has in a layout that is being planned, and how
 * far that is from its share.
 */
final class BrokerLoads {
  /** A broker within this fraction of its share is balanced. */
  static final double BALANCED = 0.10;

  /** Balanced with room to spare, so that traffic does not undo it at once. */
  static final double WELL_BALANCED = 0.08;

  /** Deviations are fractions of at least this, so that a nearly empty cluster is balanced. */
  private static final long LEAST_BYTES = 10L << 20;

  private static final long LEAST_TRAFFIC = 100L << 10;

  /** A change that cannot balance every broker must bring one this much closer to its share. */
  static final double LEAST_GAIN = 0.05;

  /**
   * How much a move that is made for another reason may disturb this load. A move begins only under
   * the strict tolerance and goes on under the loose one, so that loads which drift by less than
   * the difference give the next rebalance nothing to do.
   */
  enum Tolerance {
    STRICT(0.03, 0.01, 0.01),
    LOOSE(0.06, 0.04, 0.02);

    /** Both brokers may end this far from their shares. */
    private final double fromShare;

    /** Or, wherever they are, the receiver may end this far above the giver. */
    private final double overGiver;

    /** The lightest partitions, which add up to this much of a share, move freely. */
    private final double negligible;

    Tolerance(double fromShare, double overGiver, double negligible) {
      this.fromShare = fromShare;
      this.overGiver = overGiver;
      this.negligible = negligible;
    }
  }

  private final List<Integer> brokers;
  private final IntToLongFunction load;
  private final ToLongFunction<Entry> weight;
  private final long least;
  private final Map<Integer, Double> shares = new HashMap<>();
  private final List<Entry> heaviestFirst;
  private final long strictlyNegligible;
  private final long negligible;

  /**
   * A broker's share follows the size of its disk, if every broker tells that.
   *
   * @param movable the partitions that may move to even it out
   */
  static BrokerLoads ofDisks(LayoutBuilder builder, List<Entry> movable) {
    boolean known = receivers(builder).stream().allMatch(broker -> builder.capacity(broker) > 0);
    return new BrokerLoads(
        builder,
        movable,
        builder::bytes,
        broker -> known ? builder.capacity(broker) : 1,
        entry -> entry.partition.bytes(),
        entry -> entry.partition.bytes() * entry.replicas.size(),
        LEAST_BYTES);
  }

  static BrokerLoads ofTraffic(LayoutBuilder builder) {
    ToLongFunction<Entry> traffic = entry -> entry.partition.traffic();
    return new BrokerLoads(
        builder, builder.entries(), builder::traffic, broker -> 1, traffic, traffic, LEAST_TRAFFIC);
  }

  /**
   * @param weight what a partition adds to one broker
   * @param wholeWeight what it adds to all of them
   */
  private BrokerLoads(
      LayoutBuilder builder,
      List<Entry> movable,
      IntToLongFunction load,
      IntToLongFunction capacity,
      ToLongFunction<Entry> weight,
      ToLongFunction<Entry> wholeWeight,
      long least) {
    this.brokers = receivers(builder);
    this.load = load;
    this.weight = weight;
    this.least = least;
    double total = brokers.stream().mapToDouble(load::applyAsLong).sum();
    double allCapacity = brokers.stream().mapToDouble(capacity::applyAsLong).sum();
    brokers.forEach(id -> shares.put(id, total * capacity.applyAsLong(id) / allCapacity));
    List<Entry> weighed =
        movable.stream()
            .filter(entry -> weight.applyAsLong(entry) > 0)
            .sorted(Comparator.comparingLong(weight).reversed())
            .toList();
    strictlyNegligible = heaviestNegligible(weighed, wholeWeight, Tolerance.STRICT);
    negligible = heaviestNegligible(weighed, wholeWeight, Tolerance.LOOSE);
    heaviestFirst = weighed.stream().filter(entry -> weight(entry) > negligible).toList();
  }

  List<Integer> brokers() {
    return brokers;
  }

  /** The partitions that are worth moving for their weight. */
  List<Entry> heaviestFirst() {
    return heaviestFirst;
  }

  long weight(Entry entry) {
    return weight.applyAsLong(entry);
  }

  /** Whether the brokers' shares are too small to matter. */
  boolean isSlight() {
    return shares.values().stream().allMatch(share -> share < least);
  }

  /** The load that a deviation of 1 stands for. */
  double scale(int broker) {
    return Math.max(share(broker), least);
  }

  /** How far a broker is above its share, or below if negative, as a fraction. */
  double deviation(int broker) {
    return deviation(broker, 0);
  }

  /** The same if it had this much more. */
  double deviation(int broker, long added) {
    return (load.applyAsLong(broker) + added - share(broker)) / scale(broker);
  }

  /** Every broker's deviation, the emptiest first. */
  double[] deviations() {
    return brokers.stream().mapToDouble(this::deviation).sorted().toArray();
  }

  double highest() {
    return brokers.stream().mapToDouble(this::deviation).max().orElse(0);
  }

  /** The sum of what the deviations exceed a limit by; 0 when every broker is within it. */
  double beyond(double limit) {
    return brokers.stream().mapToDouble(b -> Math.max(0, Math.abs(deviation(b)) - limit)).sum();
  }

  /** Whether it was worth the moves to get here from these {@link #deviations}. */
  boolean gainedOn(double[] before, double limit) {
    double[] now = deviations();
    return beyond(limit) == 0
        || IntStream.range(0, now.length)
            .anyMatch(
                i ->
                    Math.abs(before[i]) > limit
                        && Math.abs(before[i]) - Math.abs(now[i]) >= LEAST_GAIN);
  }

  /** Whether a partition's weight may go from one broker to another for some other reason. */
  boolean tolerates(Entry entry, int from, int to, Tolerance tolerance) {
    long moved = weight(entry);
    if (moved == 0 || !shares.containsKey(from)) {
      return true;
    }
    double giver = deviation(from, -moved);
    double receiver = deviation(to, moved);
    if (passes(-deviation(from), -giver) || passes(deviation(to), receiver)) {
      return false;
    }
    return moved <= (tolerance == Tolerance.STRICT ? strictlyNegligible : negligible)
        || (giver >= -tolerance.fromShare && receiver <= tolerance.fromShare)
        || receiver - giver <= tolerance.overGiver;
  }

  /** A drain goes on while a broker is down, and the size of that one's disk is unknown. */
  private static List<Integer> receivers(LayoutBuilder builder) {
    return builder.open().stream().filter(builder::isLive).toList();
  }

  private static boolean passes(double before, double after) {
    return (before <= WELL_BALANCED && after > WELL_BALANCED)
        || (before <= BALANCED && after > BALANCED);
  }

  private double share(int broker) {
    return Objects.requireNonNull(shares.get(broker));
  }

  private long heaviestNegligible(
      List<Entry> weighed, ToLongFunction<Entry> wholeWeight, Tolerance tolerance) {
    double left = tolerance.negligible * brokers.stream().mapToDouble(this::scale).min().orElse(0);
    for (int i = weighed.size() - 1; i >= 0; i--) {
      left -= wholeWeight.applyAsLong(weighed.get(i));
      if (left < 0) {
        return weight(weighed.get(i)) - 1;
      }
    }
    return Long.MAX_VALUE;
  }
}
